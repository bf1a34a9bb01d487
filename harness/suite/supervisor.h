// Runs a plan in worker processes, on one GPU or on several.
#pragma once

#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"
#include "harness/support/text.h"

#include <sys/types.h>

// Starts a worker, and notices when it ends or stalls. The calling process never touches CUDA,
// which would not survive the fork.

typedef struct {
    const Settings *settings;
    SharedState *shared;

    pid_t pid; // 0 once it has been reaped
    unsigned long last_heartbeat;
    double stalled_seconds;
} WorkerProcess;

// Whether Ctrl-C or the like came while workers ran.
bool was_interrupted(Problem *problem);

// Runs a plan in a worker process, and starts a new one whenever a kernel faults or hangs.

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

// Runs a plan on several GPUs at once, with one worker each. A card that faults or hangs is not
// tried again, so that it holds up no verdict.

typedef struct {
    ShortText index;
    Settings settings;
    WorkerProcess process; // its shared state holds the measurements
    bool is_running;
} Card;

typedef struct {
    Card **cards;
    size_t count;
    LinkTurn *link_turn;
} NodeRun;

// `settings->device` may be "all". Each card's measurements say what became of it: where its worker
// stopped early, the case at work is failed, and the next is skipped and flagged `unfinished`.
// False if there is no such GPU. An interruption only sets the problem. Free the run either way.
bool node_measure(NodeRun *node, const Plan *plan, const Settings *settings, Problem *problem);
void node_free(NodeRun *node);
