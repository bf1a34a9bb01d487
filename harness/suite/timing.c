#include "harness/core/device.h"
#include "harness/suite/point.h"
#include "harness/support/clock.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

void sampler_queue(const Sampler *sampler, MbCase *c) {
    if (sampler->graph) {
        gpu_launch_graph(sampler->graph);
        return;
    }
    for (int i = 0; i < sampler->launches; i++) {
        case_launch(c);
    }
}

// Once or twice, it may be another process that came between the events.
static void require_joined(MbCase *c, Timing timing) {
    c->unjoined_timings = timing.is_unjoined ? c->unjoined_timings + 1 : 0;
    if (c->unjoined_timings == 3) {
        case_fail_as_unjoined(c);
    }
}

static Timing time_queue(const Sampler *sampler, MbCase *c) {
    gpu_start_timer(!case_variant(c)->host_bound && !c->point->experiment->read_value);
    sampler_queue(sampler, c);
    Timing timing = gpu_stop_timer();
    require_joined(c, timing);
    return timing;
}

double time_one_launch(MbCase *c) {
    return time_queue(&(Sampler){.launches = 1}, c).microseconds;
}

static Timing time_launches(const Sampler *sampler, MbCase *c) {
    Timing timing = time_queue(sampler, c);
    c->launch_us = timing.microseconds / sampler->launches;
    return timing;
}

static void capture_graph(Sampler *sampler, MbCase *c) {
    sampler->graph = gpu_capture_graph(case_launch, c, sampler->launches);
    if (sampler->graph) {
        mb_hold(c, sampler->graph, gpu_release_graph);
    }
}

// The launch that warms the caches also shows how many launches a sample needs. A short one is
// timed again, as cold caches may have been most of its time.
static Timing calibrate(Sampler *sampler, ActivePoint *point, MbCase *c) {
    const Sampler one = {.launches = 1};
    active_case_blame(point, c);
    case_prepare_sample(c);
    Timing timing = time_launches(&one, c);
    if (timing.microseconds < sampler->sample_us) {
        timing = time_launches(&one, c);
    }
    case_restore(c);
    sampler->launches = launches_per_sample(c->launch_us, sampler->sample_us);
    if (c->point->experiment->is_timed_as_graph && !c->placements && sampler->launches > 1 &&
        !case_variant(c)->host_bound && !timing.is_unjoined) {
        capture_graph(sampler, c);
    }
    return timing;
}

static bool add_sample(Sampler *sampler, ActivePoint *point, MbCase *c, Timing timing, double value,
                       double began) {
    Samples *samples = &sampler->samples;
    sampler->gate_timeouts += timing.gate_timed_out;
    samples->placements = c->placements;
    samples->are_host_bound = case_variant(c)->host_bound;
    samples->are_quick = c->point->is_quick;
    samples->values[samples->count++] = value;
    samples->timed_us += timing.microseconds;
    samples->seconds_spent += seconds_now() - began;
    bool alive = active_case_settle(point, c);
    if (alive && !(value >= 0 && isfinite(value))) {
        mb_fail(c, "its value is %g, and must be a finite number from 0 up", value);
    }
    return alive;
}

bool sampler_take(Sampler *sampler, ActivePoint *point, MbCase *c, bool follows_own) {
    const MbExperiment *experiment = c->point->experiment;
    bool can_repeat = case_repeats_launches(c);
    if (!follows_own && case_is_open(c)) {
        active_case_forget_others(c);
    }
    follows_own &=
        (!experiment->prepare || experiment->does_prepare_last) && !has_output_in_place(c);
    double began = seconds_now();
    if (can_repeat && !sampler->launches && case_is_open(c)) {
        Timing timing = calibrate(sampler, point, c);
        if (timing.microseconds >= sampler->self_warming_us) {
            return add_sample(sampler, point, c, timing, c->launch_us, began);
        }
        if (!active_case_settle(point, c)) {
            return false;
        }
        follows_own = true; // as after `prepare` and an untimed launch
    }
    if (!case_is_open(c)) {
        return true;
    }
    if (!can_repeat) {
        sampler->launches = 1;
    }
    c->placement = c->placements ? (unsigned)sampler->samples.count % c->placements : 0;
    if (can_repeat && follows_own && !experiment->restore && !c->placements) {
        active_case_blame(point, c);
    } else {
        active_case_prepare(point, c);
    }
    Timing timing = time_launches(sampler, c);
    double value = experiment->read_value ? experiment->read_value(c) : c->launch_us;
    case_restore(c);
    c->placement = 0;
    return add_sample(sampler, point, c, timing, value, began);
}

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
// shape begins on what another case left in the caches, so it gets two samples all the same.
static bool is_settled(const MbCase *c, const Samples *samples, bool is_first) {
    if (samples->count < 2) {
        return !is_first && !samples->are_host_bound &&
               (samples->are_quick || c->launch_us >= SELF_WARMING_US);
    }
    return samples->count == MOST_SAMPLES || samples_agree(samples, NEAR_TIE);
}

static bool try_shape(ActivePoint *point, MbCase *c, double least, double *cost) {
    Sampler sampler = {.sample_us = TRIAL_US, .self_warming_us = LONG_TRIAL_US};
    do {
        if (!sampler_take(&sampler, point, c, sampler.samples.count > 0)) {
            return false;
        }
        *cost = cost_of(c, &sampler);
    } while (case_is_open(c) && *cost <= least * (1 + HOPELESS) &&
             !is_settled(c, &sampler.samples, isinf(least)));
    return true;
}

bool tune_case(ActivePoint *point, MbCase *c) {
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
