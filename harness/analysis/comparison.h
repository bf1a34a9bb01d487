// Runs side by side, each against the first.
#pragma once

#include "harness/analysis/matching.h"
#include "harness/support/list.h"

typedef enum {
    PAIR_FASTER,
    PAIR_TIE,
    PAIR_SLOWER,
    PAIR_ONLY_FIRST,
    PAIR_ONLY_OTHER,
    PAIR_REVISED,
    PAIR_FAILED,
    PAIR_SKIPPED,
    PAIR_UNRANKED,
    PAIR_OUTCOMES,
} PairOutcome;

// One case in both runs. What is not known is NaN.
typedef struct {
    const Row *any;
    const char *outcome;
    double first_value, value, speedup;
} ComparedCase;

typedef struct {
    const char *name;
    size_t counts[PAIR_OUTCOMES];
    double median, lowest, highest; // of the speedups
} ComparedExperiment;

typedef struct {
    ComparedCase *cases;
    size_t case_count;
    ComparedExperiment *experiments; // those with a speedup
    size_t experiment_count;
    List changes; // of the best variant
    List warnings;
} ComparedRun;

typedef struct {
    Groups runs;         // at least two; borrowed
    double tie_fraction; // a smaller difference is a tie
    ComparedRun *others; // one for each run after the first
} Comparison;

// Fills in `others`. False if a run has no figure that can be held against the first run's. Free
// the comparison either way.
bool comparison_make(Comparison *comparison, Problem *problem);
void comparison_free(Comparison *comparison);
