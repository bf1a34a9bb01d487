// Starts a worker, and notices when it ends or stalls. The calling process never touches CUDA,
// which would not survive the fork.
#pragma once

#include "harness/run/worker.h"

#include <sys/types.h>

typedef struct {
    const Settings *settings;
    SharedState *shared;

    pid_t pid; // 0 once it has been reaped
    unsigned long last_heartbeat;
    double stalled_seconds;
} WorkerProcess;

bool worker_start(WorkerProcess *process, const Plan *plan, Problem *problem);

// Call it once between two calls of wait_for_next_look. A worker that has stalled is killed. Unless
// it is done, the shared state holds the cause.
bool worker_has_ended(WorkerProcess *process, WorkerEnd *end);
void wait_for_next_look(void);

// Kills it if it still runs. A process stuck in the driver cannot die, so the wait has a bound.
void worker_stop(WorkerProcess *process, double most_seconds);

// From then on, Ctrl-C and the like only make was_interrupted true.
void catch_interruptions(void);
bool was_interrupted(Problem *problem);
