#include "harness/support/statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_ascending(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, ascending);
}

double median_of(double *samples, size_t count) {
    if (count == 0) {
        return NAN;
    }
    sort_ascending(samples, count);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

// The number of samples below the true median is binomial with p = 1/2, as in the sign test.
static size_t samples_outside_each_end(size_t count) {
    double n = (double)count;
    double tail = 0;
    for (size_t below = 0;; below++) {
        double k = (double)below;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (tail > 0.025) {
            return below ? below - 1 : 0;
        }
    }
}

Estimate estimate_median(double *samples, size_t count) {
    if (count == 0) {
        return (Estimate){NAN, NAN, NAN};
    }
    double median = median_of(samples, count);
    size_t outside = samples_outside_each_end(count);
    return (Estimate){median, samples[outside], samples[count - 1 - outside]};
}

void range_include(Range *range, double number) {
    range->low = fmin(range->low, number);
    range->high = fmax(range->high, number);
}

Phrase format_range(Range range, Formatter format) {
    ShortText low = format(range.low);
    ShortText high = format(range.high);
    return same_text(low.text, high.text) ? phrase("%s", low.text)
                                          : phrase("%s to %s", low.text, high.text);
}
