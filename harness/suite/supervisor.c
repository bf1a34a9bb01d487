#include "harness/suite/supervisor.h"

#include "harness/results/meaning.h"
#include "harness/suite/worker.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double LOOK_SECONDS = 0.02;

static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number) {
    interruption = signal_number;
}

// From then on, Ctrl-C and the like only make was_interrupted true.
// No SA_RESTART: a write to a stalled pipe must return. The second signal of a kind kills.
static void catch_interruptions(void) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) { // as under nohup
            action = (struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESETHAND};
            sigaction(signals[i], &action, NULL);
        }
    }
}

bool was_interrupted(Problem *problem) {
    return interruption && !problem_set(problem, "stopped early: %s", strsignal(interruption));
}

static size_t count_finished(const SharedState *shared) {
    size_t count = 0;
    for (size_t i = 0; i < shared->case_count; i++) {
        count += shared->measurements[i].stage == STAGE_FINISHED;
    }
    return count;
}

// Starts a worker, and notices when it ends or stalls.

static void worker_start(Card *card, const Plan *plan) {
    SharedState *shared = card->shared;
    card->finished_at_start = count_finished(shared);
    card->stalled_seconds = 0;
    shared->cause.text[0] = '\0';
    shared->is_in_profiler = false;
    shared_state_work_on(shared, 0, 0);
    fflush(NULL);
    pid_t parent = getpid();
    pid_t worker = fork();
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) {
            _exit(WORKER_REFUSED);
        }
        // One that cannot die must not keep the reader of the verdicts waiting.
        if (plan->is_for_health) {
            dup2(STDERR_FILENO, STDOUT_FILENO);
        }
        WorkerEnd end = worker_run(plan, &card->settings, shared);
        // Profilers and sanitizers report from exit handlers, but a lost GPU can hang in them.
        (end == WORKER_DONE ? exit : _exit)((int)end);
    }
    card->pid = worker > 0 ? worker : 0;
    if (worker < 0) {
        problem_set(&shared->cause, "cannot start the measuring process: %s", strerror(errno));
        card->problem = shared->cause;
        card->state = CARD_STOPPED;
    }
}

static WorkerEnd explain_exit(SharedState *shared, int status) {
    if (WIFSIGNALED(status)) {
        problem_set(&shared->cause, "the measuring process died: %s", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) == WORKER_DONE || WEXITSTATUS(status) == WORKER_REFUSED) {
        return (WorkerEnd)WEXITSTATUS(status);
    } else if (!shared->cause.text[0]) {
        problem_set(&shared->cause, "the measuring process exited with %d", WEXITSTATUS(status));
    }
    return WORKER_LOST_GPU;
}

// Call it once per look. A worker that has stalled counts as ended, and is left to be stopped.
// Unless it is done, the shared state holds the cause.
static bool worker_has_ended(Card *card, WorkerEnd *end) {
    SharedState *shared = card->shared;
    int status = 0;
    if (waitpid(card->pid, &status, WNOHANG) != 0) {
        card->pid = 0;
        *end = explain_exit(shared, status);
        return true;
    }
    // Counted in looks, so that time spent suspended by Ctrl-Z is no stall.
    unsigned long heartbeat = shared->heartbeat;
    card->stalled_seconds =
        heartbeat == card->last_heartbeat ? card->stalled_seconds + LOOK_SECONDS : 0;
    card->last_heartbeat = heartbeat;
    double limit = fmax(card->settings.stall_seconds,
                        shared->active_count ? 0 : card->settings.driver_seconds);
    if (card->stalled_seconds <= limit) {
        return false;
    }
    problem_set(&shared->cause, "timed out after %g s (see --timeout)", limit);
    *end = WORKER_LOST_GPU;
    return true;
}

// Kills it if it still runs. A process stuck in the driver cannot die, so the wait has a bound.
static void worker_stop(Card *card, double most_seconds) {
    if (!card->pid) {
        return;
    }
    kill(card->pid, SIGKILL);
    for (double began = seconds_now();
         waitpid(card->pid, NULL, WNOHANG) == 0 && seconds_now() - began < most_seconds;) {
        usleep(2000);
    }
    card->pid = 0;
}

// What follows a worker's death in a run.

// Removes the cause of the worker's death. False if the next would get no further.
static bool assign_blame(const Card *card) {
    SharedState *shared = card->shared;
    // What is being counted has already run and been verified, so the profiler is the suspect.
    if (shared->is_in_profiler) {
        Problem cause;
        problem_set(&cause, "under the profiler, %s", shared->cause.text);
        return give_up_counters(shared, &card->settings, cause.text);
    }
    size_t finished = count_finished(shared);
    for (size_t i = 0; i < shared->active_count; i++) {
        measurement_abandon(&shared->measurements[shared->first_active + i], "failed",
                            shared->cause.text);
    }
    if (count_finished(shared) > finished) {
        return true;
    }
    // It died between cases, or in one that had just been given up for another reason.
    bool was_cleaning_up = finished == shared->case_count && !shared->active_count;
    if (finished == card->finished_at_start || was_cleaning_up) {
        return false;
    }
    fprintf(stderr, "bench: going on in a new process after this: %s\n", shared->cause.text);
    return true;
}

