// The answer on a terminal.
#pragma once

#include "harness/results/rows.h"

#include <stdio.h>

// For each experiment among the rows of one run: its question, a table, the finding, and what
// was skipped or failed. Plain text within 100 columns, ending in a blank line.
void summary_print(FILE *out, const Row *rows, size_t count);
void summary_print_rows(FILE *out, Rows rows);
