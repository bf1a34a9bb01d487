#include "harness/measure/sampler.h"

#include "harness/measure/gpu.h"
#include "harness/support/clock.h"

#include <math.h>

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
