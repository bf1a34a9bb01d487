#include "harness/run/supervisor.h"

#include "harness/run/worker_process.h"

#include <stdio.h>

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
