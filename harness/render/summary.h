// Answers on a terminal, as plain text within 100 columns, and as JSON.
#pragma once

#include "harness/analysis/series.h"

// For each experiment among the rows of one run: its question, answer and details, a table, and
// what was skipped or failed.
void summary_print_experiments(FILE *out, Rows rows);

// What a run ends with: all its answers, and then the memory map.
void summary_print_ending(FILE *out, Rows run);

// Both of those for each series.
void summary_print_report(FILE *out, const Report *report);

void summary_write_json(FILE *out, Groups runs);
