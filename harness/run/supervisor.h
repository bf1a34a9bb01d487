// Runs a plan in a worker process, and starts a new one whenever a kernel faults or hangs.
#pragma once

#include "harness/measure/shared_state.h"
#include "harness/plan/plan.h"

typedef struct {
    void *context;
    // Called a few times a second once measuring has begun. False stops the run.
    bool (*look)(void *context, Problem *problem);
} Watcher;

typedef enum {
    RUN_COMPLETE,
    RUN_REFUSED, // no usable GPU, or no counters where they are required
    RUN_CRASHED, // after its last case
    RUN_STOPPED, // by the watcher
    RUN_INTERRUPTED,
} RunEnd;

// However it ends, every case that was timed is finished in the shared state. Unless the run is
// complete, the problem says why.
RunEnd supervise(const Plan *plan, const Settings *settings, SharedState *shared, Watcher watcher,
                 Problem *problem);
