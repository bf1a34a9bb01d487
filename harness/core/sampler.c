#include "harness/core/sampler.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3, LONG_SAMPLES = 4, USUAL_SAMPLES = 6, MOST_LAUNCHES = 128 };
// Enough for a quick run, and for a host whose speed differs far more from one run to the next.
enum { ROUGH_SAMPLES = 12 };
static const double LONG_SAMPLE_US = 1000;
static const double POINT_SECONDS = 0.1;
// Half the width of the interval, as a share of the median.
static const double TIGHT = 0.005;
static const double NOISY = 0.02;

int launches_per_sample(double launch_us, double sample_us) {
    return (int)fmax(1, fmin(MOST_LAUNCHES, ceil(sample_us / launch_us)));
}

Estimate samples_estimate(const Samples *samples) {
    Samples sorted = *samples;
    Estimate estimate = estimate_median(sorted.values, sorted.count);
    for (size_t i = 0; samples->placements && i < samples->count; i++) {
        estimate.low = fmin(estimate.low, samples->values[i]);
        estimate.high = fmax(estimate.high, samples->values[i]);
    }
    return estimate;
}

static bool is_wider_than(Estimate estimate, double share) {
    return (estimate.high - estimate.low) / 2 > share * estimate.median;
}

bool samples_agree(const Samples *samples, double share) {
    return !is_wider_than(samples_estimate(samples), share);
}

// A slow case may have had a whole point's time to itself.
static bool are_exhausted(const Samples *samples) {
    if (samples->placements) {
        return samples->count >= samples->placements;
    }
    bool is_rough = samples->are_host_bound || samples->are_quick;
    return samples->count >= (is_rough ? ROUGH_SAMPLES : MAX_SAMPLES) ||
           (samples->count >= FEWEST_SAMPLES && samples->seconds_spent > POINT_SECONDS);
}

bool samples_want_more(const Samples *samples, double point_seconds) {
    if (are_exhausted(samples)) {
        return false;
    }
    if (samples->are_quick && !samples->placements && samples->count >= FEWEST_SAMPLES) {
        return samples->count < USUAL_SAMPLES
                   ? !samples_agree(samples, TIGHT)
                   : point_seconds < POINT_SECONDS && !samples_agree(samples, NOISY);
    }
    if (samples->placements || samples->count < LONG_SAMPLES) {
        return true;
    }
    if (samples->count < USUAL_SAMPLES) {
        return samples->timed_us < LONG_SAMPLE_US * (double)samples->count ||
               !samples_agree(samples, TIGHT / 2);
    }
    return point_seconds < POINT_SECONDS && !samples_agree(samples, TIGHT);
}

bool estimate_is_noisy(Estimate estimate) {
    return is_wider_than(estimate, NOISY);
}

Estimate estimate_in_unit(Estimate sampled, MbQuantity quantity, double work) {
    switch (quantity) {
    case MB_BANDWIDTH:
    case MB_RATE: {
        double billions_per_second_at_1_us = work / 1000;
        return (Estimate){billions_per_second_at_1_us / sampled.median,
                          billions_per_second_at_1_us / sampled.high,
                          billions_per_second_at_1_us / sampled.low};
    }
    case MB_TIME:
        return (Estimate){sampled.median / work, sampled.low / work, sampled.high / work};
    default:
        return sampled;
    }
}
