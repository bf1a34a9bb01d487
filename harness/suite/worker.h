// The process that touches the GPU. It measures whatever the shared state does not yet hold.
#pragma once

#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"

// The worker's exit status. Sanitizers and crashes use others.
typedef enum {
    WORKER_DONE = 0,
    WORKER_REFUSED = 70,  // no usable GPU, or no counters where they are required
    WORKER_LOST_GPU = 71, // a new worker can go on
} WorkerEnd;

// Unless it is done, the shared state holds the cause.
WorkerEnd worker_run(const Plan *plan, const Settings *settings, SharedState *shared);
