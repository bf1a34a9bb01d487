#include "harness/measure/cuda/metrics.h"

#include "harness/measure/cuda/cupti_library.h"
#include "harness/measure/obstacles.h"
#include "harness/support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Every metric costs a share of a pass, and each pass repeats every launch. So only these columns
// are collected for all experiments.
static const char USUAL_COLUMNS[] = "dram_read_bytes,dram_write_bytes,l2_sectors,l1_sectors,"
                                    "l1_hit_pct,l2_hit_pct,l2_far_hit_sectors,load_requests,"
                                    "load_sectors";

// A column is the sum of those metrics that the chip has: chips differ in their names.
typedef struct {
    const char *column;
    size_t offset;
    const char *metrics[2];
    bool is_percent; // the first metric's share of the sum
} Source;

#define COLUMN(name) .column = #name, .offset = offsetof(Row, name)
#define L1_SECTORS(rest) "l1tex__t_sectors_" rest
#define L2_SECTORS(rest) "lts__t_sectors_" rest

static const Source sources[] = {
    {COLUMN(dram_read_bytes), .metrics = {"dram__bytes_read", "dram__bytes_op_read"}},
    {COLUMN(dram_write_bytes), .metrics = {"dram__bytes_write", "dram__bytes_op_write"}},
    {COLUMN(l2_sectors), .metrics = {L2_SECTORS("srcunit_tex")}},
    {COLUMN(l1_sectors), .metrics = {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")}},
    {COLUMN(l1_hit_pct), .metrics = {L1_SECTORS("lookup_hit"), L1_SECTORS("lookup_miss")},
     .is_percent = true},
    {COLUMN(l2_hit_pct),
     .metrics = {L2_SECTORS("srcunit_tex_lookup_hit"), L2_SECTORS("srcunit_tex_lookup_miss")},
     .is_percent = true},
    {COLUMN(load_requests), .metrics = {"l1tex__t_requests_pipe_lsu_mem_global_op_ld"}},
    {COLUMN(load_sectors), .metrics = {L1_SECTORS("pipe_lsu_mem_global_op_ld")}},
    {COLUMN(store_requests), .metrics = {"l1tex__t_requests_pipe_lsu_mem_global_op_st"}},
    {COLUMN(store_sectors), .metrics = {L1_SECTORS("pipe_lsu_mem_global_op_st")}},
    {COLUMN(atomic_sectors), .metrics = {L1_SECTORS("pipe_lsu_mem_global_op_red"),
                                         L1_SECTORS("pipe_lsu_mem_global_op_atom")}},
    {COLUMN(texture_sectors), .metrics = {L1_SECTORS("pipe_tex_mem_texture")}},
    {COLUMN(surface_sectors), .metrics = {L1_SECTORS("pipe_tex_mem_surface")}},
    {COLUMN(local_sectors),
     .metrics = {L1_SECTORS("pipe_lsu_mem_local_op_ld"), L1_SECTORS("pipe_lsu_mem_local_op_st")}},
    {COLUMN(shared_requests), .metrics = {"smsp__inst_executed_op_shared_ld"}},
    {COLUMN(shared_wavefronts), .metrics = {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld"}},
    {COLUMN(shared_conflicts), .metrics = {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld"}},
    {COLUMN(cluster_sectors), .metrics = {L1_SECTORS("pipe_lsu_mem_dshared")}},
    {COLUMN(constant_requests), .metrics = {"idc__requests"}},
    {COLUMN(constant_misses), .metrics = {"idc__requests_lookup_miss"}},
    {COLUMN(async_copies), .metrics = {"smsp__inst_executed_op_ldgsts"}},
    {COLUMN(bulk_sectors), .metrics = {"l1tex__m_xbar2l1tex_read_sectors_pipe_tma"}},
    {COLUMN(l2_far_hit_sectors), .metrics = {L2_SECTORS("srcunit_ltcfabric_op_read_lookup_hit")}},
    {COLUMN(instructions), .metrics = {"smsp__inst_executed"}},
    {COLUMN(special_instructions), .metrics = {"smsp__inst_executed_pipe_xu"}},
    {COLUMN(blocks), .metrics = {"sm__ctas_launched"}},
};

typedef struct {
    char text[96];
} MetricName;

static MetricName summed(const char *metric) {
    MetricName name;
    snprintf(name.text, sizeof name.text, "%s.sum", metric ? metric : "");
    return name;
}

static bool add_metrics(MetricSet *set, const char *column, const List *on_chip) {
    bool counted = false;
    for (const Source *source = sources; source < sources + COUNT_OF(sources); source++) {
        for (size_t i = 0; strcmp(source->column, column) == 0 && i < 2; i++) {
            if (source->metrics[i] && list_has(on_chip, source->metrics[i])) {
                list_add_once(&set->metrics, summed(source->metrics[i]).text);
                counted = true;
            }
        }
    }
    return counted;
}

static bool choose_metrics(MetricSet *set, Problem *problem) {
    CUPTI_PARAMS(Profiler_Host_GetBaseMetrics, base, .pHostObject = set->host,
                 .metricType = CUPTI_METRIC_TYPE_COUNTER);
    if (!CUPTI_CALL(ProfilerHostGetBaseMetrics, base, problem)) {
        return false;
    }
    const List on_chip = {base.ppMetricNames, base.numMetrics};
    for (size_t i = 0; i < set->wanted_columns.count; i++) {
        if (!add_metrics(set, set->wanted_columns.items[i], &on_chip)) {
            list_add_once(&set->missing_columns, set->wanted_columns.items[i]);
        }
    }
    return true;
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
                     const List *extra_columns, Problem *problem) {
    *set = (MetricSet){.wanted_columns = list_split(USUAL_COLUMNS, ",")};
    for (size_t i = 0; i < extra_columns->count; i++) {
        list_add_once(&set->wanted_columns, extra_columns->items[i]);
    }
    CUPTI_PARAMS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                 .pChipName = chip, .pCounterAvailabilityImage = availability);
    if (cupti.ProfilerHostInitialize(&host) != CUPTI_SUCCESS) {
        return explain_no_counters(problem, COUNTERS_UNSUPPORTED, chip);
    }
    set->host = host.pHostObject;
    return choose_metrics(set, problem) && schedule_passes(set, problem);
}

static void fill_column(const MetricSet *set, const Source *source, const double *values,
                        Row *row) {
    double parts[2];
    for (size_t i = 0; i < 2; i++) {
        size_t position = list_find(&set->metrics, summed(source->metrics[i]).text);
        parts[i] = position < set->metrics.count ? values[position] : 0;
    }
    double sum = parts[0] + parts[1];
    row_set_number(row, &(Column){.offset = source->offset},
                   source->is_percent ? 100 * parts[0] / sum : sum);
}

bool metric_set_evaluate(const MetricSet *set, const uint8_t *data, size_t data_bytes, size_t range,
                         Row *row, Problem *problem) {
    double values[2 * COUNT_OF(sources)];
    CUPTI_PARAMS(Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = set->host,
                 .pCounterDataImage = data, .counterDataImageSize = data_bytes, .rangeIndex = range,
                 .ppMetricNames = set->metrics.items, .numMetrics = set->metrics.count,
                 .pMetricValues = values);
    if (!CUPTI_CALL(ProfilerHostEvaluateToGpuValues, evaluate, problem)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (list_has(&set->wanted_columns, sources[i].column) &&
            !list_has(&set->missing_columns, sources[i].column)) {
            fill_column(set, &sources[i], values, row);
        }
    }
    return true;
}

void metric_set_free(MetricSet *set) {
    if (set->host) {
        CUPTI_PARAMS(Profiler_Host_Deinitialize, host, .pHostObject = set->host);
        cupti.ProfilerHostDeinitialize(&host);
    }
    list_free(&set->wanted_columns);
    list_free(&set->missing_columns);
    list_free(&set->metrics);
    free(set->config);
}
