#include "harness/suite/point.h"

#include "harness/core/device.h"
#include "harness/support/memory.h"

#include <stdlib.h>

// Three units in the last place: right kernels that round between their steps differ by two.
static const double USUAL_RELATIVE[MB_DOUBLE + 1] = {[MB_HALF] = 0x3p-10, [MB_BFLOAT16] = 0x3p-7};

// An absolute tolerance is at most this share of the mean size of the results.
static const double LARGEST_ABSOLUTE_SHARE = 0.125;

static const char *elements_name(MbTolerance tolerance) {
    return tolerance.element == MB_EXACT ? "bytes" : "elements";
}

static size_t element_count(const Reference *reference) {
    return reference->bytes / element_bytes(reference->tolerance.element);
}

static Phrase name_output(const MbCase *c, const Output *output) {
    return c->output_count > 1 ? phrase("output %td", output - c->outputs + 1) : phrase("output");
}

static Tally survey_reference(const Reference *reference, Survey survey) {
    return buffer_survey((Buffer){reference->memory, reference->bytes}, survey);
}

static Survey survey_against(const Reference *reference) {
    return (Survey){reference->tolerance, .expected = {reference->memory},
                    .start = reference->is_in_place ? reference->start : (Contents){0}};
}

// --- Pairing ---

// What the set-up left in an output may be the input of a kernel that works in place.
static bool holds_input(const Output *output) {
    MbElement element = output->tolerance.element;
    Tally tally = buffer_survey(output->buffer, (Survey){{element}});
    return tally.different.count && tally.finite && !is_blank(output->buffer);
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
            gpu_copy(input, buffer.memory, buffer.bytes);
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

// The elements of the result that a kernel which only leaves `idle` would get wrong.
static Tally differences_from(const Reference *reference, Contents idle, MbTolerance tolerance) {
    return survey_reference(reference, (Survey){tolerance, .expected = idle});
}

// The same, as the comparison of a variant would find them.
static size_t count_caught(const Reference *reference, Contents idle) {
    Survey survey = survey_against(reference);
    survey.count = element_count(reference);
    survey.actual = idle;
    return gpu_survey(&survey).different.count;
}

// An absolute tolerance is for results that cancel to nearly zero, and must not cover all results.
static void fit_tolerance(Reference *reference, Contents idle, bool may_write_zeros) {
    MbTolerance *tolerance = &reference->tolerance;
    const MbTolerance exact = {tolerance->element};
    const Contents zeros = {.filling = ZEROS};
    Tally changes = differences_from(reference, idle, exact);
    double mean = changes.distance / fmax((double)changes.different.count, 1);
    double least = fmin(tolerance->absolute, value_of_bits(1, tolerance->element));
    if (!tolerance->relative && !tolerance->absolute && USUAL_RELATIVE[tolerance->element]) {
        tolerance->relative = USUAL_RELATIVE[tolerance->element];
        tolerance->absolute = tolerance->relative * mean;
        least = value_of_bits(1, tolerance->element);
    } else if (may_write_zeros) {
        return;
    }
    tolerance->absolute = fmin(tolerance->absolute, LARGEST_ABSOLUTE_SHARE * mean);
    // A few huge results, such as masked scores, make the mean far larger than the others.
    size_t nonzero = differences_from(reference, zeros, exact).different.count;
    for (int i = 0;
         i < 64 && tolerance->absolute > least && 4 * count_caught(reference, zeros) < 3 * nonzero;
         i++) {
        tolerance->absolute /= 8;
    }
    tolerance->absolute = fmax(tolerance->absolute, least);
}

// Why a kernel could match this result without doing the work, or NULL.
static const char *find_doubt(const Reference *reference, bool may_write_zeros) {
    MbTolerance exact = {reference->tolerance.element};
    const Contents zeros = {.filling = ZEROS};
    Tally tally = differences_from(reference, zeros, exact);
    bool are_minus_ones = tally.poisoned.count == element_count(reference);
    if (4 * tally.finite < element_count(reference) ||
        (!are_minus_ones && is_blank((Buffer){reference->memory, reference->bytes}))) {
        return "is mostly NaN or infinite: make its inputs with mb_allocate_floats, "
               "mb_allocate_halves or mb_allocate_bfloat16s";
    }
    size_t not_finite = element_count(reference) - tally.finite;
    if (!may_write_zeros && count_caught(reference, zeros) <= not_finite) {
        return "is all zero, within the tolerance: if that is meant, set .may_write_zeros";
    }
    if (reference->is_in_place) {
        size_t changed = differences_from(reference, reference->start, exact).different.count;
        if (2 * count_caught(reference, reference->start) <= changed) {
            return "is updated in place by less than the tolerance";
        }
    }
    return NULL;
}

// The reference has the result on poison, and the output that on numbers. Where they differ, the
// kernel has either left an element alone or read it.
static void learn_output(Baseline *baseline, MbCase *c, const Output *output) {
    Reference *reference = output->reference;
    bool may_write_zeros = c->point->experiment->may_write_zeros;
    Survey both = {reference->tolerance, .expected = {reference->memory}, reference->start};
    both.tolerance.relative = fmax(both.tolerance.relative, USUAL_RELATIVE[both.tolerance.element]);
    Tally tally = buffer_survey(output->buffer, both);
    reference->is_in_place = tally.different.count > tally.untouched.count;
    if (!reference->is_in_place) {
        reference->start.memory = NULL;
        if (tally.untouched.count) {
            fail_as_unwritten(c, output, tally.untouched);
        }
    }
    gpu_copy(reference->memory, output->buffer.memory, reference->bytes);
    fit_tolerance(reference, reference->is_in_place ? reference->start : (Contents){0},
                  may_write_zeros);
    const char *doubt = find_doubt(reference, may_write_zeros);
    if (doubt) {
        baseline->doubt = phrase("the baseline's %s %s", name_output(c, output).text, doubt);
    }
}

void baseline_learn(Baseline *baseline, MbCase *c, Start start) {
    for (size_t i = 0; i < c->output_count; i++) {
        const Output *output = &c->outputs[i];
        if (start == ON_POISON) {
            gpu_copy(output->reference->memory, output->buffer.memory, output->buffer.bytes);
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
            element_at(output->buffer.memory, element, different.first),
            element_at(reference->memory, element, different.first),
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
