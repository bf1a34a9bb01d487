#include "harness/run/node.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

// Its rows are all that a verdict sees, so they must hold the cause.
static void leave_unfinished(SharedState *shared, const char *cause) {
    for (size_t i = 0; i < shared->case_count; i++) {
        Measurement *measurement = &shared->measurements[i];
        if (measurement->stage != STAGE_FINISHED) {
            measurement_reset(measurement);
            measurement_abandon(measurement, "skipped", cause);
            measurement_flag(measurement, "unfinished", NULL);
            return;
        }
    }
}

// With no case at work, the last that was measured is blamed: its memory was being freed.
static void blame_case(SharedState *shared) {
    size_t blamed = shared->active_count ? shared->first_active : 0;
    for (size_t i = 0; !shared->active_count && i < shared->case_count; i++) {
        blamed = measurement_has_row(&shared->measurements[i]) ? i : blamed;
    }
    Measurement *measurement = &shared->measurements[blamed];
    if (!is_failed(&measurement->row)) {
        measurement->stage = STAGE_TIMED;
        measurement->is_omitted = false;
        measurement_abandon(measurement, "failed", shared->cause.text);
    }
}

static void look_at(Card *card) {
    SharedState *shared = card->process.shared;
    WorkerEnd end;
    if (!card->is_running || !worker_has_ended(&card->process, &end)) {
        return;
    }
    card->is_running = false;
    if (end != WORKER_DONE && shared->has_started) {
        blame_case(shared);
        leave_unfinished(shared, "it was given up after that failure");
    } else if (end == WORKER_LOST_GPU) {
        measurement_abandon(&shared->measurements[0], "failed",
                            phrase("while the card was being opened: %s", shared->cause.text).text);
        leave_unfinished(shared, "it was given up after that failure");
    } else if (end != WORKER_DONE) {
        leave_unfinished(shared, phrase("it could not be opened: %s", shared->cause.text).text);
    }
}

static void start_card(NodeRun *node, const Plan *plan, const Settings *settings) {
    Card *card = allocate_zeroed(1, sizeof *card);
    *card = (Card){format_count((double)node->count), *settings};
    card->settings.link_turn = node->link_turn;
    if (same_text(settings->device, "all")) {
        card->settings.device = card->index.text;
    }
    SharedState *shared = shared_state_create(plan->case_count);
    card->process = (WorkerProcess){&card->settings, shared};
    node->cards = grow_by_one(node->cards, node->count, sizeof(Card *));
    node->cards[node->count++] = card;
    card->is_running = worker_start(&card->process, plan, &shared->cause);
    if (!card->is_running) {
        leave_unfinished(shared, shared->cause.text);
    }
}

bool node_measure(NodeRun *node, const Plan *plan, const Settings *settings, Problem *problem) {
    *node = (NodeRun){.link_turn = allocate_shared(sizeof(LinkTurn))};
    bool wants_all = same_text(settings->device, "all");
    catch_interruptions();
    start_card(node, plan, settings);
    // The first worker counts the GPUs, which saves starting CUDA once more.
    const SharedState *first = node->cards[0]->process.shared;
    for (bool any_running = true; any_running && !was_interrupted(problem);) {
        for (size_t i = 0; i < node->count; i++) {
            look_at(node->cards[i]);
        }
        while (wants_all && node->count < (size_t)first->device_count) {
            start_card(node, plan, settings);
        }
        any_running = false;
        for (size_t i = 0; i < node->count; i++) {
            any_running |= node->cards[i]->is_running;
        }
        wait_for_next_look();
    }
    for (size_t i = 0; i < node->count; i++) {
        worker_stop(&node->cards[i]->process, 1.0 / (double)node->count);
        if (node->cards[i]->is_running) {
            leave_unfinished(node->cards[i]->process.shared, problem->text);
        }
    }
    bool is_found = wants_all ? first->device_count > 0 : *first->device.name != '\0';
    if (!is_found && !*problem->text) {
        *problem = first->cause;
    }
    return is_found;
}

void node_free(NodeRun *node) {
    for (size_t i = 0; i < node->count; i++) {
        shared_state_free(node->cards[i]->process.shared);
        free(node->cards[i]);
    }
    free(node->cards);
    munmap(node->link_turn, sizeof(LinkTurn));
}
