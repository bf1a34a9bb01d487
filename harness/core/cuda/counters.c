// Reads counters with CUPTI's range profiler. Each launch is a range, and this code replays them
// for every pass, so that graphs, cooperative launches and copies can be counted like any kernel.

#include "harness/core/cuda/driver.h"
#include "harness/core/cuda/metrics.h"
#include "harness/core/diagnostics.h"
#include "harness/support/text.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 32 };

struct Profiler {
    Cupti cupti;
    CUcontext context;
    const char *chip;
    uint8_t *availability;
};

typedef struct {
    MbMeter *meter;
    const CountedLaunches *launches;
    MbStatus status; // of a launch that failed
    MetricSet set;
    CUpti_RangeProfiler_Object *profiler;
    uint8_t *data;
    size_t data_bytes;
} Session;

static bool identify_target(struct Profiler *target, Problem *problem) {
    const Cupti *cupti = &target->cupti;
    int index = 0;
    cudaGetDevice(&index);
    DRIVER(cuCtxGetCurrent)(&target->context);
    CUPTI_PARAMS(Profiler_Initialize, initialize, .pPriv = NULL);
    CUPTI_PARAMS(Device_GetChipName, chip, .deviceIndex = (size_t)index);
    CUPTI_PARAMS(Profiler_GetCounterAvailability, available, .ctx = target->context);
    CUPTI_END_AT(available, pCounterAvailabilityImage);
    if (!CUPTI_CALL(cupti, ProfilerInitialize, initialize, problem) ||
        !CUPTI_CALL(cupti, DeviceGetChipName, chip, problem) ||
        !CUPTI_CALL(cupti, ProfilerGetCounterAvailability, available, problem)) {
        return false;
    }
    target->chip = chip.pChipName;
    target->availability = calloc(available.counterAvailabilityImageSize, 1);
    available.pCounterAvailabilityImage = target->availability;
    return has_memory(target->availability, problem) &&
           CUPTI_CALL(cupti, ProfilerGetCounterAvailability, available, problem);
}

static bool begin_session(Session *session, const struct Profiler *target, Problem *problem) {
    const Cupti *cupti = &target->cupti;
    size_t range_count = session->launches->count;
    CUPTI_PARAMS(RangeProfiler_Enable, enable, .ctx = target->context);
    if (!CUPTI_CALL(cupti, RangeProfilerEnable, enable, problem)) {
        return false;
    }
    session->profiler = enable.pRangeProfilerObject;
    CUPTI_PARAMS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = session->profiler,
                 .pMetricNames = session->set.metrics, .numMetrics = session->set.count,
                 .maxNumOfRanges = range_count, .maxNumRangeTreeNodes = (uint32_t)range_count);
    if (!CUPTI_CALL(cupti, RangeProfilerGetCounterDataSize, size, problem)) {
        return false;
    }
    session->data_bytes = size.counterDataSize;
    session->data = calloc(session->data_bytes, 1);
    CUPTI_PARAMS(RangeProfiler_CounterDataImage_Initialize, image,
                 .pRangeProfilerObject = session->profiler, .counterDataSize = session->data_bytes,
                 .pCounterData = session->data);
    CUPTI_PARAMS(RangeProfiler_SetConfig, config, .pRangeProfilerObject = session->profiler,
                 .configSize = session->set.config_bytes, .pConfig = session->set.config,
                 .counterDataImageSize = session->data_bytes, .pCounterDataImage = session->data,
                 .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay,
                 .maxRangesPerPass = range_count, .numNestingLevels = 1, .minNestingLevel = 1,
                 .targetNestingLevel = 1);
    return has_memory(session->data, problem) &&
           CUPTI_CALL(cupti, RangeProfilerCounterDataImageInitialize, image, problem) &&
           CUPTI_CALL(cupti, RangeProfilerSetConfig, config, problem);
}

static bool has_finished(Session *session) {
    session->status = meter_wait(session->meter);
    return session->status == MB_OK;
}

static bool count_launch(Session *session, size_t index, Problem *problem) {
    const Cupti *cupti = session->set.cupti;
    const CountedLaunches *launches = session->launches;
    ShortText name = format_count((double)index);
    CUPTI_PARAMS(RangeProfiler_PushRange, push, .pRangeProfilerObject = session->profiler,
                 .pRangeName = name.text);
    CUPTI_PARAMS(RangeProfiler_PopRange, pop, .pRangeProfilerObject = session->profiler);
    launches->prepare(launches->context, index);
    if (!has_finished(session) || !CUPTI_CALL(cupti, RangeProfilerPushRange, push, problem)) {
        return false;
    }
    launches->launch(launches->context, index);
    bool has_run = has_finished(session);
    Problem unused;
    return CUPTI_CALL(cupti, RangeProfilerPopRange, pop, has_run ? problem : &unused) && has_run;
}

