// Holds each variant's outputs against the baseline's, for experiments with `match_baseline`.
// Each function may fail or skip the case.
#pragma once

#include "harness/measure/case.h"

// Begins as {0}; the owner frees `references`.
typedef struct {
    Reference **references;
    size_t count;
    bool is_known;  // the references hold its results
    bool has_rival; // another variant was held against them
    Phrase doubt;   // why a match would prove nothing, or ""
} Baseline;

// Makes room for the baseline's results, and saves what its set-up left in the outputs.
void baseline_make_references(MbCase *c);

// Gives each output its reference, before the case's first launch.
void baseline_pair(Baseline *baseline, MbCase *c);

// Takes the baseline's results after a launch on poison, and then after one on numbers.
void baseline_learn(Baseline *baseline, MbCase *c, Start start);

void baseline_match(Baseline *baseline, MbCase *c, Start start);
