#include "harness/measure/verification.h"

#include "harness/measure/gpu.h"
#include "harness/measure/guards.h"

static bool matches_baseline(const MbCase *c) {
    return c->point->experiment->match_baseline.element;
}

// It is not gated: a kernel's first launch loads its module, which can wait for the GPU to idle.
static void launch_afresh(ActivePoint *point, MbCase *c, Start start) {
    active_case_blame(point, c);
    guards_fill(c);
    case_prepare_afresh(c, start);
    gpu_wait(); // for a launch on a stream of its own, which sampling then finds out
    MbKernel kernel = case_launch(c);
    case_restore(c);
    if (kernel && case_is_open(c)) {
        gpu_describe_kernel(kernel, &c->measurement->row);
    }
}

bool verify_outputs(ActivePoint *point, MbCase *c, Start start) {
    void (*hook)(MbCase *) = start == ON_POISON ? c->point->experiment->verify : NULL;
    if (!active_case_settle(point, c) || !active_case_step(point, c, guards_check) ||
        !active_case_step(point, c, hook)) {
        return false;
    }
    if (!matches_baseline(c) || !active_case_goes_on(point, c)) {
        return true;
    }
    (point->baseline.is_known ? baseline_match : baseline_learn)(&point->baseline, c, start);
    return active_case_settle(point, c);
}

bool verify_launch(ActivePoint *point, MbCase *c, Start start) {
    if (!active_case_goes_on(point, c)) {
        return true;
    }
    launch_afresh(point, c, start);
    return verify_outputs(point, c, start);
}

static uint64_t settled_fingerprint(const MbCase *c) {
    gpu_wait();
    return outputs_fingerprint(c);
}

// A `prepare` may clear the sums that a launch adds to. But one that leaves the very result, as by
// a launch of its own, would let an idle launch pass.
static void examine_prepare(MbCase *c) {
    if (!c->point->experiment->prepare || !c->output_count) {
        return;
    }
    outputs_reset(c, ON_POISON);
    uint64_t reset = settled_fingerprint(c);
    case_prepare(c);
    uint64_t prepared = settled_fingerprint(c);
    if (prepared != reset) {
        case_launch(c);
        c->prepare_leaves = settled_fingerprint(c) == prepared ? LEAVES_RESULT : LEAVES_START;
    }
    case_restore(c);
}

// A hook that asks whether an error is too large lets NaN pass.
static void look_for_blank_output(MbCase *c) {
    c->has_blank_outputs = c->output_count > 0;
    for (size_t i = 0; c->has_blank_outputs && i < c->output_count; i++) {
        c->has_blank_outputs = is_blank(c->outputs[i].buffer);
    }
}

bool verify_first_launch(ActivePoint *point, MbCase *c) {
    if (matches_baseline(c) && active_case_goes_on(point, c)) {
        baseline_pair(&point->baseline, c);
        if (!active_case_settle(point, c)) {
            return false;
        }
    }
    bool is_baseline = matches_baseline(c) && c->variant == 0;
    return active_case_step(point, c, examine_prepare) && verify_launch(point, c, ON_POISON) &&
           active_case_step(point, c, look_for_blank_output) &&
           (!is_baseline || verify_launch(point, c, ON_NUMBERS));
}

void flag_if_unverified(const ActivePoint *point, MbCase *c) {
    const MbExperiment *experiment = c->point->experiment;
    const Baseline *baseline = &point->baseline;
    bool is_matched = baseline->has_rival && !*baseline->doubt.text;
    if (is_matched || (experiment->verify && !c->has_blank_outputs)) {
        return;
    }
    measurement_flag(c->measurement, "unverified",
                     *baseline->doubt.text ? baseline->doubt.text
                     : experiment->verify
                         ? "its .verify hook passes an output that is all poison, NaN or infinite"
                         : "no other variant was compared with it, and it has no .verify hook");
}
