#include "harness/core/cuda/metrics.h"
#include "harness/core/diagnostics.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A process must have one CUPTI only: a second one keeps the first from recording. So the one that
// is loaded comes first, then that of the toolkit, and then the library path.
static void *open_library(const char *name, int flags) {
    void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    if (library || flags & RTLD_NOLOAD) {
        return library;
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", CUPTI_FOLDER, name);
    library = dlopen(path, RTLD_NOW);
    return library ? library : dlopen(name, RTLD_NOW);
}

bool cupti_load(Cupti *cupti, Problem *problem) {
    void *library = NULL;
    for (int major = 12; !library && major <= CUDA_VERSION / 1000 + 1; major++) {
        library = open_library(phrase("libcupti.so.%d", major).text, RTLD_NOLOAD);
    }
    if (!library) {
        // CUPTI asks for these by name, and then gets the ones that are loaded. That spares a
        // user's program an RPATH.
        open_library("libnvperf_host.so", 0);
        open_library("libnvperf_target.so", 0);
        library = open_library(phrase("libcupti.so.%d", CUDA_VERSION / 1000).text, 0);
    }
    bool loaded = library != NULL;
#define LOAD(function)                                                                             \
    loaded = loaded && (*(void **)&cupti->function = dlsym(library, "cupti" #function)) != NULL;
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

static const char *result_name(const Cupti *cupti, CUptiResult result) {
    const char *name = "an unknown error";
    cupti->GetResultString(result, &name);
    return name;
}

bool cupti_succeeded(const Cupti *cupti, CUptiResult result, const char *function,
                     Problem *problem) {
    if (result == CUPTI_SUCCESS) {
        return true;
    }
    char detail[160];
    snprintf(detail, sizeof detail, "%s gives %s", function, result_name(cupti, result));
    return explain_no_counters(problem, fault_of(result), detail);
}

enum { MOST_PARTS = 4 };

// A column is the sum of those metrics that the chip has: chips differ in their names.
typedef struct {
    const char *column;
    const char *metrics[MOST_PARTS];
    size_t percent_of; // if not 0, the column is the share of so many first metrics in the sum
} Source;

#define L1_SECTORS(rest) "l1tex__t_sectors_" rest ".sum"
#define L2_SECTORS(rest) "lts__t_sectors_" rest ".sum"
// Blackwell has slices of their own for the memory of the host and of peers.
#define BOTH_L2_SECTORS(rest) L2_SECTORS(rest), "sys" L2_SECTORS(rest)

static const Source sources[] = {
    {"dram_read_bytes", {"dram__bytes_read.sum", "dram__bytes_op_read.sum"}},
    {"dram_write_bytes", {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}},
    // This is less than hits plus misses, which can count a miss twice.
    {"l2_sectors", {BOTH_L2_SECTORS("srcunit_tex")}},
    {"l1_sectors", {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")}},
    {"l1_hit_pct", {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")}, .percent_of = 1},
    {"l2_hit_pct",
     {BOTH_L2_SECTORS("srcunit_tex_lookup_hit"), BOTH_L2_SECTORS("srcunit_tex_lookup_miss")},
     .percent_of = 2},
    {"load_requests", {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"}},
    {"load_sectors", {L1_SECTORS("pipe_lsu_mem_global_op_ld")}},
    {"store_requests", {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"}},
    {"store_sectors", {L1_SECTORS("pipe_lsu_mem_global_op_st")}},
    {"atomic_sectors",
     {L1_SECTORS("pipe_lsu_mem_global_op_red"), L1_SECTORS("pipe_lsu_mem_global_op_atom")}},
    {"texture_sectors", {L1_SECTORS("pipe_tex_mem_texture")}},
    {"surface_sectors", {L1_SECTORS("pipe_tex_mem_surface")}},
    {"local_sectors",
     {L1_SECTORS("pipe_lsu_mem_local_op_ld"), L1_SECTORS("pipe_lsu_mem_local_op_st")}},
    {"shared_requests", {"smsp__inst_executed_op_shared_ld.sum"}},
    {"shared_wavefronts", {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"}},
    {"shared_conflicts", {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"}},
    {"cluster_sectors", {L1_SECTORS("pipe_lsu_mem_dshared")}},
    {"constant_requests", {"idc__requests.sum"}},
    {"constant_misses", {"idc__requests_lookup_miss.sum"}},
    {"async_copies", {"smsp__inst_executed_op_ldgsts.sum"}},
    {"bulk_sectors", {"l1tex__m_xbar2l1tex_read_sectors_pipe_tma.sum"}},
    {"l2_far_hit_sectors", {L2_SECTORS("srcunit_ltcfabric_op_read_lookup_hit")}},
    {"evict_first_sectors", {L2_SECTORS("srcunit_tex_evict_first")}},
    {"evict_last_sectors", {L2_SECTORS("srcunit_tex_evict_last")}},
    {"instructions", {"smsp__inst_executed.sum"}},
    {"special_instructions", {"smsp__inst_executed_pipe_xu.sum"}},
    {"blocks", {"sm__ctas_launched.sum"}},
};

// A name that is no column stands for itself.
static Source source_of(const char *name) {
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        if (same_text(sources[i].column, name)) {
            return sources[i];
        }
    }
    return (Source){name, {name}};
}

static size_t find(const char *const *items, size_t count, const char *name) {
    size_t position = 0;
    while (position < count && !same_text(items[position], name)) {
        position++;
    }
    return position;
}

// They are valid until CUPTI is next asked for a list, which takes a millisecond.
static Names base_names(const MetricSet *set, CUpti_MetricType type) {
    CUPTI_PARAMS(Profiler_Host_GetBaseMetrics, base, .pHostObject = set->host, .metricType = type);
    bool is_listed = set->cupti->ProfilerHostGetBaseMetrics(&base) == CUPTI_SUCCESS;
    return (Names){base.ppMetricNames, is_listed ? base.numMetrics : 0};
}

// A metric is a base name and a roll-up, as in lts__t_requests.sum.
static const char *roll_up_of(const char *metric) {
    return metric + strcspn(metric, ".");
}

static bool has_base_of(Names bases, const char *metric) {
    Phrase name = phrase("%.*s", (int)(roll_up_of(metric) - metric), metric);
    return find(bases.items, bases.count, name.text) < bases.count;
}

static bool is_on_chip(const MetricSet *set, const char *metric) {
    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        // CUDA 12.6 lists the roll-ups only for a whole name.
        CUPTI_PARAMS(Profiler_Host_GetSubMetrics, sub, .pHostObject = set->host, .metricType = type,
                     .pMetricName = metric);
        if (has_base_of(base_names(set, type), metric)) {
            return set->cupti->ProfilerHostGetSubMetrics(&sub) == CUPTI_SUCCESS &&
                   find(sub.ppSubMetrics, sub.numOfSubmetrics, roll_up_of(metric)) <
                       sub.numOfSubmetrics;
        }
    }
    return false;
}

// CUPTI refuses all further metrics once it has been given one that it lacks, so each is looked up
// first. Nearly all are sums, which every counter has.
static void choose_metrics(MetricSet *set, Names names) {
    Names counters = base_names(set, CUPTI_METRIC_TYPE_COUNTER);
    for (size_t i = 0; i < names.count; i++) {
        Source source = source_of(names.items[i]);
        for (size_t j = 0; j < MOST_PARTS && source.metrics[j]; j++) {
            const char *metric = source.metrics[j];
            bool is_sum = same_text(roll_up_of(metric), ".sum");
            if (find(set->metrics, set->count, metric) == set->count &&
                (is_sum ? has_base_of(counters, metric) : is_on_chip(set, metric))) {
                set->metrics[set->count++] = metric;
            }
            if (!is_sum) {
                counters = base_names(set, CUPTI_METRIC_TYPE_COUNTER);
            }
        }
    }
}

static bool schedule_passes(MetricSet *set, Problem *problem) {
    CUPTI_PARAMS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = set->host,
                 .ppMetricNames = set->metrics, .numMetrics = set->count);
    CUPTI_PARAMS(Profiler_Host_GetConfigImageSize, size, .pHostObject = set->host);
    if (!CUPTI_CALL(set->cupti, ProfilerHostConfigAddMetrics, add, problem) ||
        !CUPTI_CALL(set->cupti, ProfilerHostGetConfigImageSize, size, problem)) {
        return false;
    }
    set->config_bytes = size.configImageSize;
    set->config = calloc(set->config_bytes, 1);
    CUPTI_PARAMS(Profiler_Host_GetConfigImage, image, .pHostObject = set->host,
                 .configImageSize = set->config_bytes, .pConfigImage = set->config);
    return has_memory(set->config, problem) &&
           CUPTI_CALL(set->cupti, ProfilerHostGetConfigImage, image, problem);
}

bool metric_set_make(MetricSet *set, const Cupti *cupti, const char *chip,
                     const uint8_t *availability, Names names, Problem *problem) {
    *set = (MetricSet){cupti, .metrics = calloc(MOST_PARTS * names.count + 1, sizeof(char *))};
    CUPTI_PARAMS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                 .pChipName = chip, .pCounterAvailabilityImage = availability);
    CUPTI_END_AT(host, pHostObject);
    CUptiResult result = cupti->ProfilerHostInitialize(&host);
    if (result != CUPTI_SUCCESS) {
        Phrase detail = phrase("%s: %s", chip, result_name(cupti, result));
        return explain_no_counters(problem, COUNTERS_UNSUPPORTED, detail.text);
    }
    set->host = host.pHostObject;
    if (!has_memory(set->metrics, problem)) {
        return false;
    }
    choose_metrics(set, names);
    return !set->count || schedule_passes(set, problem);
}

double metric_set_figure(const MetricSet *set, const double *values, const char *name) {
    Source source = source_of(name);
    double sum = 0, part = 0;
    bool is_counted = false;
    for (size_t i = 0; i < MOST_PARTS && source.metrics[i]; i++) {
        size_t position = find(set->metrics, set->count, source.metrics[i]);
        is_counted |= position < set->count;
        sum += position < set->count ? values[position] : 0;
        part = i < source.percent_of ? sum : part;
    }
    return !is_counted ? NAN : source.percent_of ? 100 * part / sum : sum;
}

void metric_set_free(MetricSet *set) {
    if (set->host) {
        CUPTI_PARAMS(Profiler_Host_Deinitialize, host, .pHostObject = set->host);
        set->cupti->ProfilerHostDeinitialize(&host);
    }
    free(set->metrics);
    free(set->config);
}
