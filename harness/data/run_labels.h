// Labels that tell runs apart.
#pragma once

#include "harness/data/row.h"
#include "harness/support/list.h"

// As the names that bench gives to result files do.
bool ends_in_run_id(const char *path, const char *id);

// `heads` has one row of each run, and `paths` its file. Gives each row a label that no other has;
// `texts` keeps the new ones.
void label_runs(Row *heads, const char *const *paths, size_t count, List *texts);
