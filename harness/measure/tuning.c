#include "harness/measure/tuning.h"

#include "harness/measure/sampler.h"
#include "harness/measure/verification.h"

#include <math.h>

enum { MOST_SAMPLES = 4 };

// Shorter than a measured sample: the events' own cost is the same for all shapes.
static const double TRIAL_US = 150;

// Cold caches slow such a launch by far less than makes a shape hopeless.
static const double LONG_TRIAL_US = 700;

// A shape that is this far behind the best so far gets no further sample.
static const double HOPELESS = 0.1;

// The earliest shape that comes this close to the best is chosen. Shapes that tie then give one
// choice in every run, and where noise does tip the choice, the figure moves by no more than this.
static const double NEAR_TIE = 0.003;

static void use_shape(MbCase *c, size_t shape) {
    if (case_is_open(c)) {
        SET_TEXT(c->measurement, shape, "%s", c->shapes.items[shape]);
    }
}

// Lower is better.
static double cost_of(const MbCase *c, const Sampler *sampler) {
    const MbExperiment *experiment = c->point->experiment;
    double median = samples_estimate(&sampler->samples).median;
    return experiment->better == MB_HIGHER ? 1 / median : median;
}

// Two launches of several milliseconds hardly ever differ by as much as a near tie. The first
// shape begins on what another case left in the caches, so it gets two samples all the same.
static bool is_settled(const MbCase *c, const Samples *samples, bool is_first) {
    if (samples->count < 2) {
        return !is_first && !samples->are_host_bound &&
               (samples->are_quick || c->launch_us >= SELF_WARMING_US);
    }
    return samples->count == MOST_SAMPLES || samples_agree(samples, NEAR_TIE);
}

static bool try_shape(ActivePoint *point, MbCase *c, double least, double *cost) {
    Sampler sampler = {.sample_us = TRIAL_US, .self_warming_us = LONG_TRIAL_US};
    do {
        if (!sampler_take(&sampler, point, c, sampler.samples.count > 0)) {
            return false;
        }
        *cost = cost_of(c, &sampler);
    } while (case_is_open(c) && *cost <= least * (1 + HOPELESS) &&
             !is_settled(c, &sampler.samples, isinf(least)));
    return true;
}

bool tune_case(ActivePoint *point, MbCase *c) {
    size_t count = c->shapes.count;
    if (count < 2) {
        return true;
    }
    double costs[MAX_SHAPES] = {0}, least = INFINITY;
    unsigned placements = c->placements;
    c->placements = 0; // all shapes are tried at the first
    for (size_t i = 0; i < count && case_is_open(c); i++) {
        use_shape(c, i);
        if ((i > 0 && !verify_new_shape(point, c)) || !try_shape(point, c, least, &costs[i])) {
            return false;
        }
        least = fmin(least, costs[i]);
    }
    c->placements = placements;
    size_t chosen = 0;
    while (chosen + 1 < count && costs[chosen] > least * (1 + NEAR_TIE)) {
        chosen++;
    }
    use_shape(c, chosen);
    return true;
}
