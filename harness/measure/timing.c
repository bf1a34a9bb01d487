#include "harness/measure/timing.h"

#include "harness/measure/gpu.h"
#include "harness/measure/monitor.h"
#include "harness/measure/sampling.h"
#include "harness/support/clock.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    int launches; // in one sample
    void *graph;  // of those launches, or NULL if they are queued one by one
    Samples samples;
    size_t gate_timeouts;
} Series;

typedef struct {
    double clock_mhz;
    double lost_share;
    const char *throttle_reason;
} Conditions;

static bool is_host_bound(const LivePoint *live, size_t index) {
    return live->experiment->variants[live->cases[index].variant].host_bound;
}

static void queue_launches(LivePoint *live, size_t index, int launches) {
    for (int i = 0; i < launches; i++) {
        live->experiment->launch(&live->cases[index]);
    }
}

static bool take_sample(LivePoint *live, size_t index, Series *series) {
    const Experiment *experiment = live->experiment;
    Case *trial = &live->cases[index];
    double began = seconds_now();
    live_case_prepare(live, index);
    gpu_start_timer(!is_host_bound(live, index) && !experiment->figure);
    if (series->graph) {
        gpu_launch_graph(series->graph);
    } else {
        queue_launches(live, index, series->launches);
    }
    Timing timing = gpu_stop_timer();
    live->launch_us[index] = timing.microseconds / series->launches;
    series->gate_timeouts += timing.gate_timed_out;
    series->samples.values[series->samples.count++] =
        experiment->figure ? experiment->figure(trial) : live->launch_us[index];
    series->samples.seconds_spent += seconds_now() - began;
    return live_case_settle(live, index);
}

// One sample, which is thrown away, shows how many launches the others need.
static bool calibrate(LivePoint *live, size_t index, Series *series) {
    Series first = {.launches = 1};
    if (!take_sample(live, index, &first)) {
        return false;
    }
    bool can_repeat = live->experiment->caches == CACHES_WARM && !live->experiment->figure;
    series->launches = can_repeat ? launches_per_sample(live->launch_us[index]) : 1;
    return true;
}

static bool capture_if_wanted(LivePoint *live, size_t index, Series *series) {
    if (!live->experiment->is_timed_as_graph || series->launches == 1 ||
        is_host_bound(live, index)) {
        return true;
    }
    gpu_begin_graph();
    queue_launches(live, index, series->launches);
    series->graph = gpu_end_graph();
    if (series->graph) {
        point_hold(&live->point, series->graph, gpu_release_graph);
    }
    return live_case_settle(live, index);
}

// Every round samples every case, so that drift hits them all alike.
static bool sample_in_rounds(LivePoint *live, Series *series) {
    double began = seconds_now();
    for (bool want_more = true; want_more;) {
        want_more = false;
        for (size_t i = 0; i < live->planned->case_count; i++) {
            if (!live_case_is_open(live, i) || samples_are_exhausted(&series[i].samples)) {
                continue;
            }
            if (!take_sample(live, i, &series[i])) {
                return false;
            }
            want_more |= samples_want_more(&series[i].samples, seconds_now() - began);
        }
    }
    return true;
}

static void record_figures(LivePoint *live, size_t index, const Series *series, double clock_mhz) {
    Row *row = live->cases[index].row;
    Unit unit = live->experiment->unit;
    Estimate sampled = samples_estimate(&series->samples);
    Estimate estimate = estimate_in_unit(sampled, unit, row->work);
    row->value = estimate.median;
    row->low = estimate.low;
    row->high = estimate.high;
    row->samples = (double)series->samples.count;
    row->clock_mhz = round(clock_mhz);
    if (unit == UNIT_CYCLES) {
        row->time_us = sampled.median * row->work / row->clock_mhz;
    } else if (unit != UNIT_PERCENT) {
        row->time_us = sampled.median;
    }
}

static void record_flags(LivePoint *live, size_t index, const Series *series,
                         const Conditions *conditions) {
    Measurement *measurement = live->cases[index].measurement;
    if (estimate_is_noisy(samples_estimate(&series->samples))) {
        measurement_flag(measurement, "noisy", NULL);
    }
    if (is_host_bound(live, index)) {
        measurement_flag(measurement, "host-bound", NULL);
    } else if (series->gate_timeouts * 2 > series->samples.count) {
        measurement_flag(measurement, "host-bound", "the host could not queue the work in time");
    }
    if (conditions->lost_share > CONTENDED_SHARE) {
        measurement_flag(measurement, "contended", "another process was using the GPU");
    }
    double peak_mhz = live->point.device->peak_clock_mhz;
    if (conditions->throttle_reason || conditions->clock_mhz < LOW_CLOCK_SHARE * peak_mhz) {
        char reason[128];
        snprintf(reason, sizeof reason, "%s: %.0f of %.0f MHz",
                 conditions->throttle_reason ? conditions->throttle_reason : "low clock",
                 conditions->clock_mhz, peak_mhz);
        measurement_flag(measurement, "throttled", reason);
    }
}

bool time_point(LivePoint *live) {
    size_t count = live->planned->case_count;
    Series series[MAX_VARIANTS] = {0};
    bool any_open = false;
    for (size_t i = 0; i < count; i++) {
        if (live_case_is_open(live, i) && !calibrate(live, i, &series[i])) {
            return false;
        }
        if (live_case_is_open(live, i) && !capture_if_wanted(live, i, &series[i])) {
            return false;
        }
        any_open |= live_case_is_open(live, i);
    }
    if (!any_open) {
        return true;
    }
    Probe before = gpu_probe();
    if (!sample_in_rounds(live, series)) {
        return false;
    }
    Probe after = gpu_probe();
    Conditions conditions = {
        .clock_mhz = after.clock_mhz,
        .lost_share = fmax(before.lost_share, after.lost_share),
        .throttle_reason = monitor_throttle_reason(),
    };
    // The link slows down when idle, so it is read while the GPU is still busy.
    Row link = row_blank();
    monitor_describe_link(&link);
    for (size_t i = 0; i < count; i++) {
        if (live_case_is_open(live, i)) {
            record_figures(live, i, &series[i], conditions.clock_mhz);
            record_flags(live, i, &series[i], &conditions);
            live->cases[i].row->pcie_generation = link.pcie_generation;
            live->cases[i].row->pcie_width = link.pcie_width;
            live->cases[i].measurement->stage = STAGE_TIMED;
        }
    }
    return true;
}
