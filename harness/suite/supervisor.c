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
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Starts a worker, and notices when it ends or stalls.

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

static bool worker_start(WorkerProcess *process, const Plan *plan, Problem *problem) {
    SharedState *shared = process->shared;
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
        if (process->settings->link_turn) {
            dup2(STDERR_FILENO, STDOUT_FILENO);
        }
        WorkerEnd end = worker_run(plan, process->settings, shared);
        // Profilers and sanitizers report from exit handlers, but a lost GPU can hang in them.
        (end == WORKER_DONE ? exit : _exit)((int)end);
    }
    *process = (WorkerProcess){process->settings, shared, worker > 0 ? worker : 0};
    return worker > 0 ||
           problem_set(problem, "cannot start the measuring process: %s", strerror(errno));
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

// Call it once between two calls of wait_for_next_look. A worker that has stalled is killed. Unless
// it is done, the shared state holds the cause.
static bool worker_has_ended(WorkerProcess *process, WorkerEnd *end) {
    SharedState *shared = process->shared;
    int status = 0;
    if (waitpid(process->pid, &status, WNOHANG) != 0) {
        process->pid = 0;
        *end = explain_exit(shared, status);
        return true;
    }
    // Counted in looks, so that time spent suspended by Ctrl-Z is no stall.
    unsigned long heartbeat = shared->heartbeat;
    process->stalled_seconds =
        heartbeat == process->last_heartbeat ? process->stalled_seconds + LOOK_SECONDS : 0;
    process->last_heartbeat = heartbeat;
    double limit = fmax(process->settings->stall_seconds,
                        shared->active_count ? 0 : process->settings->driver_seconds);
    if (process->stalled_seconds <= limit) {
        return false;
    }
    kill(process->pid, SIGKILL);
    problem_set(&shared->cause, "timed out after %g s (see --timeout)", limit);
    *end = WORKER_LOST_GPU;
    return true;
}

static void wait_for_next_look(void) {
    usleep((useconds_t)(LOOK_SECONDS * 1e6));
}

// Kills it if it still runs. A process stuck in the driver cannot die, so the wait has a bound.
static void worker_stop(WorkerProcess *process, double most_seconds) {
    if (!process->pid) {
        return;
    }
    kill(process->pid, SIGKILL);
    for (double began = seconds_now();
         waitpid(process->pid, NULL, WNOHANG) == 0 && seconds_now() - began < most_seconds;) {
        usleep(2000);
    }
    process->pid = 0;
}

// Runs a plan in a worker process, and starts a new one whenever a kernel faults or hangs.

typedef struct {
    const Plan *plan;
    const Settings *settings;
    SharedState *shared;
    Watcher watcher;
    Problem *problem;
    RunEnd end;
} Run;

static bool should_stop(Run *run) {
    if (!was_interrupted(run->problem) && run->shared->has_started &&
        !run->watcher.look(run->watcher.context, run->problem)) {
        run->end = RUN_STOPPED;
    }
    if (was_interrupted(run->problem)) {
        run->end = RUN_INTERRUPTED;
    }
    return run->end != RUN_COMPLETE;
}

static WorkerEnd watch_worker(Run *run, WorkerProcess *worker) {
    WorkerEnd end = WORKER_LOST_GPU;
    while (!worker_has_ended(worker, &end) && !should_stop(run)) {
        wait_for_next_look();
    }
    worker_stop(worker, 10);
    return end;
}

static size_t count_finished(const SharedState *shared) {
    size_t count = 0;
    for (size_t i = 0; i < shared->case_count; i++) {
        count += shared->measurements[i].stage == STAGE_FINISHED;
    }
    return count;
}

// What is being counted has already run and been verified, so the profiler is the suspect.
static bool blame_profiler(const Run *run) {
    Problem cause;
    problem_set(&cause, "under the profiler, %s", run->shared->cause.text);
    return give_up_counters(run->shared, run->settings, cause.text);
}

// Removes the cause of the worker's death. False if the next would get no further.
static bool assign_blame(const Run *run, size_t finished_at_its_start) {
    SharedState *shared = run->shared;
    if (shared->is_in_profiler) {
        return blame_profiler(run);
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
    if (finished == finished_at_its_start || was_cleaning_up) {
        return false;
    }
    fprintf(stderr, "bench: going on in a new process after this: %s\n", shared->cause.text);
    return true;
}

static void run_workers(Run *run) {
    for (;;) {
        size_t finished = count_finished(run->shared);
        WorkerProcess worker = {run->settings, run->shared};
        if (!worker_start(&worker, run->plan, run->problem)) {
            run->end = RUN_STOPPED;
            return;
        }
        WorkerEnd end = watch_worker(run, &worker);
        if (run->end != RUN_COMPLETE || end == WORKER_DONE || should_stop(run)) {
            return;
        }
        if (end == WORKER_REFUSED || !assign_blame(run, finished)) {
            *run->problem = run->shared->cause;
            run->end = RUN_REFUSED;
            if (end != WORKER_REFUSED && !run->shared->is_in_profiler &&
                count_finished(run->shared) == run->shared->case_count) {
                problem_set(run->problem, "after the last case, %s", run->shared->cause.text);
                run->end = RUN_CRASHED;
            }
            return;
        }
    }
}

RunEnd supervise(const Plan *plan, const Settings *settings, SharedState *shared, Watcher watcher,
                 Problem *problem) {
    Run run = {plan, settings, shared, watcher, problem, RUN_COMPLETE};
    catch_interruptions();
    run_workers(&run);
    for (size_t i = 0; i < shared->case_count; i++) {
        if (shared->measurements[i].stage == STAGE_TIMED) {
            shared->measurements[i].stage = STAGE_FINISHED;
        }
    }
    return run.end;
}

// Runs a plan on several GPUs at once, with one worker each.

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
