// Runs a plan in worker processes, on one GPU or on all. The calling process never touches CUDA,
// which would not survive the fork.
//
// Cards are measured in turn, and a new worker goes on whenever a kernel faults or hangs. In a plan
// of `bench health`, all are measured at once and none is tried again, so that no card holds up the
// verdicts. The case at work is then failed, and the next is skipped and flagged `unfinished`.
#pragma once

#include "harness/suite/measurement.h"
#include "harness/suite/plan.h"
#include "harness/support/text.h"

#include <sys/types.h>

typedef enum {
    CARD_RUNNING,
    CARD_COMPLETE,
    CARD_REFUSED, // no usable GPU, or no counters where they are required
    CARD_CRASHED, // after its last case, or in `bench health` at any time
    CARD_STOPPED, // by an interruption, by `look`, or for lack of a process
} CardState;

typedef struct {
    ShortText index;
    Settings settings;
    SharedState *shared; // holds the measurements, and is the caller's once the card has ended
    CardState state;
    Problem problem; // why it is not complete

    // Of its worker.
    pid_t pid; // 0 once it has been reaped
    size_t finished_at_start;
    unsigned long last_heartbeat;
    double stalled_seconds;
} Card;

typedef struct {
    const Plan *plan;
    Settings settings; // `device` may be "all"
    // Optional. It is called many times per second while a card is measuring, and once after the
    // card has ended. False stops the card, and those after it.
    bool (*look)(void *context, Card *card);
    void *context;

    // The rest starts at zero, and lasts until the program ends.
    Card **cards;
    size_t card_count;
    size_t device_count; // as the workers have counted them, which saves starting CUDA once more
} Supervisor;

// Returns when every card has ended. There is at least one, though it may be no GPU.
void supervise(Supervisor *supervisor);

// Whether Ctrl-C or the like came while workers ran.
bool was_interrupted(Problem *problem);
