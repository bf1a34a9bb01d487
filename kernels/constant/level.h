// Constant memory has caches of its own: a small L1 in each SM, and behind it the "L1.5", which
// also holds instructions. The harness knows only the data caches, so these name the level.
#pragma once

#include <membench/experiment.h>

// For runs without counters.
void guess_constant_level(MbCase *c, size_t bytes);

// `misses_a_line` is the share of the lines asked for that were not in L1.
void count_constant_level(MbCase *c, double misses_per_line);
