// Hardware counters. cuda/counters.c implements this with CUPTI; the tests link a fake instead.
#pragma once

#include "harness/measure/experiment.h"
#include "harness/support/list.h"

// Tries the counters of the open GPU. If they cannot be read, the problem gives cause and remedy.
bool counters_open(Problem *problem);

// The launches to count. Each is repeated in every pass of the profiler.
typedef struct {
    size_t count;
    Row **rows; // where the counts go
    void *context;
    void (*prepare)(void *context, size_t index); // not counted
    void (*launch)(void *context, size_t index);
} CountedLaunches;

// Fills in the usual counter columns and those in `extra_columns`, in one profiling session.
// A counter that this chip lacks stays empty.
bool counters_collect(const List *extra_columns, const CountedLaunches *launches, Problem *problem);
