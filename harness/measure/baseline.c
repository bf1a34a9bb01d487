#include "harness/measure/baseline.h"

#include "harness/measure/gpu.h"
#include "harness/support/memory.h"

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

// --- Pairing ---

// What the set-up left in an output may be the input of a kernel that works in place.
static bool holds_input(const Output *output) {
    MbElement element = output->tolerance.element;
    Tally tally = buffer_survey(output->buffer, (Survey){{element}});
    return tally.different.count && tally.finite && !is_blank(output->buffer);
}

static Reference make_reference(MbCase *c, const Output *output) {
    Buffer buffer = output->buffer;
    Reference reference = {mb_allocate(c, buffer.bytes), buffer.bytes, output->tolerance,
                           .start.filling = NUMBERS};
    void *input = holds_input(output) ? mb_allocate(c, buffer.bytes) : NULL;
    if (input) {
        gpu_copy(input, buffer.memory, buffer.bytes);
        reference.start.memory = input;
    }
    return reference;
}

static bool has_whole_elements(const Output *output) {
    MbElement element = output->tolerance.element;
    return element >= MB_EXACT && element <= MB_DOUBLE && output->buffer.bytes &&
           output->buffer.bytes % element_bytes(element) == 0;
}

static void make_references(Baseline *baseline, MbCase *c) {
    baseline->count = c->output_count;
    baseline->references = allocate_zeroed(c->output_count, sizeof(Reference));
    for (size_t i = 0; i < c->output_count; i++) {
        baseline->inherited_count += c->outputs[i].is_inherited;
        baseline->references[i] = make_reference(c, &c->outputs[i]);
    }
}

// A variant may have an output of its own in place of the point's. So the last ones are paired, and
// only the point's may be left over.
static void pair_from_last(Baseline *baseline, MbCase *c) {
    size_t pairs = c->output_count < baseline->count ? c->output_count : baseline->count;
    size_t unpaired = c->output_count - pairs, unused = baseline->count - pairs;
    if (unused > baseline->inherited_count ||
        (unpaired && !c->outputs[unpaired - 1].is_inherited)) {
        mb_fail(c, "it has %zu outputs, and the baseline %zu", c->output_count, baseline->count);
    }
    for (size_t i = 0; i < pairs; i++) {
        Output *output = &c->outputs[unpaired + i];
        output->reference = &baseline->references[unused + i];
        if (output->buffer.bytes != output->reference->bytes) {
            mb_fail(c, "its %s has %zu bytes, and the baseline's %zu", name_output(c, output).text,
                    output->buffer.bytes, output->reference->bytes);
        }
    }
}

void baseline_pair(Baseline *baseline, MbCase *c) {
    bool are_whole = c->output_count > 0;
    for (size_t i = 0; i < c->output_count; i++) {
        are_whole &= has_whole_elements(&c->outputs[i]);
    }
    if (!are_whole) {
        mb_fail(c, ".match_baseline needs outputs of whole elements: see mb_allocate_output");
    } else if (c->variant != 0 && !baseline->is_known) {
        mb_skip(c, "the baseline gave no output to verify it against");
    } else {
        if (c->variant == 0) {
            make_references(baseline, c);
        }
        pair_from_last(baseline, c);
    }
}

// --- Learning what a match would prove ---

static void fail_as_unwritten(MbCase *c, const Output *output, Found unwritten) {
    mb_fail(c, "wrong answer: %zu of %zu %s were not written, first at %zu of its %s",
            unwritten.count, element_count(output->reference),
            elements_name(output->reference->tolerance), unwritten.first,
            name_output(c, output).text);
}

// The elements of the result that a kernel which only leaves `idle` would get wrong.
static Tally differences_from(const Reference *reference, Contents idle, MbTolerance tolerance) {
    return survey_reference(reference, (Survey){tolerance, .expected = idle});
}

// The same, as the comparison of a variant would find them.
static size_t count_caught(const Reference *reference, Contents idle) {
    Survey survey = {reference->tolerance, element_count(reference), idle, {reference->memory}};
    return gpu_survey(&survey).different.count;
}

// An absolute tolerance is for results that cancel to nearly zero, and must not cover all results.
static void fit_tolerance(Reference *reference, Contents idle, bool may_write_zeros) {
    MbTolerance *tolerance = &reference->tolerance;
    Tally changes = differences_from(reference, idle, (MbTolerance){tolerance->element});
    double mean = changes.distance / fmax((double)changes.different.count, 1);
    if (tolerance->relative || tolerance->absolute) {
        tolerance->absolute =
            fmin(tolerance->absolute, may_write_zeros ? INFINITY : LARGEST_ABSOLUTE_SHARE * mean);
        return;
    }
    tolerance->relative = USUAL_RELATIVE[tolerance->element];
    tolerance->absolute = tolerance->relative * mean;
    // A few huge results, such as masked scores, make the mean far larger than the others.
    const double least = value_of_bits(1, tolerance->element);
    while (tolerance->absolute > least &&
           8 * count_caught(reference, (Contents){0}) <
               7 * differences_from(reference, (Contents){0}, (MbTolerance){tolerance->element})
                       .different.count) {
        tolerance->absolute /= 4;
    }
    tolerance->absolute = tolerance->relative ? fmax(tolerance->absolute, least) : 0;
}

// Why a kernel could match this result without doing the work, or NULL.
static const char *find_doubt(const Reference *reference, bool may_write_zeros) {
    MbTolerance exact = {reference->tolerance.element};
    const Contents zeros = {.filling = ZEROS};
    Tally tally = differences_from(reference, zeros, exact);
    if (4 * tally.finite < element_count(reference) ||
        is_blank((Buffer){reference->memory, reference->bytes})) {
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
static void learn_output(Baseline *baseline, MbCase *c, const Output *output,
                         Reference *reference) {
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
            gpu_copy(baseline->references[i].memory, output->buffer.memory, output->buffer.bytes);
        } else {
            learn_output(baseline, c, output, &baseline->references[i]);
        }
    }
    baseline->is_known = start == ON_NUMBERS && case_is_open(c);
}

// --- Matching ---

static void fail_as_different(MbCase *c, const Output *output, Found different) {
    const Reference *reference = output->reference;
    MbElement element = reference->tolerance.element;
    bool was_lowered = reference->tolerance.absolute < output->tolerance.absolute;
    mb_fail(c,
            "wrong answer: %zu of %zu %s differ from the baseline's %s; the first, at %zu, is "
            "%.9g and not %.9g%s%s",
            different.count, element_count(reference), elements_name(reference->tolerance),
            name_output(c, output).text, different.first,
            element_at(output->buffer.memory, element, different.first),
            element_at(reference->memory, element, different.first),
            reference->is_in_place ? ". The baseline reads this output too" : "",
            was_lowered ? phrase(". For results so small, the absolute tolerance is %.2g",
                                 reference->tolerance.absolute)
                              .text
                        : "");
}

static void match_output(MbCase *c, const Output *output) {
    const Reference *reference = output->reference;
    Tally tally = buffer_survey(output->buffer,
                                (Survey){reference->tolerance, .expected = {reference->memory}});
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