static void try_again(Card *card, const Plan *plan, WorkerEnd end) {
    const SharedState *shared = card->shared;
    if (end != WORKER_REFUSED && assign_blame(card)) {
        worker_start(card, plan);
    } else if (end != WORKER_REFUSED && !shared->is_in_profiler &&
               count_finished(shared) == shared->case_count) {
        problem_set(&card->problem, "after the last case, %s", shared->cause.text);
        card->state = CARD_CRASHED;
    } else {
        card->problem = shared->cause;
        card->state = CARD_REFUSED;
    }
}

// Their times are good, though their counters were never read.
static void finish_timed_cases(SharedState *shared) {
    for (size_t i = 0; i < shared->case_count; i++) {
        if (shared->measurements[i].stage == STAGE_TIMED) {
            shared->measurements[i].stage = STAGE_FINISHED;
        }
    }
}

// What follows a worker's death in `bench health`.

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

static void give_up(Card *card, WorkerEnd end) {
    SharedState *shared = card->shared;
    card->state = CARD_CRASHED;
    problem_set(&card->problem, "it was given up after that failure");
    if (shared->has_started) {
        blame_case(shared);
    } else if (end == WORKER_LOST_GPU) {
        measurement_abandon(&shared->measurements[0], "failed",
                            phrase("while the card was being opened: %s", shared->cause.text).text);
    } else {
        card->state = CARD_REFUSED;
        problem_set(&card->problem, "it could not be opened: %s", shared->cause.text);
    }
}

// The cards.

// The verdicts of `bench health` wait for one second at most, however many cards are stuck.
static double seconds_to_die(const Supervisor *supervisor) {
    return supervisor->plan->is_for_health ? 1.0 / (double)supervisor->card_count : 10;
}

static void show_card(const Supervisor *supervisor, Card *card) {
    if (supervisor->look && !supervisor->look(supervisor->context, card)) {
        card->state = CARD_STOPPED;
    }
}

static void end_card(const Supervisor *supervisor, Card *card) {
    worker_stop(card, seconds_to_die(supervisor));
    if (!supervisor->plan->is_for_health) {
        finish_timed_cases(card->shared);
    } else if (card->state != CARD_COMPLETE) {
        leave_unfinished(card->shared, card->problem.text);
    }
    show_card(supervisor, card);
}

static void follow_worker(const Supervisor *supervisor, Card *card) {
    WorkerEnd end;
    if (!worker_has_ended(card, &end)) {
        return;
    }
    worker_stop(card, seconds_to_die(supervisor));
    if (end == WORKER_DONE) {
        card->state = CARD_COMPLETE;
    } else if (supervisor->plan->is_for_health) {
        give_up(card, end);
    } else {
        try_again(card, supervisor->plan, end);
    }
}

static void look_at(Supervisor *supervisor, Card *card) {
    if (!interruption) {
        follow_worker(supervisor, card);
    }
    if (!interruption && card->state == CARD_RUNNING && card->shared->has_started) {
        show_card(supervisor, card);
    }
    if (card->state != CARD_COMPLETE && was_interrupted(&card->problem)) {
        card->state = CARD_STOPPED;
    }
    size_t counted = (size_t)card->shared->device_count;
    if (counted > supervisor->device_count) {
        supervisor->device_count = counted;
    }
    if (card->state != CARD_RUNNING) {
        end_card(supervisor, card);
    }
}

static void start_card(Supervisor *supervisor) {
    Card *card = allocate_zeroed(1, sizeof *card);
    *card = (Card){format_whole((double)supervisor->card_count), supervisor->settings,
                   shared_state_create(supervisor->plan->case_count)};
    if (same_text(card->settings.device, "all")) {
        card->settings.device = card->index.text;
    }
    supervisor->cards = grow_by_one(supervisor->cards, supervisor->card_count, sizeof(Card *));
    supervisor->cards[supervisor->card_count++] = card;
    worker_start(card, supervisor->plan);
    if (card->state != CARD_RUNNING) {
        end_card(supervisor, card);
    }
}

static bool may_start_card(const Supervisor *supervisor) {
    CardState last = supervisor->cards[supervisor->card_count - 1]->state;
    return same_text(supervisor->settings.device, "all") &&
           supervisor->card_count < supervisor->device_count &&
           (supervisor->plan->is_for_health ? !interruption
                                            : last != CARD_RUNNING && last != CARD_STOPPED);
}

static bool is_any_running(const Supervisor *supervisor) {
    bool found = false;
    for (size_t i = 0; i < supervisor->card_count; i++) {
        found |= supervisor->cards[i]->state == CARD_RUNNING;
    }
    return found;
}

void supervise(Supervisor *supervisor) {
    if (supervisor->plan->is_for_health) {
        supervisor->settings.link_turn = allocate_shared(sizeof(LinkTurn));
    }
    catch_interruptions();
    start_card(supervisor);
    while (is_any_running(supervisor)) {
        usleep((useconds_t)(LOOK_SECONDS * 1e6));
        for (size_t i = 0; i < supervisor->card_count; i++) {
            if (supervisor->cards[i]->state == CARD_RUNNING) {
                look_at(supervisor, supervisor->cards[i]);
            }
        }
        while (may_start_card(supervisor)) {
            start_card(supervisor);
        }
    }
}
