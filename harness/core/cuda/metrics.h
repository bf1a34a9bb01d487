// CUPTI, loaded at run time so that a machine without it can still time.
#pragma once

#include "harness/core/meter.h"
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

bool cupti_load(Cupti *cupti, Problem *problem);

// False, with the cause and its remedy, unless `result` is success.
bool cupti_succeeded(const Cupti *cupti, CUptiResult result, const char *function,
                     Problem *problem);

static inline bool has_memory(const void *allocation, Problem *problem) {
    return allocation || problem_set(problem, "out of host memory");
}

// Declares a call's parameters, with the size field that CUPTI uses as their version.
#define CUPTI_PARAMS(type, name, ...)                                                              \
    CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}

// Newer headers add fields behind `last`, and an older library refuses a size that includes them.
#define CUPTI_END_AT(params, last)                                                                 \
    ((params).structSize = offsetof(__typeof__(params), last) + sizeof(__typeof__((params).last)))

#define CUPTI_CALL(cupti, function, params, problem)                                               \
    cupti_succeeded(cupti, (cupti)->function(&(params)), "cupti" #function, problem)

// The hardware metrics that make up some counters. This needs CUPTI, but no GPU.
typedef struct {
    const Cupti *cupti;
    struct CUpti_Profiler_Host_Object *host;
    const char **metrics; // those that this chip has
    size_t count;
    uint8_t *config;
    size_t config_bytes;
} MetricSet;

// For a chip such as "GH100". `availability` is CUPTI's image of the counters that may be used, or
// NULL. The set borrows the names. Free it either way.
bool metric_set_make(MetricSet *set, const Cupti *cupti, const char *chip,
                     const uint8_t *availability, Names names, Problem *problem);

// One of the names, from a value for each of `metrics`. NaN if the chip lacks it.
double metric_set_figure(const MetricSet *set, const double *values, const char *name);

void metric_set_free(MetricSet *set);
