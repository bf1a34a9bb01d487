#include "harness/measure/timing.h"

#include "harness/measure/audit.h"
#include "harness/measure/gpu.h"
#include "harness/measure/monitor.h"
#include "harness/measure/sampler.h"
#include "harness/measure/tuning.h"
#include "harness/measure/verification.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES_PER_TURN = 3 };
static const double SAMPLE_US = 400; // so that the events' own cost is small

// A few steps of the clock come and go on any card that boosts.
static const double STEADY_CLOCK_RATIO = 1.05;

typedef struct {
    double first_clock_mhz, clock_mhz;
    double lost_share;
    const char *throttle_reason;
    Row link; // has the PCIe columns
} Conditions;

// A card whose clock is locked never gets there, so this gives up after about two seconds.
Probe wake_up(const MbDevice *device) {
    Probe probe = gpu_probe();
    for (int i = 0; i < 500 && probe.clock_mhz < 0.98 * device->peak_clock_mhz; i++) {
        probe = gpu_probe();
    }
    return probe;
}

// The cases take turns, so that drift hits them all alike. The samples of a turn share one launch
// that warms the caches.
static bool sample_in_rounds(ActivePoint *point, Sampler *samplers) {
    double began = seconds_now();
    for (bool has_sampled = true; has_sampled;) {
        has_sampled = false;
        FOR_EACH_CASE(c, point) {
            Sampler *sampler = &samplers[c - point->cases];
            for (int i = 0; i < SAMPLES_PER_TURN && case_is_open(c) &&
                            samples_want_more(&sampler->samples, seconds_now() - began);
                 i++) {
                if (!sampler_take(sampler, point, c, i > 0)) {
                    return false;
                }
                has_sampled = true;
            }
        }
    }
    return true;
}

static void record_figures(MbCase *c, const Sampler *sampler, const Conditions *conditions) {
    Row *row = &c->measurement->row;
    MbQuantity quantity = c->point->experiment->quantity;
    Estimate sampled = samples_estimate(&sampler->samples);
    Estimate estimate = estimate_in_unit(sampled, quantity, c->work);
    row->work = c->work;
    row->value = estimate.median;
    row->low = estimate.low;
    row->high = estimate.high;
    row->samples = (double)sampler->samples.count;
    row->clock_mhz = round(conditions->clock_mhz);
    row->throttle = text_or(conditions->throttle_reason, "");
    row->pcie_generation = conditions->link.pcie_generation;
    row->pcie_width = conditions->link.pcie_width;
    if (quantity == MB_LATENCY) {
        row->time_us = sampled.median * row->work / row->clock_mhz;
    } else if (!c->point->experiment->read_value) {
        row->time_us = sampled.median;
    }
}

static void record_flags(MbCase *c, const Sampler *sampler, const Conditions *conditions) {
    Measurement *measurement = c->measurement;
    if (estimate_is_noisy(samples_estimate(&sampler->samples))) {
        measurement_flag(measurement, c->placements ? "placement" : "noisy", NULL);
    }
    if (case_variant(c)->host_bound) {
        measurement_flag(measurement, "host-bound", NULL);
    } else if (sampler->gate_timeouts * 2 > sampler->samples.count) {
        measurement_flag(measurement, "host-bound", "the host could not queue the work in time");
    }
    if (c->point->is_timed_singly) {
        measurement_flag(measurement, "single",
                         "a repeated launch of one variant does other work "
                         "than the first, so each was timed on its own");
    }
    if (conditions->lost_share > CONTENDED_SHARE) {
        measurement_flag(measurement, "contended", "another process was using the GPU");
    }
    double peak_mhz = c->point->device->peak_clock_mhz;
    if (conditions->throttle_reason || conditions->clock_mhz < LOW_CLOCK_SHARE * peak_mhz) {
        Phrase reason =
            phrase("%s: %.0f of %.0f MHz", text_or(conditions->throttle_reason, "low clock"),
                   conditions->clock_mhz, peak_mhz);
        measurement_flag(measurement, "throttled", reason.text);
    } else if (fabs(log(conditions->clock_mhz / conditions->first_clock_mhz)) >
               log(STEADY_CLOCK_RATIO)) {
        Phrase reason = phrase("the clock went from %.0f to %.0f MHz", conditions->first_clock_mhz,
                               conditions->clock_mhz);
        measurement_flag(measurement, "throttled", reason.text);
    }
}

// The one that most needs the counters to explain it.
static unsigned worst_placement(const MbCase *c, const Samples *samples) {
    double sign = c->point->experiment->better == MB_HIGHER ? -1 : 1;
    unsigned worst = 0;
    for (unsigned i = 1; i < c->placements; i++) {
        worst = sign * samples->values[i] > sign * samples->values[worst] ? i : worst;
    }
    return worst;
}

// Samples that took less than another process's time slice, all together, cannot have lost one.
// A quick run takes half as many, and is probed at the same points for the sake of the clock.
static bool needs_probe(const ActivePoint *point, const Sampler *samplers, Probe last) {
    const double time_slice_us = 2000;
    double timed_us = 0;
    for (size_t i = 0; i < point->case_count; i++) {
        timed_us += samplers[i].samples.timed_us;
    }
    return timed_us * (point->data.is_quick ? 2 : 1) >= time_slice_us ||
           last.lost_share > CONTENDED_SHARE;
}

static bool time_cases(ActivePoint *point, Sampler *samplers, Probe *last) {
    bool any_open = false;
    gpu_await_wipe(); // or else the first case would spend its time on that
    FOR_EACH_CASE(c, point) {
        samplers[c - point->cases] =
            (Sampler){.sample_us = SAMPLE_US, .self_warming_us = SELF_WARMING_US};
        c->placement = 0;
        if (!tune_case(point, c)) {
            return false;
        }
        any_open |= case_is_open(c);
    }
    if (!any_open) {
        return true;
    }
    Probe before = last->clock_mhz > 0 ? *last : gpu_probe();
    if (!sample_in_rounds(point, samplers)) {
        return false;
    }
    Probe after = *last = needs_probe(point, samplers, before) ? gpu_probe() : before;
    Conditions conditions = {
        .first_clock_mhz = before.clock_mhz,
        .clock_mhz = after.clock_mhz,
        .lost_share = fmax(before.lost_share, after.lost_share),
        .throttle_reason = monitor_throttle_reason(),
        .link = row_blank(),
    };
    // The link slows down when idle, so it is read while the GPU is still busy.
    monitor_describe_link(&conditions.link);
    bool was_timed_singly = point->data.is_timed_singly;
    FOR_EACH_CASE(c, point) {
        const Sampler *sampler = &samplers[c - point->cases];
        if (case_is_open(c)) {
            record_figures(c, sampler, &conditions);
            c->placement = worst_placement(c, &sampler->samples);
            if (!audit_samples(point, c, sampler)) {
                return false;
            }
        }
    }
    FOR_EACH_CASE(c, point) {
        if (case_is_open(c) && point->data.is_timed_singly == was_timed_singly) {
            record_flags(c, &samplers[c - point->cases], &conditions);
            flag_if_unverified(point, c);
            c->measurement->stage = STAGE_TIMED;
        }
    }
    return true;
}

// If one variant must be timed singly, all are, so that their figures can be compared.
bool time_point(ActivePoint *point, Probe *last) {
    Sampler *samplers = allocate_zeroed(point->case_count, sizeof *samplers);
    bool alive = time_cases(point, samplers, last) &&
                 (!point->data.is_timed_singly || time_cases(point, samplers, last));
    free(samplers);
    return alive;
}
