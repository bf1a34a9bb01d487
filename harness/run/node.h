// Runs a plan on several GPUs at once, with one worker each. A card that faults or hangs is not
// tried again, so that it holds up no verdict.
#pragma once

#include "harness/run/worker_process.h"
#include "harness/support/text.h"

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
