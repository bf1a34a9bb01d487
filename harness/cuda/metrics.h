// Which hardware metrics make up each counter column. This needs CUPTI, but no GPU.
#pragma once

#include "harness/measure/counters.h"

#include <stdint.h>

// What one profiling session collects.
typedef struct {
    struct CUpti_Profiler_Host_Object *host;
    List counted; // of the columns and metrics asked for
    List missing; // the rest, which this chip lacks
    List metrics;
    uint8_t *config;
    size_t config_bytes;
} MetricSet;

// Chooses the metrics for `names` on a chip such as "GH100".
// `availability` is CUPTI's image of the counters that may be used, or NULL. Free the set either
// way.
bool metric_set_make(MetricSet *set, const char *chip, const uint8_t *availability,
                     const List *names, Problem *problem);

// One of `counted`, from a value for each of `metrics`.
double metric_set_figure(const MetricSet *set, const double *values, const char *name);

// Records what is counted in one range of collected data.
bool metric_set_evaluate(const MetricSet *set, const uint8_t *data, size_t data_bytes, size_t range,
                         const CountedLaunches *launches, Problem *problem);

void metric_set_free(MetricSet *set);
