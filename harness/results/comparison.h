// Runs side by side, each against the first.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/problem.h"

#include <stdio.h>

typedef struct {
    Groups runs;         // at least two
    double tie_fraction; // a smaller difference is a tie
} Comparison;

// False if a run has no figure that can be held against the first run's.
bool comparison_overlaps(const Comparison *comparison, Problem *problem);

// How the set-ups differ, a summary of each experiment, and where the best variant changes.
void comparison_print_summary(FILE *out, const Comparison *comparison);

// Every case of either side.
void comparison_print_cases(FILE *out, const Comparison *comparison);
void comparison_write_csv(FILE *out, const Comparison *comparison);
