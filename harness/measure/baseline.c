#include "harness/measure/baseline.h"

#include "harness/measure/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t element_bytes[] = {
    [MB_EXACT] = 1, [MB_HALF] = 2, [MB_BFLOAT16] = 2, [MB_FLOAT] = 4, [MB_DOUBLE] = 8};

static double decode_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double element_at(MbElement element, const void *data, size_t i) {
    switch (element) {
    case MB_HALF:
        return decode_half(((const uint16_t *)data)[i]);
    case MB_BFLOAT16:
        return (union {
                   uint32_t bits;
                   float number;
               }){(uint32_t)((const uint16_t *)data)[i] << 16}
            .number;
    case MB_FLOAT:
        return ((const float *)data)[i];
    case MB_DOUBLE:
        return ((const double *)data)[i];
    default:
        return ((const uint8_t *)data)[i];
    }
}

// Two kernels that both leave elements alone would match. Poison is a NaN that no GPU computes, but
// as an integer it may be a result, so an exact output fails only if all of it is poison.
static void require_written(MbCase *c, const uint8_t *data, MbElement element) {
    static const uint64_t poison = UINT64_MAX;
    size_t size = element_bytes[element], count = c->output_bytes / size, unwritten = 0, first = 0;
    for (size_t i = 0; i < count; i++) {
        if (data[i * size] == UINT8_MAX && memcmp(data + i * size, &poison, size) == 0) {
            first = unwritten++ ? first : i;
        }
    }
    if (element == MB_EXACT ? unwritten == count : unwritten > 0) {
        mb_fail(c, "wrong answer: %zu of %zu elements were not written, first at %zu", unwritten,
                count, first);
    }
}

static void compare(MbCase *c, const void *data, const void *expected, MbTolerance tolerance) {
    size_t count = c->output_bytes / element_bytes[tolerance.element], wrong = 0, first = 0;
    double largest = 0;
    bool is_same = memcmp(data, expected, c->output_bytes) == 0;
    for (size_t i = 0; !is_same && i < count; i++) {
        double a = element_at(tolerance.element, data, i);
        double b = element_at(tolerance.element, expected, i);
        bool is_close =
            isfinite(b) && fabs(a - b) <= tolerance.absolute + tolerance.relative * fabs(b);
        if (is_close) {
            largest = fmax(largest, fabs(a - b));
        } else if (a != b && !(isnan(a) && isnan(b))) {
            first = wrong++ ? first : i;
        }
    }
    if (wrong) {
        mb_fail(c,
                "wrong answer: %zu of %zu %s differ from the baseline's; the first, at %zu, is "
                "%.9g and not %.9g",
                wrong, count, tolerance.element == MB_EXACT ? "bytes" : "elements", first,
                element_at(tolerance.element, data, first),
                element_at(tolerance.element, expected, first));
    } else if (largest > 0 && isnan(c->measurement->row.max_error)) {
        measurement_set_figure(c->measurement, "max_error", largest);
    }
}

void match_baseline(MbCase *c, BaselineOutput *baseline) {
    MbTolerance tolerance = c->point->experiment->match_baseline;
    if (!c->output || !c->output_bytes || c->output_bytes % element_bytes[tolerance.element]) {
        mb_fail(c, ".match_baseline needs an output of whole elements: see mb_allocate_output");
        return;
    }
    if (!baseline->data && c->variant != 0) {
        mb_skip(c, "the baseline gave no output to verify it against");
        return;
    }
    if (baseline->data && baseline->bytes != c->output_bytes) {
        mb_fail(c, "its output has %zu bytes, and the baseline's %zu", c->output_bytes,
                baseline->bytes);
        return;
    }
    void *data = malloc(c->output_bytes);
    if (!data) {
        mb_skip(c, "out of host memory for a copy of its output");
        return;
    }
    gpu_download(data, c->output, c->output_bytes);
    if (baseline->data) {
        compare(c, data, baseline->data, tolerance);
    }
    require_written(c, data, tolerance.element);
    if (!baseline->data && case_is_open(c)) {
        *baseline = (BaselineOutput){data, c->output_bytes};
    } else {
        free(data);
    }
}
