#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static const char *elements_name(MbTolerance tolerance) {
    return tolerance.element == MB_EXACT ? "bytes" : "elements";
}

static Phrase name_output(const MbCase *c, const Output *output) {
    return c->output_count > 1 ? phrase("output %td", output - c->outputs + 1) : phrase("output");
}

// --- Pairing ---

// What the set-up left in an output may be the input of a kernel that works in place.
static bool holds_input(const Output *output) {
    MbElement element = output->tolerance.element;
    Tally tally = buffer_survey(output->buffer, (Survey){{element}});
    Survey words = survey_of_sample(output->buffer.bytes);
    return tally.different.count && tally.finite &&
           (!words.count || buffer_survey(output->buffer, words).blank < words.count);
}

static bool require_whole_elements(MbCase *c) {
    bool are_whole = c->output_count > 0;
    for (size_t i = 0; i < c->output_count; i++) {
        MbElement element = c->outputs[i].tolerance.element;
        size_t bytes = c->outputs[i].buffer.bytes;
        are_whole &= element >= MB_EXACT && element <= MB_DOUBLE && bytes &&
                     bytes % element_bytes(element) == 0;
    }
    if (!are_whole) {
        mb_fail(c, ".match_baseline needs outputs of whole elements: see mb_allocate_output");
    }
    return are_whole;
}

void baseline_make_references(MbCase *c) {
    if (!require_whole_elements(c)) {
        return;
    }
    for (Output *output = c->outputs; output < c->outputs + c->output_count; output++) {
        Buffer buffer = output->buffer;
        void *input = holds_input(output) ? mb_allocate(c, buffer.bytes) : NULL;
        if (input) {
            meter_copy(gpu_meter(), input, buffer.memory, buffer.bytes);
        }
        output->reference = mb_hold(c, allocate_zeroed(1, sizeof(Reference)), free);
        *output->reference = (Reference){mb_allocate(c, buffer.bytes), buffer.bytes,
                                         output->tolerance, .start = {input, NUMBERS}};
    }
}

void baseline_pair(Baseline *baseline, MbCase *c) {
    if (c->variant == 0) {
        baseline->count = c->output_count;
        baseline->references = allocate_zeroed(c->output_count, sizeof(Reference *));
        for (size_t i = 0; i < c->output_count; i++) {
            baseline->references[i] = c->outputs[i].reference;
        }
    } else if (!baseline->is_known) {
        mb_skip(c, "the baseline gave no output to verify it against");
    } else if (c->output_count != baseline->count) {
        mb_fail(c, "it writes %zu outputs, and the baseline %zu", c->output_count, baseline->count);
    }
    for (size_t i = 0; case_is_open(c) && i < c->output_count; i++) {
        Output *output = &c->outputs[i];
        output->reference = baseline->references[i];
        if (output->buffer.bytes != output->reference->bytes) {
            mb_fail(c, "its %s has %zu bytes, and the baseline's %zu", name_output(c, output).text,
                    output->buffer.bytes, output->reference->bytes);
        }
    }
}

// --- Learning what a match would prove ---

static void fail_as_unwritten(MbCase *c, const Output *output, Found unwritten) {
    mb_fail(c, "wrong answer: %zu of %zu %s were not written, first at %zu of its %s%s",
            unwritten.count, element_count(output->reference),
            elements_name(output->reference->tolerance), unwritten.first,
            name_output(c, output).text,
            c->variant ? "" : ". If that is meant, clear it in `prepare`");
}

static const char *const doubts[] = {
    [MB_NOT_FINITE] = "is mostly NaN or infinite: make its inputs with mb_allocate_floats, "
                      "mb_allocate_halves or mb_allocate_bfloat16s",
    [MB_ALL_ZERO] = "is all zero, within the tolerance: if that is meant, set .may_write_zeros",
    [MB_BARELY_CHANGED] = "is updated in place by less than the tolerance",
};

// The reference has the result on poison, and the output that on numbers. Where they differ, the
// kernel has either left an element alone or read it.
static void learn_output(Baseline *baseline, MbCase *c, const Output *output) {
    Reference *reference = output->reference;
    Survey both = {reference->tolerance, .expected = {reference->memory}, reference->start};
    both.tolerance.relative = relative_tolerance(both.tolerance);
    Tally tally = buffer_survey(output->buffer, both);
    reference->is_in_place = tally.different.count > tally.untouched.count;
    if (!reference->is_in_place) {
        reference->start.memory = NULL;
        if (tally.untouched.count) {
            fail_as_unwritten(c, output, tally.untouched);
        }
    }
    meter_copy(gpu_meter(), reference->memory, output->buffer.memory, reference->bytes);
    MbDoubt doubt = reference_settle(gpu_meter(), reference, c->point->experiment->may_write_zeros);
    if (doubt) {
        baseline->doubt =
            phrase("the baseline's %s %s", name_output(c, output).text, doubts[doubt]);
    }
}

void baseline_learn(Baseline *baseline, MbCase *c, Start start) {
    for (size_t i = 0; i < c->output_count; i++) {
        const Output *output = &c->outputs[i];
        if (start == ON_POISON) {
            meter_copy(gpu_meter(), output->reference->memory, output->buffer.memory,
                       output->buffer.bytes);
        } else {
            learn_output(baseline, c, output);
        }
    }
    baseline->is_known = start == ON_NUMBERS && case_is_open(c);
}

// --- Matching ---

static Phrase explain_difference(const MbCase *c, const Output *output) {
    const Reference *reference = output->reference;
    if (c->variant == 0) {
        return phrase(". It is the baseline itself, so a variant may overwrite an input");
    }
    if (reference->tolerance.absolute < output->tolerance.absolute) {
        return phrase(". For results so small, the absolute tolerance is %.2g",
                      reference->tolerance.absolute);
    }
    return reference->is_in_place ? phrase(". The baseline reads this output too") : no_phrase;
}

static void fail_as_different(MbCase *c, const Output *output, Found different) {
    const Reference *reference = output->reference;
    MbElement element = reference->tolerance.element;
    mb_fail(c,
            "wrong answer: %zu of %zu %s differ from the baseline's %s; the first, at %zu, is "
            "%.9g and not %.9g%s",
            different.count, element_count(reference), elements_name(reference->tolerance),
            name_output(c, output).text, different.first,
            element_at(gpu_meter(), output->buffer.memory, element, different.first),
            element_at(gpu_meter(), reference->memory, element, different.first),
            explain_difference(c, output).text);
}

static void match_output(MbCase *c, const Output *output) {
    const Reference *reference = output->reference;
    Tally tally = buffer_survey(output->buffer, survey_against(reference));
    // Poison is a NaN that no GPU computes, but as an integer it may be a result.
    bool is_exact = reference->tolerance.element == MB_EXACT;
    if (tally.poisoned.count && !is_exact && !reference->is_in_place) {
        fail_as_unwritten(c, output, tally.poisoned);
    } else if (tally.different.count) {
        fail_as_different(c, output, tally.different);
    } else if (tally.largest_error > fmax(c->measurement->row.max_error, 0)) {
        measurement_set_figure(c->measurement, "max_error", tally.largest_error);
    }
}

void baseline_match(Baseline *baseline, MbCase *c, Start start) {
    baseline->has_rival |= c->variant != 0;
    for (const Output *output = c->outputs; output < c->outputs + c->output_count; output++) {
        const Reference *reference = output->reference;
        if (reference &&
            !(reference->is_in_place && output_start(c, output, start).filling == POISON)) {
            match_output(c, output);
        }
    }
}
