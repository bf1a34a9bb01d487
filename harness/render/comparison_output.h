// What `bench compare` prints.
#pragma once

#include "harness/analysis/comparison.h"

#include <stdio.h>

// How the set-ups differ, a summary of each experiment, and where the best variant changes.
void comparison_print(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_json(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_csv(FILE *out, const Comparison *comparison); // every case
