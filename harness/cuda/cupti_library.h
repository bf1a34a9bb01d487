// CUPTI, loaded at run time so that a machine without it can still time.
#pragma once

#include "harness/support/text.h"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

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
