// The same case in different runs.
#pragma once

#include "harness/data/rows.h"

typedef struct {
    const Row *base, *row; // NULL on the side that lacks the case
} Pair;

typedef struct {
    Pair *at;
    size_t count;
} Pairs;

// Every case of either list, those of `base` first and in its order. Neither list may hold a
// case twice. The caller frees `at`.
Pairs match_cases(Rows base, Rows rows);

// Both sides are there, and their experiment was not revised in between.
bool same_revision(Pair pair);

bool is_contended(const Row *row);
bool is_host_bound(const Row *row);  // takes NULL
bool is_undisturbed(const Row *row); // measured, and not contended, over a limit or unverified

// One run that stands for several.
typedef struct {
    Row *storage;
    Rows rows;
} MedianRun;

// Each case has the median of the runs' values, their extremes as `low` and `high`, and their
// number as `samples`. Disturbed figures count only if there are no others, host-bound ones only
// if most are, and of several revisions the commonest. Text is borrowed from `rows` and `label`.
MedianRun median_run(Rows rows, const char *label);
Row median_case(Rows rows); // the same for one case
void median_run_free(MedianRun *run);
