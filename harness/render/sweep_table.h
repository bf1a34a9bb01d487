// An experiment's figures as a table: a line for each point, a column for each variant.
#pragma once

#include "harness/analysis/sweep.h"
#include "harness/render/table.h"

// Error, local memory, index size and the like follow the values if they tell variants apart.
// With `overflow`, those that would not fit a terminal are added there instead, as a line of
// ranges each. The caller frees the table with table_truncate.
Table sweep_table(const Sweep *sweep, List *overflow);

// For an experiment that checks no counters: what they saw of each variant, at the largest point.
// Empty otherwise.
Table traffic_table(const Sweep *sweep, Phrase *title);
