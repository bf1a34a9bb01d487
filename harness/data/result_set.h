// The rows of some result files, sorted into runs.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

#include <stdio.h>

enum { MAX_ROWS = 1000000, MAX_RUNS = 4096 };

typedef struct {
    const char *path;
    Row *rows;
    size_t count;
} LoadedFile;

// Begins as {0}, and owns its rows and their text. The text holds no control characters, and the
// words of `params` are sorted.
typedef struct {
    Groups runs;             // in the order of the files; each holds a case at most once
    const char **run_paths;  // the file of each run
    const char **run_labels; // as the files have them
    Rows rows;               // of all runs
    LoadedFile *files;
    size_t file_count;
    char **texts;
    size_t text_count;
    bool is_full;           // a limit of all files together was reached
    List made_texts;        // that are not from the files
    const bool *is_ignored; // the caller's choice, as in CsvSource
} ResultSet;

// Reads the files, whose paths must outlive the set, and gives each run a label of its own.
// Free the set whatever this returns.
bool result_set_load(ResultSet *set, char *const *paths, size_t path_count, FILE *warnings,
                     Problem *problem);

// The two steps of loading: adding a file, which may be in memory already, and labelling.
bool result_set_add_file(ResultSet *set, const char *path, FILE *warnings, Problem *problem);
bool result_set_add(ResultSet *set, const char *path, const char *text, size_t bytes,
                    FILE *warnings, Problem *problem);
void result_set_name_runs(ResultSet *set);

void result_set_free(ResultSet *set);