static bool run_passes(Session *session, Problem *problem) {
    const Cupti *cupti = session->set.cupti;
    const CountedLaunches *launches = session->launches;
    CUPTI_PARAMS(RangeProfiler_Start, start, .pRangeProfilerObject = session->profiler);
    CUPTI_PARAMS(RangeProfiler_Stop, stop, .pRangeProfilerObject = session->profiler);
    CUPTI_PARAMS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = session->profiler);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        bool ok = CUPTI_CALL(cupti, RangeProfilerStart, start, problem);
        for (size_t i = 0; ok && i < launches->count; i++) {
            ok = count_launch(session, i, problem);
            launches->restore(launches->context, i);
        }
        Problem unused;
        if (!CUPTI_CALL(cupti, RangeProfilerStop, stop, ok ? problem : &unused) || !ok) {
            return false;
        }
        if (stop.isAllPassSubmitted) {
            return CUPTI_CALL(cupti, RangeProfilerDecodeData, decode, problem);
        }
    }
    return explain_no_counters(problem, COUNTERS_BROKEN, "its passes never end");
}

static bool read_counts(const Session *session, Names names, double *values, Problem *problem) {
    const MetricSet *set = &session->set;
    size_t count = session->launches->count;
    double *counts = calloc(set->count, sizeof *counts);
    CUPTI_PARAMS(RangeProfiler_GetCounterDataInfo, info, .pCounterDataImage = session->data,
                 .counterDataImageSize = session->data_bytes);
    bool ok = has_memory(counts, problem) &&
              CUPTI_CALL(set->cupti, RangeProfilerGetCounterDataInfo, info, problem) &&
              (info.numTotalRanges == count ||
               explain_no_counters(problem, COUNTERS_BROKEN, "it dropped ranges"));
    for (size_t range = 0; ok && range < count; range++) {
        CUPTI_PARAMS(Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = set->host,
                     .pCounterDataImage = session->data,
                     .counterDataImageSize = session->data_bytes, .rangeIndex = range,
                     .ppMetricNames = set->metrics, .numMetrics = set->count,
                     .pMetricValues = counts);
        ok = CUPTI_CALL(set->cupti, ProfilerHostEvaluateToGpuValues, evaluate, problem);
        for (size_t i = 0; i < names.count; i++) {
            values[range * names.count + i] = metric_set_figure(set, counts, names.items[i]);
        }
    }
    free(counts);
    return ok;
}

void profiler_end(MbMeter *meter) {
    if (meter->profiler) {
        free(meter->profiler->availability);
        free(meter->profiler);
        meter->profiler = NULL;
    }
}

static bool begin_profiler(MbMeter *meter) {
    struct Profiler *target = meter->profiler = calloc(1, sizeof *target);
    bool ok = has_memory(target, &meter->problem) && cupti_load(&target->cupti, &meter->problem) &&
              identify_target(target, &meter->problem);
    if (!ok) {
        profiler_end(meter);
    }
    return ok;
}

MbStatus profiler_collect(MbMeter *meter, Names names, const CountedLaunches *launches,
                          double *values) {
    if (!meter->profiler && !begin_profiler(meter)) {
        return MB_NO_COUNTERS;
    }
    const struct Profiler *target = meter->profiler;
    Problem *problem = &meter->problem;
    Session session = {meter, launches};
    for (size_t i = 0; i < launches->count * names.count; i++) {
        values[i] = NAN;
    }
    bool ok = metric_set_make(&session.set, &target->cupti, target->chip, target->availability,
                              names, problem) &&
              (!session.set.count ||
               (begin_session(&session, target, problem) && run_passes(&session, problem) &&
                read_counts(&session, names, values, problem)));
    if (session.profiler) {
        CUPTI_PARAMS(RangeProfiler_Disable, disable, .pRangeProfilerObject = session.profiler);
        target->cupti.RangeProfilerDisable(&disable);
    }
    metric_set_free(&session.set);
    free(session.data);
    return ok ? MB_OK : session.status != MB_OK ? session.status : MB_NO_COUNTERS;
}
