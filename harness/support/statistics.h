// Order statistics. They assume nothing about the distribution: timings have long tails.
#pragma once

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
