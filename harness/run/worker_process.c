#include "harness/run/worker_process.h"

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

// No SA_RESTART: a write to a stalled pipe must return. The second signal of a kind kills.
void catch_interruptions(void) {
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

bool worker_start(WorkerProcess *process, const Plan *plan, Problem *problem) {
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

bool worker_has_ended(WorkerProcess *process, WorkerEnd *end) {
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

void wait_for_next_look(void) {
    usleep((useconds_t)(LOOK_SECONDS * 1e6));
}

void worker_stop(WorkerProcess *process, double most_seconds) {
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
