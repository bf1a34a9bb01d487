// Reads counters with CUPTI's range profiler. Each launch is a range, and this code replays them
// for every pass, so that graphs, cooperative launches and copies can be counted like any kernel.
#include "harness/core/device.h"

#include "harness/core/cuda/driver.h"
#include "harness/core/cuda/metrics.h"
#include "harness/core/diagnostics.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 32 };

static struct {
    CUcontext context;
    const char *chip;
    uint8_t *availability;
} target;

typedef struct {
    MetricSet set;
    CUpti_RangeProfiler_Object *profiler;
    uint8_t *data;
    size_t data_bytes;
} Session;

static bool identify_target(Problem *problem) {
    int index = 0;
    cudaGetDevice(&index);
    DRIVER(cuCtxGetCurrent)(&target.context);
    CUPTI_PARAMS(Profiler_Initialize, initialize, .pPriv = NULL);
    CUPTI_PARAMS(Device_GetChipName, chip, .deviceIndex = (size_t)index);
    CUPTI_PARAMS(Profiler_GetCounterAvailability, available, .ctx = target.context);
    CUPTI_END_AT(available, pCounterAvailabilityImage);
    if (!CUPTI_CALL(ProfilerInitialize, initialize, problem) ||
        !CUPTI_CALL(DeviceGetChipName, chip, problem) ||
        !CUPTI_CALL(ProfilerGetCounterAvailability, available, problem)) {
        return false;
    }
    target.chip = chip.pChipName;
    target.availability = allocate_zeroed(available.counterAvailabilityImageSize, 1);
    available.pCounterAvailabilityImage = target.availability;
    return CUPTI_CALL(ProfilerGetCounterAvailability, available, problem);
}

static bool begin_session(Session *session, size_t range_count, Problem *problem) {
    CUPTI_PARAMS(RangeProfiler_Enable, enable, .ctx = target.context);
    if (!CUPTI_CALL(RangeProfilerEnable, enable, problem)) {
        return false;
    }
    session->profiler = enable.pRangeProfilerObject;
    CUPTI_PARAMS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = session->profiler,
                 .pMetricNames = session->set.metrics.items,
                 .numMetrics = session->set.metrics.count, .maxNumOfRanges = range_count,
                 .maxNumRangeTreeNodes = (uint32_t)range_count);
    if (!CUPTI_CALL(RangeProfilerGetCounterDataSize, size, problem)) {
        return false;
    }
    session->data_bytes = size.counterDataSize;
    session->data = allocate_zeroed(session->data_bytes, 1);
    CUPTI_PARAMS(RangeProfiler_CounterDataImage_Initialize, image,
                 .pRangeProfilerObject = session->profiler, .counterDataSize = session->data_bytes,
                 .pCounterData = session->data);
    CUPTI_PARAMS(RangeProfiler_SetConfig, config, .pRangeProfilerObject = session->profiler,
                 .configSize = session->set.config_bytes, .pConfig = session->set.config,
                 .counterDataImageSize = session->data_bytes, .pCounterDataImage = session->data,
                 .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay,
                 .maxRangesPerPass = range_count, .numNestingLevels = 1, .minNestingLevel = 1,
                 .targetNestingLevel = 1);
    return CUPTI_CALL(RangeProfilerCounterDataImageInitialize, image, problem) &&
           CUPTI_CALL(RangeProfilerSetConfig, config, problem);
}

static bool count_launch(const Session *session, const CountedLaunches *launches, size_t index,
                         Problem *problem) {
    ShortText name = format_count((double)index);
    CUPTI_PARAMS(RangeProfiler_PushRange, push, .pRangeProfilerObject = session->profiler,
                 .pRangeName = name.text);
    CUPTI_PARAMS(RangeProfiler_PopRange, pop, .pRangeProfilerObject = session->profiler);
    launches->prepare(launches->context, index);
    if (gpu_finish(problem) != GPU_FINE || !CUPTI_CALL(RangeProfilerPushRange, push, problem)) {
        return false;
    }
    launches->launch(launches->context, index);
    return gpu_finish(problem) == GPU_FINE && CUPTI_CALL(RangeProfilerPopRange, pop, problem);
}

static bool run_passes(const Session *session, const CountedLaunches *launches, Problem *problem) {
    CUPTI_PARAMS(RangeProfiler_Start, start, .pRangeProfilerObject = session->profiler);
    CUPTI_PARAMS(RangeProfiler_Stop, stop, .pRangeProfilerObject = session->profiler);
    CUPTI_PARAMS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = session->profiler);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        bool ok = CUPTI_CALL(RangeProfilerStart, start, problem);
        for (size_t i = 0; ok && i < launches->count; i++) {
            ok = count_launch(session, launches, i, problem);
            launches->restore(launches->context, i);
        }
        if (!ok || !CUPTI_CALL(RangeProfilerStop, stop, problem)) {
            return false;
        }
        if (stop.isAllPassSubmitted) {
            return CUPTI_CALL(RangeProfilerDecodeData, decode, problem);
        }
    }
    return explain_no_counters(problem, COUNTERS_BROKEN, "its passes never end");
}

static bool record_counts(const Session *session, const CountedLaunches *launches,
                          Problem *problem) {
    CUPTI_PARAMS(RangeProfiler_GetCounterDataInfo, info, .pCounterDataImage = session->data,
                 .counterDataImageSize = session->data_bytes);
    bool ok = CUPTI_CALL(RangeProfilerGetCounterDataInfo, info, problem) &&
              (info.numTotalRanges == launches->count ||
               explain_no_counters(problem, COUNTERS_BROKEN, "it dropped ranges"));
    for (size_t i = 0; ok && i < launches->count; i++) {
        ok = metric_set_evaluate(&session->set, session->data, session->data_bytes, i, launches,
                                 problem);
    }
    return ok;
}

// A column may be missing because the chip lacks the hardware, but a metric may be misspelt.
static void warn_of_missing_metrics(const MetricSet *set) {
    static List warned;
    for (size_t i = 0; i < set->missing.count; i++) {
        const char *name = set->missing.items[i];
        if (strstr(name, "__") && !list_has(&warned, name)) {
            fprintf(stderr, "bench: %s has no metric %s. `ncu --query-metrics` lists them\n",
                    target.chip, name);
            list_add_once(&warned, name);
        }
    }
}

bool counters_collect(const List *names, const CountedLaunches *launches, Problem *problem) {
    Session session = {0};
    bool ok = metric_set_make(&session.set, target.chip, target.availability, names, problem) &&
              begin_session(&session, launches->count, problem) &&
              run_passes(&session, launches, problem) && record_counts(&session, launches, problem);
    warn_of_missing_metrics(&session.set);
    if (session.profiler) {
        CUPTI_PARAMS(RangeProfiler_Disable, disable, .pRangeProfilerObject = session.profiler);
        cupti.RangeProfilerDisable(&disable);
    }
    metric_set_free(&session.set);
    free(session.data);
    return ok;
}

static void flush_l2(void *context, size_t index) {
    (void)context;
    (void)index;
    gpu_flush_l2();
}

static void discard(void *context, size_t index, const char *name, double value) {
    (void)context;
    (void)index;
    (void)name;
    (void)value;
}

// Some refusals come only once counters are really collected, so this collects some.
bool counters_open(Problem *problem) {
    List names = list_split("l2_sectors", ",");
    CountedLaunches launches = {1, NULL, flush_l2, flush_l2, discard, flush_l2};
    bool ok = cupti_load(problem) && identify_target(problem) &&
              counters_collect(&names, &launches, problem);
    list_free(&names);
    return ok;
}
