#include "harness/suite/worker.h"

#include "harness/core/device.h"
#include "harness/results/meaning.h"
#include "harness/results/sweep.h"
#include "harness/suite/measurement.h"
#include "harness/suite/monitor.h"
#include "harness/suite/point.h"
#include "harness/support/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Lets the workers of several GPUs time their transfers one after another, as they share the host's
// memory and often a PCIe switch.

// A turn lapses, so that a card that hangs in it holds up nobody. A point takes about 0.2 s.
static const double LEASE_SECONDS = 1;

// Waits, and shows meanwhile that the worker is alive. Returns what link_turn_end needs.
static double link_turn_begin(LinkTurn *turn, SharedState *shared) {
    for (;; usleep(1000)) {
        double taken_until = *turn, now = seconds_now();
        if (now > taken_until &&
            atomic_compare_exchange_strong(turn, &taken_until, now + LEASE_SECONDS)) {
            return now + LEASE_SECONDS;
        }
        shared->heartbeat++;
    }
}

static void link_turn_end(LinkTurn *turn, double lease) {
    atomic_compare_exchange_strong(turn, &lease, 0);
}

// The process that touches the GPU.

// A display's watchdog allows a few seconds. A sweep stops growing after a launch this long, so
// that its next step, at most four times as large, stays under half a second.
static const double LONGEST_DISPLAY_LAUNCH_US = 120000;

// Some of NVML's answers take milliseconds.
static const double STATUS_SECONDS = 5;

typedef struct {
    const Settings *settings;
    SharedState *shared;
    Batch batch;
    ClockProbe last_probe;
    double status_read_at;
    const Plan *plan;
    size_t largest_x[MAX_VARIANTS]; // that each variant may still run on a display GPU
} Worker;

static bool uses_counters(const Worker *worker) {
    return worker->settings->counters != COUNTERS_OFF && !worker->settings->profile &&
           !worker->shared->counters_are_lost;
}

// Keeps the highest of each figure, so that a later row never says less than an earlier one.
static void read_status(Worker *worker) {
    Row *status = &worker->shared->status, now = row_blank();
    monitor_describe_status(&now);
    int processes = monitor_process_count();
    now.other_processes = processes > 0 ? (double)processes - 1 : NAN;
    if (!worker->shared->has_started) {
        now.ecc_corrected_before = now.ecc_corrected;
        now.ecc_uncorrected_before = now.ecc_uncorrected;
    }
    row_raise_status(status, &now);
    worker->status_read_at = seconds_now();
}

// NVML needs no context, and may know why a card does not open.
static WorkerEnd examine_unopened(Worker *worker) {
    SharedState *shared = worker->shared;
    Problem unused;
    shared->is_taken = gpu_open_failure() == OPEN_TAKEN;
    if (*shared->device.uuid && monitor_open(&shared->device, &unused)) {
        shared->driver_version = monitor_driver_version();
        read_status(worker);
        shared->status.other_processes = NAN; // this one may or may not be among them
    }
    return gpu_open_failure() == OPEN_BROKEN ? WORKER_LOST_GPU : WORKER_REFUSED;
}

static bool prepare_device(Worker *worker) {
    SharedState *shared = worker->shared;
    Problem cause;
    if (!monitor_open(&shared->device, &cause) && !shared->has_started) {
        fprintf(stderr, "bench: throttle reasons and the PCIe link stay unknown: %s\n", cause.text);
    }
    const MbDevice *device = &shared->device;
    if (device->code_version / 10 < device->sm_version / 10 && !shared->has_started) {
        fprintf(stderr,
                "bench: warning: the kernels were built for sm_%d. For the best that this GPU can "
                "do, build with -Dgpu_archs=%d\n",
                device->code_version, device->sm_version);
    }
    shared->driver_version = monitor_driver_version();
    read_status(worker);
    shared->is_in_profiler = true;
    bool can_go_on = !uses_counters(worker) || counters_open(&cause) ||
                     give_up_counters(shared, worker->settings, cause.text);
    shared->is_in_profiler = false;
    if (can_go_on && !worker->settings->profile) {
        wake_up(&shared->device); // only now, as the GPU idles while CUPTI starts
    }
    return can_go_on;
}

