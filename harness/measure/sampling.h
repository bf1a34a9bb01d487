// How many launches make a sample, and how many samples make a figure. No GPU is involved.
#pragma once

#include "harness/support/statistics.h"
#include <membench/experiment.h>

enum { MAX_SAMPLES = 64 };

typedef struct {
    double values[MAX_SAMPLES];
    size_t count;
    double seconds_spent;
    size_t placements; // if not 0, there is one sample of each, and their range is the interval
} Samples;

// Enough that the events' own cost is small, and few enough to queue behind the gate.
int launches_per_sample(double launch_us);

// True until the median's interval is tight, or the point's time is spent.
bool samples_want_more(const Samples *samples, double point_seconds);

// True once a slow case has had a whole point's time to itself. It then sits out further rounds.
bool samples_are_exhausted(const Samples *samples);

Estimate samples_estimate(const Samples *samples);
bool estimate_is_noisy(Estimate estimate);

// Turns the time of one launch into the unit. Figures that kernels report pass unchanged.
Estimate estimate_in_unit(Estimate sampled, MbQuantity quantity, double work);
