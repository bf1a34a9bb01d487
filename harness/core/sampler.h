// How many launches make a sample, and how many samples make a figure. No GPU is involved.
#pragma once

#include "harness/support/statistics.h"
#include <membench/experiment.h>

enum { MAX_SAMPLES = 64 };

typedef struct {
    double values[MAX_SAMPLES];
    size_t count;
    double seconds_spent;
    double timed_us;   // of all of them
    size_t placements; // if not 0, there is one sample of each, and their range is the interval
    bool are_host_bound, are_quick;
} Samples;

// Enough to fill the sample, and few enough to queue behind the gate.
int launches_per_sample(double launch_us, double sample_us);

// True until the median's interval is tight, or the point's time is spent. A quick run makes do
// with three samples that agree closely, or six that are not noisy.
bool samples_want_more(const Samples *samples, double point_seconds);

// Whether the interval reaches no further than that share of the median, on average over its ends.
bool samples_agree(const Samples *samples, double share);

Estimate samples_estimate(const Samples *samples);
bool estimate_is_noisy(Estimate estimate);

// Turns the time of one launch into the unit. Figures that kernels report pass unchanged.
Estimate estimate_in_unit(Estimate sampled, MbQuantity quantity, double work);
