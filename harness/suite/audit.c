#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/suite/case.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <unistd.h>

enum { TRIES = 4 };

// By more than noise and the events' own cost. The host's speed varies far more than the GPU's.
static bool is_clearly_longer(const MbCase *c, double us, double other_us) {
    return case_variant(c)->host_bound ? us > 1.5 * other_us + 20 : us > 1.1 * other_us + 1;
}

static double time_cold_launch(Sampler *sampler) {
    meter_flush_l2(gpu_meter());
    return sampler_time_one(gpu_meter(), sampler).microseconds;
}

// A host output that the CPU has just filled lies in its caches, which slows the GPU's writes. So
// only outputs on the GPU are reset for a launch whose time is compared.
static bool writes_to_gpu(const MbCase *c) {
    return c->output_count && !c->last_output.on_host;
}

// A launch that is checked may be slower only for its colder caches. So both kinds are timed cold.
static bool is_quicker_when_sampled(MbCase *c, Sampler *sampler) {
    double checked_us = INFINITY, sampled_us = 0;
    for (int i = 0; i < TRIES && is_clearly_longer(c, checked_us, sampled_us); i++) {
        if (writes_to_gpu(c)) {
            case_prepare_afresh(c, ON_POISON);
        } else {
            case_prepare_sample(c);
        }
        checked_us = fmin(checked_us, time_cold_launch(sampler));
        if (case_repeats_launches(c)) {
            sampler_queue(gpu_meter(), sampler);
        } else {
            case_restore(c);
            case_prepare_sample(c);
        }
        sampled_us = fmax(sampled_us, time_cold_launch(sampler));
        case_restore(c);
    }
    return is_clearly_longer(c, checked_us, sampled_us);
}

// The launch that is checked has its outputs as after `prepare`, and all other state as a launch
// left it. False if there is no room to save those outputs.
static bool repeat_launch(MbCase *c, Sampler *sampler) {
    bool has_start = c->prepare_leaves == LEAVES_START, fits = true;
    void **starts = allocate_zeroed(c->output_count + 1, sizeof *starts);
    begin_checked_launch(c, ON_POISON);
    for (size_t i = 0; has_start && fits && i < c->output_count; i++) {
        Buffer buffer = c->outputs[i].buffer;
        fits = gpu_free_bytes() / 2 > buffer.bytes && (starts[i] = gpu_allocate(buffer.bytes));
        if (fits) {
            meter_copy(gpu_meter(), starts[i], buffer.memory, buffer.bytes);
        }
    }
    case_launch(c);
    gpu_wait();
    outputs_reset(c, ON_POISON);
    for (size_t i = 0; starts[i]; i++) {
        buffer_fill(c->outputs[i].buffer, MB_EXACT, (Contents){starts[i]});
        gpu_wait();
        gpu_release(starts[i]);
    }
    free(starts);
    // Where each launch overwrites all outputs, a whole sample must leave the result of one.
    if (!has_start && !has_output_in_place(c) && !c->point->experiment->verify) {
        sampler_queue(gpu_meter(), sampler);
    } else {
        case_launch(c);
    }
    case_restore(c);
    return fits;
}

// With a `prepare`, a wrong result only means that each launch needs one.
static bool verify_repeated_launch(ActivePoint *point, MbCase *c, Sampler *sampler) {
    Measurement *own = c->measurement, trial;
    if (c->point->experiment->prepare) {
        measurement_copy(&trial, own);
        c->measurement = &trial;
    }
    bool fits = repeat_launch(c, sampler);
    bool alive = fits ? verify_outputs(point, c, ON_POISON) : active_case_settle(point, c);
    bool is_wrong = !fits || !case_is_open(c);
    c->measurement = own;
    point->data.is_timed_singly |= is_wrong && case_is_open(c);
    return alive;
}

// The timer sees work on another stream only if it outlasts the launch's own. Shorter work shows by
// writing while the launch's stream is held back.
static void require_to_wait_for_its_stream(MbCase *c) {
    const double longest_us = 500;
    if (case_variant(c)->host_bound || !c->output_count || c->launch_us > longest_us) {
        return;
    }
    case_prepare_afresh(c, ON_POISON);
    uint64_t before = outputs_fingerprint(c);
    meter_close_gate(gpu_meter());
    outputs_queue_fingerprint(c);
    case_launch(c);
    usleep(100);
    uint64_t on_host = outputs_host_fingerprint(c);
    bool was_held = meter_open_gate(gpu_meter());
    if (on_host + meter_take_fingerprint(gpu_meter()) != before && was_held) {
        case_fail_as_unjoined(c);
    }
    case_restore(c);
}

// A card may go wrong only once it is hot, and a kernel only when it is repeated.
bool audit_samples(ActivePoint *point, MbCase *c, Sampler *sampler) {
    const MbExperiment *experiment = c->point->experiment;
    if (!active_case_step(point, c,
                          experiment->read_value ? NULL : require_to_wait_for_its_stream) ||
        (experiment->match_baseline.element && !verify_launch(point, c, ON_NUMBERS))) {
        return false;
    }
    if (experiment->read_value || point->data.is_timed_singly || !case_is_open(c)) {
        return verify_launch(point, c, ON_POISON);
    }
    begin_checked_launch(c, ON_POISON);
    double checked_us = sampler_time_one(gpu_meter(), sampler).microseconds;
    case_restore(c);
    if (!verify_outputs(point, c, ON_POISON)) {
        return false;
    }
    bool finds_other_state = writes_to_gpu(c) || (experiment->prepare && case_repeats_launches(c));
    if (case_is_open(c) && finds_other_state &&
        is_clearly_longer(c, checked_us, c->measurement->row.time_us)) {
        point->data.is_timed_singly = is_quicker_when_sampled(c, sampler);
    }
    // Without a `prepare`, the launch above was a repeated one.
    bool may_differ = experiment->prepare || !experiment->verify;
    if (case_is_open(c) && case_repeats_launches(c) && may_differ) {
        return verify_repeated_launch(point, c, sampler);
    }
    return active_case_settle(point, c);
}
