#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/suite/case.h"

static bool matches_baseline(const MbCase *c) {
    return c->point->experiment->match_baseline.element;
}

void begin_checked_launch(MbCase *c, Start start) {
    active_case_blame(c->active, c);
    guards_fill(c);
    case_prepare_afresh(c, start);
}

// It is not gated: a kernel's first launch loads its module, which can wait for the GPU to idle.
static void launch_afresh(MbCase *c, Start start) {
    begin_checked_launch(c, start);
    gpu_wait(); // for a launch on a stream of its own, which sampling then finds out
    case_launch(c);
    case_restore(c);
}

// A hook that asks whether an error is too large lets NaN pass. Poison may also be padding, so the
// hook is shown an output with nothing else.
static void test_hook_if_it_passed_blanks(MbCase *c) {
    bool has_blanks = false;
    for (size_t i = 0; !c->is_hook_known && i < c->output_count; i++) {
        Survey words = survey_of_sample(c->outputs[i].buffer.bytes);
        has_blanks |= buffer_survey(c->outputs[i].buffer, words).blank > words.count / 128;
    }
    if (!has_blanks || c->point->experiment->may_write_zeros) {
        return;
    }
    Measurement *own = c->measurement, trial;
    measurement_copy(&trial, own);
    c->measurement = &trial;
    outputs_reset(c, ON_POISON);
    gpu_wait();
    c->point->experiment->verify(c);
    if (case_is_open(c)) {
        c->doubt =
            "its output has NaN or poison, and its .verify hook passes one with nothing else";
    }
    c->measurement = own;
    c->is_hook_known = true;
}

bool verify_outputs(ActivePoint *point, MbCase *c, Start start) {
    void (*hook)(MbCase *) = start == ON_POISON ? c->point->experiment->verify : NULL;
    if (!active_case_settle(point, c) || !active_case_step(point, c, guards_check) ||
        !active_case_step(point, c, hook)) {
        return false;
    }
    if (matches_baseline(c) && active_case_goes_on(point, c)) {
        (point->baseline.is_known ? baseline_match : baseline_learn)(&point->baseline, c, start);
        if (!active_case_settle(point, c)) {
            return false;
        }
    }
    return active_case_step(point, c,
                            hook && !has_output_in_place(c) ? test_hook_if_it_passed_blanks : NULL);
}

bool verify_launch(ActivePoint *point, MbCase *c, Start start) {
    if (!active_case_goes_on(point, c)) {
        return true;
    }
    launch_afresh(c, start);
    return verify_outputs(point, c, start);
}

// A `prepare` may clear the sums that a launch adds to. But one that leaves the very result, as by
// a launch of its own, would let an idle launch pass.
static void examine_prepare(MbCase *c) {
    if (!c->point->experiment->prepare || !c->output_count) {
        return;
    }
    outputs_reset(c, ON_POISON);
    uint64_t reset = outputs_fingerprint(c);
    case_prepare(c);
    uint64_t prepared = outputs_fingerprint(c);
    if (prepared != reset) {
        case_launch(c);
        c->prepare_leaves = LEAVES_START;
    }
    if (prepared != reset && outputs_fingerprint(c) == prepared) {
        case_restore(c);
        case_prepare(c);
        outputs_reset(c, ON_POISON);
        case_launch(c);
        c->point->prepare_leaves_result |= outputs_fingerprint(c) == prepared;
        if (c->point->prepare_leaves_result) {
            c->prepare_leaves = LEAVES_RESULT;
        } else if (!c->point->experiment->may_write_zeros) {
            c->doubt = "a launch leaves its output as `prepare` did: if that is meant, set "
                       ".may_write_zeros";
        }
    }
    case_restore(c);
}

static bool is_zero(Buffer buffer) {
    return !buffer_survey(buffer, survey_of_sample(buffer.bytes)).different.count &&
           !buffer_survey(buffer, (Survey){{MB_EXACT}}).different.count;
}

// What the set-up or a `prepare` has written is no scratch.
static void find_scratch(MbCase *c) {
    PointData *point = c->point;
    size_t kept = 0;
    case_prepare(c);
    gpu_wait();
    for (size_t i = 0; i < point->scratch_count; i++) {
        Buffer buffer = point->scratch[i];
        if (!buffer.on_host && !holds_output(c, buffer) && is_zero(buffer)) {
            point->scratch[kept++] = buffer;
        }
    }
    point->scratch_count = kept;
    case_restore(c);
}

// A kernel that fills only a part of its scratch would pass on what the one before it left there.
static void clear_scratch(MbCase *c) {
    for (size_t i = 0; i < c->point->scratch_count; i++) {
        buffer_fill(c->point->scratch[i], MB_EXACT, (Contents){.filling = ZEROS});
    }
}

bool verify_new_shape(ActivePoint *point, MbCase *c) {
    clear_scratch(c);
    return verify_launch(point, c, ON_POISON);
}

// A variant may have an output of its own in place of one of the point's, and then leaves that
// alone.
static void drop_replaced_outputs(MbCase *c) {
    const Contents numbers = {.filling = NUMBERS};
    size_t count = c->output_count;
    if (!count || !c->outputs[0].is_inherited || c->outputs[count - 1].is_inherited) {
        return;
    }
    outputs_reset(c, ON_POISON);
    for (size_t i = 0; c->outputs[i].is_inherited; i++) {
        buffer_fill(c->outputs[i].buffer, MB_EXACT, numbers);
    }
    case_prepare(c);
    case_launch(c);
    case_restore(c);
    gpu_wait();
    c->output_count = 0;
    for (size_t i = 0; i < count; i++) {
        Output output = c->outputs[i];
        if (!output.is_inherited ||
            buffer_survey(output.buffer, (Survey){{MB_EXACT}, .expected = numbers})
                .different.count) {
            c->outputs[c->output_count++] = output;
        }
    }
}

static bool pair_with_baseline(ActivePoint *point, MbCase *c) {
    if (!active_case_step(point, c, c->variant == 0 ? baseline_make_references : NULL) ||
        !active_case_step(point, c, drop_replaced_outputs)) {
        return false;
    }
    if (active_case_goes_on(point, c)) {
        baseline_pair(&point->baseline, c);
    }
    return true;
}

bool verify_first_launch(ActivePoint *point, MbCase *c) {
    if (!active_case_goes_on(point, c)) {
        return true;
    }
    if (!c->output_count) { // then what launches write elsewhere may be what a hook checks
        c->point->scratch_count = 0;
    }
    bool is_baseline = matches_baseline(c) && c->variant == 0;
    bool alive = active_case_step(point, c, c->point->scratch_count ? find_scratch : NULL) &&
                 (!matches_baseline(c) || pair_with_baseline(point, c)) &&
                 active_case_step(point, c, examine_prepare) && verify_new_shape(point, c) &&
                 (!is_baseline || verify_launch(point, c, ON_NUMBERS));
    if (alive) {
        clear_scratch(c);
    }
    return alive;
}

void flag_if_unverified(const ActivePoint *point, MbCase *c) {
    const Baseline *baseline = &point->baseline;
    const char *doubt = c->doubt;
    if (!doubt && !c->point->experiment->verify) {
        doubt = *baseline->doubt.text ? baseline->doubt.text
                : baseline->has_rival
                    ? NULL
                    : "no other variant was compared with it, and it has no .verify hook";
    }
    if (doubt) {
        measurement_flag(c->measurement, "unverified", doubt);
    }
}
