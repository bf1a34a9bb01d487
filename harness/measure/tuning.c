#include "harness/measure/tuning.h"

#include "harness/measure/sampler.h"

#include <math.h>

enum { ROUNDS = 3 };

// A shape that is this far behind the best after one round is dropped.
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

bool tune_case(ActivePoint *point, MbCase *c) {
    size_t count = c->shapes.count;
    if (count < 2) {
        return true;
    }
    Sampler samplers[MAX_SHAPES] = {0};
    bool alive = true;
    for (size_t i = 0; alive && i < count; i++) {
        use_shape(c, i);
        alive = (i == 0 || active_case_verify(point, c)) && sampler_begin(&samplers[i], point, c);
    }
    double costs[MAX_SHAPES] = {0}, least = INFINITY;
    for (int round = 0; alive && round < ROUNDS; round++) {
        double hopeless = least * (1 + HOPELESS);
        least = INFINITY;
        for (size_t i = 0; alive && i < count; i++) {
            if (costs[i] <= hopeless) {
                use_shape(c, i);
                alive = sampler_take(&samplers[i], point, c);
                costs[i] = cost_of(c, &samplers[i]);
            }
            least = fmin(least, costs[i]);
        }
    }
    size_t chosen = 0;
    while (chosen + 1 < count && costs[chosen] > least * (1 + NEAR_TIE)) {
        chosen++;
    }
    use_shape(c, chosen);
    return alive;
}
