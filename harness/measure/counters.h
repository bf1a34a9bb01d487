// Hardware counters. cuda/counters.c implements this with CUPTI; the tests link a fake instead.
#pragma once

#include "harness/support/memory.h"

// Tries the counters of the open GPU. If they cannot be read, the problem gives cause and remedy.
bool counters_open(Problem *problem);

// The launches to count. Each is repeated in every pass of the profiler.
typedef struct {
    size_t count;
    void *context;
    void (*prepare)(void *context, size_t index); // not counted
    void (*launch)(void *context, size_t index);
    void (*record)(void *context, size_t index, const char *name, double value);
    void (*restore)(void *context, size_t index); // after the launch; not counted
} CountedLaunches;

// Records each of `names`, which are counter columns or CUPTI metrics, in one profiling session.
// One that this chip lacks is left out.
bool counters_collect(const List *names, const CountedLaunches *launches, Problem *problem);
