#include "harness/core/match.h"

// An absolute tolerance is at most this share of the mean size of the results.
static const double LARGEST_ABSOLUTE_SHARE = 0.125;
static const Contents zeros = {.filling = ZEROS};

size_t element_count(const Reference *reference) {
    return reference->bytes / element_bytes(reference->tolerance.element);
}

// Three units in the last place: right kernels that round between their steps differ by two.
double relative_tolerance(MbTolerance tolerance) {
    double usual = tolerance.element == MB_HALF       ? 0x3p-10
                   : tolerance.element == MB_BFLOAT16 ? 0x3p-7
                                                      : 0;
    return tolerance.relative || tolerance.absolute > 0 ? tolerance.relative : usual;
}

Survey survey_against(const Reference *reference) {
    return (Survey){reference->tolerance, element_count(reference), .expected = {reference->memory},
                    .start = reference->is_in_place ? reference->start : zeros};
}

Survey survey_of_sample(size_t bytes) {
    size_t words = bytes / sizeof(float), stride = words / 4096 + 1;
    return (Survey){{MB_FLOAT}, words / stride, stride};
}

double element_at(MbMeter *meter, const void *memory, MbElement element, size_t index) {
    size_t bytes = element_bytes(element);
    uint64_t bits = 0;
    meter_copy(meter, &bits, (const char *)memory + index * bytes, bytes);
    return value_of_bits(bits, element);
}

static Tally differences_from(MbMeter *meter, const Reference *reference, Contents other) {
    Survey survey = {{reference->tolerance.element},
                     element_count(reference),
                     .actual = {reference->memory},
                     other};
    return meter_survey(meter, &survey);
}

// The elements that would not match, for a kernel that only leaves `idle`.
static size_t count_caught(MbMeter *meter, const Reference *reference, Contents idle) {
    Survey survey = survey_against(reference);
    survey.actual = idle;
    return meter_survey(meter, &survey).different.count;
}

// An absolute tolerance is for results that cancel to nearly zero, and must not cover all results.
static void fit_tolerance(MbMeter *meter, Reference *reference, size_t nonzero, bool may_be_zero) {
    MbTolerance *tolerance = &reference->tolerance;
    Tally changes = differences_from(meter, reference, survey_against(reference).start);
    double mean = changes.distance / fmax((double)changes.different.count, 1);
    double least = value_of_bits(1, tolerance->element), relative = relative_tolerance(*tolerance);
    if (tolerance->absolute < 0 || relative != tolerance->relative) {
        *tolerance = (MbTolerance){tolerance->element, relative, fmax(relative * mean, least)};
    } else if (may_be_zero) {
        return;
    }
    least = fmin(least, tolerance->absolute);
    tolerance->absolute = fmin(tolerance->absolute, LARGEST_ABSOLUTE_SHARE * mean);
    // A few huge results, such as masked scores, make the mean far larger than the others.
    for (int i = 0; i < 64 && tolerance->absolute > least &&
                    4 * count_caught(meter, reference, zeros) < 3 * nonzero;
         i++) {
        tolerance->absolute /= 8;
    }
    tolerance->absolute = fmax(tolerance->absolute, least);
}

MbDoubt reference_settle(MbMeter *meter, Reference *reference, bool may_be_zero) {
    size_t count = element_count(reference);
    Tally tally = differences_from(meter, reference, zeros);
    fit_tolerance(meter, reference, tally.different.count, may_be_zero);
    // Bytes may be floats too, but those that look like poison are integers of -1.
    Survey words = survey_of_sample(reference->bytes);
    words.actual.memory = reference->memory;
    if (4 * tally.finite < count || (words.count && tally.poisoned.count < count &&
                                     meter_survey(meter, &words).blank == words.count)) {
        return MB_NOT_FINITE;
    }
    if (!may_be_zero && count_caught(meter, reference, zeros) <= count - tally.finite) {
        return MB_ALL_ZERO;
    }
    bool is_barely_changed =
        reference->is_in_place &&
        2 * count_caught(meter, reference, reference->start) <=
            differences_from(meter, reference, reference->start).different.count;
    return is_barely_changed ? MB_BARELY_CHANGED : MB_NO_DOUBT;
}

MbStatus mb_match(MbMeter *meter, const MbResults *results, MbMatch *out) {
    MbElement element = results->tolerance.element;
    if (!meter->gpu.sm_count) {
        return MB_NO_GPU;
    }
    if (element < MB_EXACT || element > MB_DOUBLE || !results->actual || !results->expected ||
        results->bytes % element_bytes(element) || !(results->tolerance.relative >= 0)) {
        problem_set(&meter->problem, "results need memory, whole elements and a tolerance");
        return MB_BAD_ARGUMENT;
    }
    meter_enter(meter);
    Reference reference = {(void *)results->expected, results->bytes, results->tolerance};
    if (element == MB_EXACT) {
        reference.tolerance = (MbTolerance){MB_EXACT};
    }
    MbDoubt doubt = reference_settle(meter, &reference, results->may_be_zero);
    Survey survey = survey_against(&reference);
    survey.actual.memory = results->actual;
    Tally tally = meter_survey(meter, &survey);
    Found different = tally.different;
    *out = (MbMatch){different.count, different.first, .largest_error = tally.largest_error, doubt};
    if (different.count) {
        out->actual = element_at(meter, results->actual, element, different.first);
        out->expected = element_at(meter, results->expected, element, different.first);
    }
    return meter_wait(meter);
}
