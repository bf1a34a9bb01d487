#include "harness/core/device.h"
#include "harness/suite/monitor.h"
#include "harness/suite/point.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

static void take_over(MbCase *c, const Sampler *sampler) {
    c->launch_us = sampler->subject.launch_us;
    if (sampler->graph) {
        mb_hold(c, sampler->graph, release_graph);
    }
    if (sampler_is_unjoined(sampler)) {
        case_fail_as_unjoined(c);
    }
}

// --- Tuning ---

enum { MOST_SAMPLES = 4 };

// Shorter than a measured sample: the events' own cost is the same for all shapes.
static const double TRIAL_US = 150;

// Cold caches slow such a launch by far less than makes a shape hopeless.
static const double LONG_TRIAL_US = 700;

// A shape that is this far behind the best so far gets no further sample.
static const double HOPELESS = 0.1;

// The earliest shape that comes this close to the best is chosen. Shapes that tie then give one
// choice in every run, and where noise does tip the choice, the figure moves by no more than this.
static const double NEAR_TIE = 0.003;

static void use_shape(MbCase *c, size_t shape) {
    if (case_is_open(c)) {
        SET_TEXT(c->measurement, shape, "%s", c->shapes.items[shape]);
    }
}

// Lower is better.
static double cost_of(const MbCase *c, const Sampler *sampler) {
    const MbExperiment *experiment = c->point->experiment;
    double median = samples_estimate(&sampler->samples).median;
    return experiment->better == MB_HIGHER ? 1 / median : median;
}

// Two launches of several milliseconds hardly ever differ by as much as a near tie. The first
// shape gets two samples all the same, as the others are held against it.
static bool is_settled(const Sampler *sampler, bool is_first) {
    const Samples *samples = &sampler->samples;
    if (samples->count < 2) {
        return !is_first && !samples->are_host_bound &&
               (samples->are_quick || sampler->subject.launch_us >= SELF_WARMING_US);
    }
    return samples->count == MOST_SAMPLES || samples_agree(samples, NEAR_TIE);
}

static bool try_shape(ActivePoint *point, MbCase *c, double least, double *cost) {
    Sampler sampler = {subject_of(c), TRIAL_US, LONG_TRIAL_US, .has_ended = !case_is_open(c)};
    while (!sampler.has_ended &&
           (!sampler.samples.count ||
            (*cost <= least * (1 + HOPELESS) && !is_settled(&sampler, isinf(least))))) {
        sampler_take(gpu_meter(), &sampler, sampler.samples.count > 0);
        *cost = cost_of(c, &sampler);
    }
    take_over(c, &sampler);
    return !point->is_lost;
}

// Verifies and tries every shape, and leaves the best in use. The samples are thrown away, so that
// a shape's luck does not reach its figure.
static bool tune_case(ActivePoint *point, MbCase *c) {
    size_t count = c->shapes.count;
    if (count < 2) {
        return true;
    }
    double costs[MAX_SHAPES] = {0}, least = INFINITY;
    unsigned placements = c->placements;
    c->placements = 0; // all shapes are tried at the first
    for (size_t i = 0; i < count && case_is_open(c); i++) {
        use_shape(c, i);
        if ((i > 0 && !verify_new_shape(point, c)) || !try_shape(point, c, least, &costs[i])) {
            return false;
        }
        least = fmin(least, costs[i]);
    }
    c->placements = placements;
    size_t chosen = 0;
    while (chosen + 1 < count && costs[chosen] > least * (1 + NEAR_TIE)) {
        chosen++;
    }
    use_shape(c, chosen);
    return true;
}

// --- Timing ---

static const double POINT_SECONDS = 0.1;

// A few steps of the clock come and go on any card that boosts.
static const double STEADY_CLOCK_RATIO = 1.05;

typedef struct {
    double first_clock_mhz, clock_mhz;
    double lost_share;
    const char *throttle_reason;
    Row link; // has the PCIe columns
} Conditions;

// A card whose clock is locked never gets there, so this gives up after about two seconds.
ClockProbe wake_up(const MbDevice *device) {
    ClockProbe probe = meter_probe(gpu_meter());
    for (int i = 0; i < 500 && probe.clock_mhz < 0.98 * device->peak_clock_mhz; i++) {
        probe = meter_probe(gpu_meter());
    }
    return probe;
}

Estimate estimate_in_unit(Estimate sampled, MbQuantity quantity, double work) {
    switch (quantity) {
    case MB_BANDWIDTH:
    case MB_RATE: {
        double billions_per_second_at_1_us = work / 1000;
        return (Estimate){billions_per_second_at_1_us / sampled.median,
                          billions_per_second_at_1_us / sampled.high,
                          billions_per_second_at_1_us / sampled.low};
    }
    case MB_TIME:
        return (Estimate){sampled.median / work, sampled.low / work, sampled.high / work};
    default:
        return sampled;
    }
}

static void record_figures(MbCase *c, const Sampler *sampler, const Conditions *conditions) {
    Row *row = &c->measurement->row;
    MbQuantity quantity = c->point->experiment->quantity;
    Estimate sampled = samples_estimate(&sampler->samples);
    Estimate estimate = estimate_in_unit(sampled, quantity, c->work);
    int registers;
    size_t local_bytes;
    if (c->kernel && gpu_describe_kernel(c->kernel, &registers, &local_bytes)) {
        SET_TEXT(c->measurement, kernel, "%s", gpu_kernel_name(c->kernel).text);
        row->registers = registers;
        row->local_bytes = (double)local_bytes;
    }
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
static bool needs_probe(const ActivePoint *point, const Sampler *samplers, ClockProbe last) {
    const double time_slice_us = 2000;
    double timed_us = 0;
    for (size_t i = 0; i < point->case_count; i++) {
        timed_us += samplers[i].samples.timed_us;
    }
    return timed_us * (point->data.is_quick ? 2 : 1) >= time_slice_us ||
           last.lost_share > CONTENDED_SHARE;
}

static bool time_cases(ActivePoint *point, Sampler *samplers, ClockProbe *last) {
    bool any_open = false;
    meter_await_wipe(gpu_meter()); // or else the first case would spend its time on that
    FOR_EACH_CASE(c, point) {
        c->placement = 0;
        if (!tune_case(point, c)) {
            return false;
        }
        samplers[c - point->cases] =
            (Sampler){subject_of(c), SAMPLE_US, SELF_WARMING_US, .has_ended = !case_is_open(c)};
        any_open |= case_is_open(c);
    }
    if (!any_open) {
        return true;
    }
    ClockProbe before = last->clock_mhz > 0 ? *last : meter_probe(gpu_meter());
    sample_in_turns(gpu_meter(), samplers, point->case_count, POINT_SECONDS);
    FOR_EACH_CASE(c, point) {
        take_over(c, &samplers[c - point->cases]);
    }
    if (point->is_lost) {
        return false;
    }
    ClockProbe after = *last =
        needs_probe(point, samplers, before) ? meter_probe(gpu_meter()) : before;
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
        Sampler *sampler = &samplers[c - point->cases];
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
bool time_point(ActivePoint *point, ClockProbe *last) {
    Sampler *samplers = allocate_zeroed(point->case_count, sizeof *samplers);
    bool alive = time_cases(point, samplers, last) &&
                 (!point->data.is_timed_singly || time_cases(point, samplers, last));
    free(samplers);
    return alive;
}
