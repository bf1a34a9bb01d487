// --table and --queries: the search experiment on the user's own numbers.
#pragma once

#include "bench/run_options.h"
#include "harness/measure/plan.h"

enum { MOST_USER_KEYS = 256 << 20, MOST_USER_QUERIES = 256 << 20 };

// Positions on the axes of the search experiment. The user's table takes the place of `dist`.
enum { SEARCH_KEYS, SEARCH_DIST, SEARCH_ORDER, SEARCH_QUERIES, SEARCH_TYPE };
#define SEARCH_EXPERIMENT "texture/search"

typedef struct {
    const double *keys;    // sorted; NULL without --table
    const double *queries; // as in the file; NULL without --queries
    size_t query_count;
} UserTable;

extern UserTable user_table;

// Reads and checks the files, and plans a run in which the search experiment uses them.
// With no suite or experiment selected, only that one runs.
bool plan_with_user_table(Plan *plan, RunOptions *options, Problem *problem);
