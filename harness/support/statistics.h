// Order statistics. They assume nothing about the distribution: timings have long tails.
#pragma once

#include "harness/support/text.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    double median;
    double low, high;
} Estimate;

void sort_ascending(double *numbers, size_t count); // at least one

// Sorts `samples` in place. NaN if there are none.
double median_of(double *samples, size_t count);

// The median and the narrowest pair of samples that brackets the true one with at least 95%
// confidence. Fewer than six samples cannot reach 95%, and give their extremes. Sorts in place.
Estimate estimate_median(double *samples, size_t count);

// The lowest and highest of some numbers. Begin with EMPTY_RANGE; NaN is passed over.
typedef struct {
    double low, high;
} Range;

#define EMPTY_RANGE ((Range){NAN, NAN})

void range_include(Range *range, double number);
// "1.2x to 3.4x", or one figure if both ends read alike.
Phrase format_range(Range range, Formatter format);
