#include "harness/core/cuda/metrics.h"
#include "harness/core/diagnostics.h"
#include "harness/support/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Cupti cupti;

// From where the build expects it, or else from the library path.
static void *open_library(const char *name) {
    void *library = dlopen(phrase("%s/%s", CUPTI_FOLDER, name).text, RTLD_NOW);
    return library ? library : dlopen(name, RTLD_NOW);
}

bool cupti_load(Problem *problem) {
    // CUPTI asks for these by name, and then gets the ones that are loaded. That spares a user's
    // program an RPATH.
    open_library("libnvperf_host.so");
    open_library("libnvperf_target.so");
    void *library = open_library(phrase("libcupti.so.%d", CUDA_VERSION / 1000).text);
    bool loaded = library != NULL;
#define LOAD(function)                                                                             \
    loaded = loaded && (*(void **)&cupti.function = dlsym(library, "cupti" #function)) != NULL;
    CUPTI_FUNCTIONS(LOAD)
    return loaded || explain_no_counters(problem, COUNTERS_NOT_INSTALLED, dlerror());
}

static CounterFault fault_of(CUptiResult result) {
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return COUNTERS_FORBIDDEN;
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
        return COUNTERS_HELD;
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
#if CUDA_VERSION >= 13000
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
#endif
        return COUNTERS_UNSUPPORTED;
    default:
        return COUNTERS_BROKEN;
    }
}

const char *cupti_result_name(CUptiResult result) {
    const char *name = "an unknown error";
    cupti.GetResultString(result, &name);
    return name;
}

bool cupti_succeeded(CUptiResult result, const char *function, Problem *problem) {
    if (result == CUPTI_SUCCESS) {
        return true;
    }
    char detail[160];
    snprintf(detail, sizeof detail, "%s gives %s", function, cupti_result_name(result));
    return explain_no_counters(problem, fault_of(result), detail);
}

// A column is the sum of those metrics that the chip has: chips differ in their names.
typedef struct {
    const char *column;
    const char *metrics[4];
    size_t percent_of; // if not 0, the column is the share of so many first metrics in the sum
} Source;

#define L1_SECTORS(rest) "l1tex__t_sectors_" rest
#define L2_SECTORS(rest) "lts__t_sectors_" rest
// Blackwell has slices of their own for the memory of the host and of peers.
#define BOTH_L2_SECTORS(rest) L2_SECTORS(rest), "sys" L2_SECTORS(rest)

static const Source sources[] = {
    {"dram_read_bytes", {"dram__bytes_read", "dram__bytes_op_read"}},
    {"dram_write_bytes", {"dram__bytes_write", "dram__bytes_op_write"}},
    {"l2_sectors", {BOTH_L2_SECTORS("srcunit_tex")}},
    {"l1_sectors", {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")}},
    {"l1_hit_pct", {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")}, .percent_of = 1},
    {"l2_hit_pct",
     {BOTH_L2_SECTORS("srcunit_tex_lookup_hit"), BOTH_L2_SECTORS("srcunit_tex_lookup_miss")},
     .percent_of = 2},
    {"load_requests", {"l1tex__t_requests_pipe_lsu_mem_global_op_ld"}},
    {"load_sectors", {L1_SECTORS("pipe_lsu_mem_global_op_ld")}},
    {"store_requests", {"l1tex__t_requests_pipe_lsu_mem_global_op_st"}},
    {"store_sectors", {L1_SECTORS("pipe_lsu_mem_global_op_st")}},
    {"atomic_sectors",
     {L1_SECTORS("pipe_lsu_mem_global_op_red"), L1_SECTORS("pipe_lsu_mem_global_op_atom")}},
    {"texture_sectors", {L1_SECTORS("pipe_tex_mem_texture")}},
    {"surface_sectors", {L1_SECTORS("pipe_tex_mem_surface")}},
    {"local_sectors",
     {L1_SECTORS("pipe_lsu_mem_local_op_ld"), L1_SECTORS("pipe_lsu_mem_local_op_st")}},
    {"shared_requests", {"smsp__inst_executed_op_shared_ld"}},
    {"shared_wavefronts", {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld"}},
    {"shared_conflicts", {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld"}},
    {"cluster_sectors", {L1_SECTORS("pipe_lsu_mem_dshared")}},
    {"constant_requests", {"idc__requests"}},
    {"constant_misses", {"idc__requests_lookup_miss"}},
    {"async_copies", {"smsp__inst_executed_op_ldgsts"}},
    {"bulk_sectors", {"l1tex__m_xbar2l1tex_read_sectors_pipe_tma"}},
    {"l2_far_hit_sectors", {L2_SECTORS("srcunit_ltcfabric_op_read_lookup_hit")}},
    {"evict_first_sectors", {L2_SECTORS("srcunit_tex_evict_first")}},
    {"evict_last_sectors", {L2_SECTORS("srcunit_tex_evict_last")}},
    {"instructions", {"smsp__inst_executed"}},
    {"special_instructions", {"smsp__inst_executed_pipe_xu"}},
    {"blocks", {"sm__ctas_launched"}},
};

typedef struct {
    char text[96];
} MetricName;

static MetricName summed(const char *metric) {
    MetricName name;
    snprintf(name.text, sizeof name.text, "%s.sum", metric);
    return name;
}

static const Source *source_of(const char *column) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (strcmp(sources[i].column, column) == 0) {
            return &sources[i];
        }
    }
    return NULL;
}

// A metric is a base name and a roll-up, as in lts__t_requests.sum. CUPTI refuses all further
// metrics once it has been given one that it lacks, so each is looked up first.
static bool is_on_chip(const MetricSet *set, const char *metric) {
    const char *roll_up = metric + strcspn(metric, ".");
    Phrase name = phrase("%.*s", (int)(roll_up - metric), metric);
    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        CUPTI_PARAMS(Profiler_Host_GetBaseMetrics, base, .pHostObject = set->host,
                     .metricType = type);
        // CUDA 12.6 lists the roll-ups only for a whole name.
        CUPTI_PARAMS(Profiler_Host_GetSubMetrics, sub, .pHostObject = set->host, .metricType = type,
                     .pMetricName = metric);
        if (cupti.ProfilerHostGetBaseMetrics(&base) == CUPTI_SUCCESS &&
            list_has(&(List){base.ppMetricNames, base.numMetrics}, name.text)) {
            return same_text(roll_up, ".sum")
                       ? type == CUPTI_METRIC_TYPE_COUNTER
                       : cupti.ProfilerHostGetSubMetrics(&sub) == CUPTI_SUCCESS &&
                             list_has(&(List){sub.ppSubMetrics, sub.numOfSubmetrics}, roll_up);
        }
    }
    return false;
}

static bool add_metric(MetricSet *set, const char *metric) {
    bool is_known = list_has(&set->metrics, metric) || is_on_chip(set, metric);
    if (is_known) {
        list_add_once(&set->metrics, metric);
    }
    return is_known;
}

static void choose_metrics(MetricSet *set, const List *names) {
    for (size_t i = 0; i < names->count; i++) {
        const Source *source = source_of(names->items[i]);
        bool is_counted = !source && add_metric(set, names->items[i]);
        for (size_t j = 0; source && j < COUNT_OF(source->metrics) && source->metrics[j]; j++) {
            is_counted |= add_metric(set, summed(source->metrics[j]).text);
        }
        list_add_once(is_counted ? &set->counted : &set->missing, names->items[i]);
    }
}

static bool schedule_passes(MetricSet *set, Problem *problem) {
    CUPTI_PARAMS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = set->host,
                 .ppMetricNames = set->metrics.items, .numMetrics = set->metrics.count);
    CUPTI_PARAMS(Profiler_Host_GetConfigImageSize, size, .pHostObject = set->host);
    if (!CUPTI_CALL(ProfilerHostConfigAddMetrics, add, problem) ||
        !CUPTI_CALL(ProfilerHostGetConfigImageSize, size, problem)) {
        return false;
    }
    set->config_bytes = size.configImageSize;
    set->config = allocate_zeroed(set->config_bytes, 1);
    CUPTI_PARAMS(Profiler_Host_GetConfigImage, image, .pHostObject = set->host,
                 .configImageSize = set->config_bytes, .pConfigImage = set->config);
    return CUPTI_CALL(ProfilerHostGetConfigImage, image, problem);
}

bool metric_set_make(MetricSet *set, const char *chip, const uint8_t *availability,
                     const List *names, Problem *problem) {
    *set = (MetricSet){0};
    CUPTI_PARAMS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                 .pChipName = chip, .pCounterAvailabilityImage = availability);
    CUPTI_END_AT(host, pHostObject);
    CUptiResult result = cupti.ProfilerHostInitialize(&host);
    if (result != CUPTI_SUCCESS) {
        Phrase detail = phrase("%s: %s", chip, cupti_result_name(result));
        return explain_no_counters(problem, COUNTERS_UNSUPPORTED, detail.text);
    }
    set->host = host.pHostObject;
    choose_metrics(set, names);
    return schedule_passes(set, problem);
}

static double value_of(const MetricSet *set, const double *values, const char *metric) {
    size_t position = list_find(&set->metrics, metric);
    return position < set->metrics.count ? values[position] : 0;
}

double metric_set_figure(const MetricSet *set, const double *values, const char *name) {
    const Source *source = source_of(name);
    if (!source) {
        return value_of(set, values, name);
    }
    double sum = 0, part = 0;
    for (size_t i = 0; i < COUNT_OF(source->metrics) && source->metrics[i]; i++) {
        sum += value_of(set, values, summed(source->metrics[i]).text);
        part = i < source->percent_of ? sum : part;
    }
    return source->percent_of ? 100 * part / sum : sum;
}

bool metric_set_evaluate(const MetricSet *set, const uint8_t *data, size_t data_bytes, size_t range,
                         const CountedLaunches *launches, Problem *problem) {
    double *values = allocate_zeroed(set->metrics.count, sizeof *values);
    CUPTI_PARAMS(Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = set->host,
                 .pCounterDataImage = data, .counterDataImageSize = data_bytes, .rangeIndex = range,
                 .ppMetricNames = set->metrics.items, .numMetrics = set->metrics.count,
                 .pMetricValues = values);
    bool ok = CUPTI_CALL(ProfilerHostEvaluateToGpuValues, evaluate, problem);
    for (size_t i = 0; ok && i < set->counted.count; i++) {
        const char *name = set->counted.items[i];
        launches->record(launches->context, range, name, metric_set_figure(set, values, name));
    }
    free(values);
    return ok;
}

void metric_set_free(MetricSet *set) {
    if (set->host) {
        CUPTI_PARAMS(Profiler_Host_Deinitialize, host, .pHostObject = set->host);
        cupti.ProfilerHostDeinitialize(&host);
    }
    list_free(&set->counted);
    list_free(&set->missing);
    list_free(&set->metrics);
    free(set->config);
}
