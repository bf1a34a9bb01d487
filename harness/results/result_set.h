// The rows of some result files, sorted into runs.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/memory.h"

#include <stdio.h>

enum { MAX_ROWS = 1000000, MAX_RUNS = 4096 };

// Begins as {0}, with its rows in the pool. Their text holds no control characters, and the
// words of `params` are sorted.
typedef struct {
    Groups runs;             // in the order of the files; each holds a case at most once
    const char **run_paths;  // the file of each run
    const char **run_labels; // as the files have them
    Rows rows;               // of all runs
    bool is_full;            // a limit of all files together was reached
    const bool *is_ignored;  // the caller's choice, as in CsvSource
} ResultSet;

// Reads the files, whose paths must outlive the set, and gives each run a label of its own.
bool result_set_load(ResultSet *set, char *const *paths, size_t path_count, FILE *warnings,
                     Problem *problem);

// The two steps of loading: adding a file, which may be in memory already, and labelling.
bool result_set_add_file(ResultSet *set, const char *path, FILE *warnings, Problem *problem);
bool result_set_add(ResultSet *set, const char *path, const char *text, size_t bytes,
                    FILE *warnings, Problem *problem);
void result_set_name_runs(ResultSet *set);

// Labels that tell runs apart.

// As the names that bench gives to result files do.
bool ends_in_run_id(const char *path, const char *id);

// `heads` has one row of each run, and `paths` its file. Gives each row a label that no other has.
void label_runs(Row *heads, const char *const *paths, size_t count);

// Gives the rows of earlier releases the columns and flags that were added since. In migration.c.

void supply_declarations(Row *row);

// Takes out of result rows what would tell a stranger whose machines they are from. In anonymize.c.

// Empties `host`, `uuid` and `pci_address`. Those, and paths, are replaced in labels, notes and
// other prose, and in `title`. Runs are labelled again, without their files' names. Returns the new
// title.
const char *anonymize(ResultSet *set, const char *title);
