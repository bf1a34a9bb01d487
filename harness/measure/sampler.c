#include "harness/measure/sampler.h"

#include "harness/measure/gpu.h"
#include "harness/support/clock.h"

#include <math.h>

static void queue_launches(MbCase *c, int launches) {
    for (int i = 0; i < launches; i++) {
        case_launch(c);
    }
}

static Timing time_launches(const Sampler *sampler, MbCase *c) {
    gpu_start_timer(!case_variant(c)->host_bound && !c->point->experiment->read_value);
    if (sampler->graph) {
        gpu_launch_graph(sampler->graph);
    } else {
        queue_launches(c, sampler->launches);
    }
    Timing timing = gpu_stop_timer();
    c->launch_us = timing.microseconds / sampler->launches;
    return timing;
}

static void capture_graph(Sampler *sampler, MbCase *c) {
    gpu_begin_graph();
    queue_launches(c, sampler->launches);
    sampler->graph = gpu_end_graph();
    if (sampler->graph) {
        mb_hold(c, sampler->graph, gpu_release_graph);
    }
}

// The launch that warms the caches also shows how many launches a sample needs. A short one is
// timed again, as cold caches may have been most of its time.
static Timing calibrate(Sampler *sampler, ActivePoint *point, MbCase *c) {
    const Sampler one = {.launches = 1};
    active_case_restore_state(point, c);
    Timing timing = time_launches(&one, c);
    if (timing.microseconds < sampler->sample_us) {
        timing = time_launches(&one, c);
    }
    case_restore(c);
    sampler->launches = launches_per_sample(c->launch_us, sampler->sample_us);
    if (c->point->experiment->is_timed_as_graph && !c->placements && sampler->launches > 1 &&
        !case_variant(c)->host_bound) {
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
    bool can_repeat = experiment->caches == MB_CACHES_WARM && !experiment->read_value;
    follows_own &= !experiment->prepare || experiment->does_prepare_last;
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
