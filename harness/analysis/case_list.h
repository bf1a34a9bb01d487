// One line that sums up some cases of a run.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

// Adds "LABEL: 12 cases WHAT: " and a few of them by name; `label` may be "". With no cases, it
// adds nothing and returns false.
bool list_cases(List *lines, const char *label, const char *what, Rows rows);

// The same for some of a run's cases.
bool list_cases_where(List *lines, const char *label, const char *what, Rows run,
                      bool (*applies)(const Row *));
bool list_wrong_cases(List *lines, const char *label, Rows run);

// Under the run's label: its wrong cases, and the rows that its file lacks.
void warn_of_run(List *lines, Rows run);
