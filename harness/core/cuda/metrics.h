// CUPTI, loaded at run time so that a machine without it can still time.
#pragma once

#include "harness/core/device.h"
#include "harness/support/text.h"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdint.h>

#define CUPTI_FUNCTIONS(EACH)                                                                      \
    EACH(GetResultString)                                                                          \
    EACH(DeviceGetChipName)                                                                        \
    EACH(ProfilerInitialize)                                                                       \
    EACH(ProfilerGetCounterAvailability)                                                           \
    EACH(ProfilerHostInitialize)                                                                   \
    EACH(ProfilerHostDeinitialize)                                                                 \
    EACH(ProfilerHostGetSupportedChips)                                                            \
    EACH(ProfilerHostGetBaseMetrics)                                                               \
    EACH(ProfilerHostGetSubMetrics)                                                                \
    EACH(ProfilerHostConfigAddMetrics)                                                             \
    EACH(ProfilerHostGetConfigImageSize)                                                           \
    EACH(ProfilerHostGetConfigImage)                                                               \
    EACH(ProfilerHostEvaluateToGpuValues)                                                          \
    EACH(RangeProfilerEnable)                                                                      \
    EACH(RangeProfilerDisable)                                                                     \
    EACH(RangeProfilerGetCounterDataSize)                                                          \
    EACH(RangeProfilerCounterDataImageInitialize)                                                  \
    EACH(RangeProfilerSetConfig)                                                                   \
    EACH(RangeProfilerStart)                                                                       \
    EACH(RangeProfilerStop)                                                                        \
    EACH(RangeProfilerPushRange)                                                                   \
    EACH(RangeProfilerPopRange)                                                                    \
    EACH(RangeProfilerDecodeData)                                                                  \
    EACH(RangeProfilerGetCounterDataInfo)

typedef struct {
#define CUPTI_POINTER(name) __typeof__(&cupti##name) name; // NOLINT(bugprone-macro-parentheses)
    CUPTI_FUNCTIONS(CUPTI_POINTER)
#undef CUPTI_POINTER
} Cupti;

extern Cupti cupti;

bool cupti_load(Problem *problem);

const char *cupti_result_name(CUptiResult result);

// False, with the cause and its remedy, unless `result` is success.
bool cupti_succeeded(CUptiResult result, const char *function, Problem *problem);

// Declares a call's parameters, with the size field that CUPTI uses as their version.
#define CUPTI_PARAMS(type, name, ...)                                                              \
    CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}

// Newer headers add fields behind `last`, and an older library refuses a size that includes them.
#define CUPTI_END_AT(params, last)                                                                 \
    ((params).structSize = offsetof(__typeof__(params), last) + sizeof(__typeof__((params).last)))

#define CUPTI_CALL(function, params, problem)                                                      \
    cupti_succeeded(cupti.function(&(params)), "cupti" #function, problem)

// Which hardware metrics make up each counter column. This needs CUPTI, but no GPU.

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
