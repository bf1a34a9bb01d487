// The experiment of `bench pattern` and `bench tile`, which is described at run time. Each pattern
// is a variant.
#pragma once

#include "harness/pattern/pattern.h"

// It lasts until the program ends, and there can be only one. So must the patterns.
const MbExperiment *pattern_experiment(const Patterns *patterns);

// Its rows have these figures where they apply:
//   predicted, ideal   the cost of a request
//   timed              on chip, that cost as the SM's clock gives it
//   counted, lines     the same by the counters
//   index_us           in global memory, the time of a launch that only works out the indices

// For its parts.

const Pattern *pattern_of(const MbCase *c);

// Each fills in the hooks, and what depends on them.
void describe_on_chip(MbExperiment *experiment, const Patterns *patterns);  // on_chip.c
void describe_off_chip(MbExperiment *experiment, const Patterns *patterns); // off_chip.c
