// An experiment's figures as a table: a line for each point, a column for each variant.
#pragma once

#include "harness/results/sweep.h"
#include "harness/results/table.h"

// Error, local memory, index size and the like follow the values if they tell variants apart.
// With `overflow`, those that would not fit a terminal are written there instead, as a line of
// ranges each. The caller frees the table with table_truncate.
Table sweep_table(const Sweep *sweep, FILE *overflow);
