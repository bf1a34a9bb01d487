// Holds runs against each other.
#pragma once

#include "harness/results/result_set.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

// The same case in different runs.

typedef struct {
    const Row *base, *row; // NULL on the side that lacks the case
} Pair;

typedef struct {
    Pair *at;
    size_t count;
} Pairs;

// Every case of either list, those of `base` first and in its order. Neither list may hold a
// case twice.
Pairs match_cases(Rows base, Rows rows);

// Both sides are there, and their experiment was not revised in between.
bool same_revision(Pair pair);

// One run that stands for several.
// Each case has the median of the runs' values, their extremes as `low` and `high`, and their
// number as `samples`. Disturbed figures count only if there are no others, host-bound ones only
// if most are, and of several revisions the commonest. Text is borrowed from `rows` and `label`.
Rows median_run(Rows rows, const char *label);
Row median_case(Rows rows); // the same for one case

// What a report shows side by side: runs, or the median of each model's.

// More runs than this are shown as the median and spread of each model.
enum { MAX_SEPARATE_RUNS = 8, MAX_MODELS = 32 };

// Begins as {0}, and borrows from the result set.
typedef struct {
    Groups series;   // what gets a line or a column of its own: a run, or a model's median
    Rows rows;       // of all series
    Groups machines; // for each series, the rows that it was made from
    bool is_by_model;
    List warnings; // a line for each run with wrong answers or missing rows, or that a median
                   // leaves out
} Report;

// False if the set holds more than a report can show.
bool report_prepare(Report *report, const ResultSet *set, Problem *problem);

// Runs side by side, each against the first.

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

// Fills in `others`. False if a run has no figure that can be held against the first run's.
bool comparison_make(Comparison *comparison, Problem *problem);
