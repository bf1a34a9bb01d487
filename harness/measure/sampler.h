// Takes samples of one case in one launch shape.
#pragma once

#include "harness/measure/active_point.h"
#include "harness/measure/sampling.h"

// Begins with only the first two set.
typedef struct {
    double sample_us;       // how long a sample should be, where launches can be repeated
    double self_warming_us; // a launch so long is a sample even if it began on cold caches
    int launches;           // in one sample; 0 before the first
    void *graph; // of those launches, or NULL if they are queued one by one. The point owns it
    Samples samples;
    size_t gate_timeouts;
} Sampler;

void sampler_queue(const Sampler *sampler, MbCase *c); // the launches of one sample, untimed
double time_one_launch(MbCase *c);

// If the GPU's last work was this sampler's last sample, say so with `follows_own`: warm caches
// then need no untimed launch. Does nothing to a case that has ended. False if the GPU is lost.
bool sampler_take(Sampler *sampler, ActivePoint *point, MbCase *c, bool follows_own);
