// The hardware and software that runs were measured with.
#pragma once

#include "harness/data/rows.h"
#include "harness/render/table.h"

// A line for each property, and a column for each group of rows under its first row's label.
// The caller frees it with table_truncate.
Table setup_table(Groups machines, bool only_differences);