static WorkerEnd finish_batch(Worker *worker) {
    SharedState *shared = worker->shared;
    Problem cause;
    shared->is_in_profiler = true;
    if (uses_counters(worker) && !batch_count(&worker->batch, &cause)) {
        if (gpu_finish(&shared->cause) == GPU_LOST) {
            return WORKER_LOST_GPU;
        }
        if (!give_up_counters(shared, worker->settings, cause.text)) {
            return WORKER_REFUSED;
        }
    }
    shared->is_in_profiler = false;
    shared_state_work_on(shared, 0, 0);
    batch_finish(&worker->batch);
    return WORKER_DONE;
}

static void skip_what_would_stall_the_display(const Worker *worker, ActivePoint *point) {
    FOR_EACH_CASE(c, point) {
        if (mb_axis(c, 0) > worker->largest_x[c->variant]) {
            mb_skip(c, "one launch could take too long for a display's watchdog");
        }
    }
}

static void note_long_launches(Worker *worker, ActivePoint *point) {
    FOR_EACH_CASE(c, point) {
        // A case that an earlier worker finished has only its row.
        if (mb_device(c)->has_watchdog && !case_variant(c)->host_bound &&
            fmax(c->launch_us, c->measurement->row.time_us) > LONGEST_DISPLAY_LAUNCH_US) {
            worker->largest_x[c->variant] = mb_axis(c, 0);
        }
    }
}

static bool time_in_turn(Worker *worker, ActivePoint *point) {
    LinkTurn *turn = NULL;
    FOR_EACH_CASE(c, point) {
        turn = crosses_host_link(&c->measurement->row) ? worker->settings->link_turn : turn;
    }
    double lease = turn ? link_turn_begin(turn, worker->shared) : 0;
    bool alive = time_point(point, &worker->last_probe);
    if (turn) {
        link_turn_end(turn, lease);
    }
    return alive;
}

// Leaves the point in the batch. It is `postponed` if any of its cases needs memory that the batch
// holds.
static bool add_point(Worker *worker, const PlannedPoint *planned, bool *postponed) {
    ActivePoint *point =
        active_point_create(worker->shared, worker->plan, planned, worker->settings->seed);
    skip_what_would_stall_the_display(worker, point);
    bool alive = active_point_set_up(point, worker->batch.count > 0);
    *postponed = point->is_postponed;
    if (!alive || *postponed) {
        active_point_free(point);
        return alive;
    }
    batch_add(&worker->batch, point);
    alive = worker->settings->profile || time_in_turn(worker, point);
    note_long_launches(worker, point);
    FOR_EACH_CASE(c, point) {
        *postponed |= c->is_deferred;
    }
    return alive;
}

static WorkerEnd measure_plan(Worker *worker) {
    const Plan *plan = worker->plan;
    const MbExperiment *current = NULL;
    for (size_t i = 0; i < plan->point_count;) {
        const PlannedPoint *planned = &plan->points[i];
        for (int variant = 0; planned->experiment != current && variant < MAX_VARIANTS; variant++) {
            worker->largest_x[variant] = SIZE_MAX;
        }
        worker->last_probe = planned->experiment == current ? worker->last_probe : (ClockProbe){0};
        current = planned->experiment;
        bool postponed;
        bool alive = add_point(worker, planned, &postponed);
        if (!alive || i + 1 == plan->point_count ||
            seconds_now() - worker->status_read_at > STATUS_SECONDS) {
            read_status(worker);
        }
        if (!alive) {
            return WORKER_LOST_GPU;
        }
        i += !postponed;
        bool is_good_moment = i == plan->point_count ||
                              (plan->points[i].experiment != current &&
                               batch_is_worth_counting(&worker->batch, plan->points[i].experiment));
        if (postponed || is_good_moment || !uses_counters(worker) ||
            batch_is_full(&worker->batch)) {
            WorkerEnd end = finish_batch(worker);
            if (end != WORKER_DONE) {
                return end;
            }
        }
    }
    return WORKER_DONE;
}

WorkerEnd worker_run(const Plan *plan, const Settings *settings, SharedState *shared) {
    Worker worker = {.settings = settings, .shared = shared, .plan = plan};
    shared->device_count = gpu_count(&shared->cause);
    if (!shared->device_count) {
        return WORKER_REFUSED;
    }
    if (!gpu_open(settings->device, &shared->device, &shared->cause)) {
        return examine_unopened(&worker);
    }
    if (!prepare_device(&worker)) {
        return WORKER_REFUSED;
    }
    shared->has_started = true;
    return measure_plan(&worker);
}
