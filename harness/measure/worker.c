#include "harness/measure/worker.h"

#include "harness/measure/batch.h"
#include "harness/measure/counters.h"
#include "harness/measure/gpu.h"
#include "harness/measure/monitor.h"
#include "harness/measure/timing.h"

#include <math.h>
#include <stdio.h>

// A display's watchdog allows a few seconds. A sweep stops growing after a launch this long, so
// that its next step, at most four times as large, stays under half a second.
static const double LONGEST_DISPLAY_LAUNCH_US = 120000;

typedef struct {
    const Settings *settings;
    Ledger *ledger;
    Batch batch;
    size_t largest_x[MAX_VARIANTS]; // that each variant may still run on a display GPU
} Worker;

static bool uses_counters(const Worker *worker) {
    return worker->settings->counters != COUNTERS_OFF && !worker->settings->profile &&
           !worker->ledger->counters_are_lost;
}

static bool open_device(Worker *worker) {
    Ledger *ledger = worker->ledger;
    ledger->device_count = gpu_count(&ledger->cause);
    if (!ledger->device_count ||
        !gpu_open(worker->settings->device, &ledger->device, &ledger->cause)) {
        return false;
    }
    Problem cause;
    if (!monitor_open(&ledger->device, &cause) && !ledger->has_started) {
        fprintf(stderr, "bench: throttle reasons and the PCIe link stay unknown: %s\n", cause.text);
    }
    ledger->is_in_profiler = true;
    bool can_go_on = !uses_counters(worker) || counters_open(&cause) ||
                     ledger_give_up_counters(ledger, worker->settings, cause.text);
    ledger->is_in_profiler = false;
    return can_go_on;
}

static WorkerEnd finish_batch(Worker *worker) {
    Ledger *ledger = worker->ledger;
    Problem cause;
    ledger->is_in_profiler = true;
    if (uses_counters(worker) && !batch_count(&worker->batch, &cause)) {
        if (gpu_finish(&ledger->cause) == GPU_LOST) {
            return WORKER_LOST_GPU;
        }
        if (!ledger_give_up_counters(ledger, worker->settings, cause.text)) {
            return WORKER_REFUSED;
        }
    }
    ledger->is_in_profiler = false;
    ledger_work_on(ledger, 0, 0);
    batch_finish(&worker->batch);
    return WORKER_DONE;
}

static void skip_what_would_stall_the_display(const Worker *worker, LivePoint *live) {
    for (size_t i = 0; i < live->planned->case_count; i++) {
        if (live->point.axis[0] > worker->largest_x[live->cases[i].variant]) {
            case_skip(&live->cases[i], "one launch could take too long for a display's watchdog");
        }
    }
}

static void note_long_launches(Worker *worker, const LivePoint *live) {
    for (size_t i = 0; worker->ledger->device.has_watchdog && i < live->planned->case_count; i++) {
        int variant = live->cases[i].variant;
        // A case that an earlier worker finished has only its row.
        if (fmax(live->launch_us[i], live->cases[i].row->time_us) > LONGEST_DISPLAY_LAUNCH_US &&
            !live->experiment->variants[variant].host_bound) {
            worker->largest_x[variant] = live->point.axis[0];
        }
    }
}

// Leaves the point in the batch, or `postponed` if the batch holds the memory that it needs.
static bool add_point(Worker *worker, const PlannedPoint *planned, bool *postponed) {
    LivePoint *live = live_point_create(worker->ledger, planned, worker->settings->seed);
    live->point.is_profiled = worker->settings->profile;
    skip_what_would_stall_the_display(worker, live);
    bool alive = live_point_verify(live, worker->batch.count > 0);
    *postponed = live->is_postponed;
    if (!alive || *postponed) {
        live_point_free(live);
        return alive;
    }
    batch_add(&worker->batch, live);
    alive = worker->settings->profile || time_point(live);
    note_long_launches(worker, live);
    return alive;
}

static WorkerEnd measure_plan(Worker *worker, const Plan *plan) {
    const Experiment *current = NULL;
    for (size_t i = 0; i < plan->point_count;) {
        const PlannedPoint *planned = &plan->points[i];
        for (int variant = 0; planned->experiment != current && variant < MAX_VARIANTS; variant++) {
            worker->largest_x[variant] = SIZE_MAX;
        }
        current = planned->experiment;
        bool postponed;
        if (!add_point(worker, planned, &postponed)) {
            return WORKER_LOST_GPU;
        }
        i += !postponed;
        bool is_good_moment = i == plan->point_count || (plan->points[i].experiment != current &&
                                                         batch_is_worth_counting(&worker->batch));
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

WorkerEnd worker_run(const Plan *plan, const Settings *settings, Ledger *ledger) {
    Worker worker = {.settings = settings, .ledger = ledger};
    if (!open_device(&worker)) {
        return WORKER_REFUSED;
    }
    ledger->has_started = true;
    return measure_plan(&worker, plan);
}
