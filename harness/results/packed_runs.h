// Thousands of runs in little memory, with only the columns that a verdict needs. What a row has in
// common with the same row of other runs is stored once.
#pragma once

#include "harness/results/result_set.h"
#include "harness/results/rows.h"

enum { MAX_PACKED_ROWS = 16000000, MAX_ROW_KINDS = 250000 };

typedef struct {
    Row row;
    size_t case_number; // from 0, and the same for all kinds of one case
    bool is_chosen;
} RowKind;

typedef struct {
    const RowKind *kind;
    const char *note;
    double value, low, high, time_us, clock_mhz;
} PackedRow;

typedef struct {
    PackedRow *at; // those that were chosen, which may be none
    size_t count;
} PackedRun;

// Begins as {0}, or with a choice.
typedef struct {
    Choice choice; // borrowed
    size_t count;
    PackedRun *runs;
    Row *heads; // the first row of each, with the run's final status and its extent
    const char **paths;
    size_t row_count, case_count, unreadable_count;
    Rows kinds;
    void *kind_tree, *case_tree, *text_tree;
} PackedRuns;

// A file that cannot be read is only named in a warning: it must not hide the bad cards. The paths
// must outlive the runs. Call packed_runs_free whatever this returns.
bool packed_runs_load(PackedRuns *runs, char *const *paths, size_t path_count, FILE *warnings,
                      Problem *problem);

// The step of loading that copies from a set. False at a limit.
bool packed_runs_add(PackedRuns *runs, const ResultSet *set, Problem *problem);

void unpack_row(const PackedRuns *runs, size_t run, size_t index, Row *row);

// Frees what is not in the pool.
void packed_runs_free(PackedRuns *runs);
