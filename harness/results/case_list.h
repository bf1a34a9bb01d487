// One line that sums up some cases of a run.
#pragma once

#include "harness/results/rows.h"

#include <stdio.h>

// Writes "LABEL: 12 cases WHAT: " and a few of them by name; `label` may be "". With no cases, it
// writes nothing and returns false.
bool list_cases(FILE *out, const char *label, const char *what, Rows rows);

// The same for those of `run` that are wrong.
bool list_wrong_cases(FILE *out, const char *label, Rows run);
