// The counters that the experiments ask for, on every chip that this CUPTI knows from Turing on.
#include "harness/core/cuda/metrics.h"
#include "harness/results/columns.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

#include <cuda_runtime_api.h>
#include <fnmatch.h>
#include <stdio.h>

// What a chip cannot count because it lacks the hardware.
static const struct {
    const char *column, *chips;
} absent_hardware[] = {
    {"async_copies", "TU*"},
    {"evict_first_sectors", "TU*"},
    {"evict_last_sectors", "TU*"},
    {"bulk_sectors", "TU* GA* AD*"},
    {"cluster_sectors", "TU* GA* AD*"},
    {"l2_far_hit_sectors", "TU* GA10[2-7] AD* GB2* G???B"}, // their L2 is in one piece
    {"dram_read_bytes", "G???B"},                           // these share the CPU's memory
    {"dram_write_bytes", "G???B"},
};

static bool lacks_hardware_for(const char *chip, const char *column) {
    bool lacks = false;
    for (size_t i = 0; i < COUNT_OF(absent_hardware); i++) {
        List globs = list_split(absent_hardware[i].chips, " ");
        for (size_t j = 0; strcmp(absent_hardware[i].column, column) == 0 && j < globs.count; j++) {
            lacks |= fnmatch(globs.items[j], chip, 0) == 0;
        }
        list_free(&globs);
    }
    return lacks;
}

static List columns_asked_for(void) {
    List columns = list_split(USUAL_COUNTERS, ",");
    for (const MbExperiment *const *experiment = registered_experiments(); *experiment;
         experiment++) {
        list_add_split(&columns, (*experiment)->counters, ",");
    }
    return columns;
}

static MetricSet set_for(const char *chip, List columns) {
    MetricSet set;
    Problem problem;
    if (!metric_set_make(&set, chip, NULL, &columns, &problem)) {
        fail_msg("%s: %s", chip, problem.text);
    }
    list_free(&columns);
    return set;
}

static int load_cupti(void **state __attribute__((unused))) {
    Problem problem;
    if (!cupti_load(&problem)) {
        fail_msg("%s", problem.text);
    }
    return 0;
}

UNIT_TEST(an_h100_counts_every_column) {
    MetricSet set = set_for("GH100", columns_asked_for());
    assert_true(list_has(&set.metrics, "dram__bytes_read.sum"));
    assert_true(list_has(&set.counted, "texture_sectors"));
    assert_true(set.config_bytes > 0);
    if (set.missing.count) {
        fail_msg("no metric is known for %s", set.missing.items[0]);
    }
    metric_set_free(&set);
}

UNIT_TEST(metrics_are_taken_by_name_and_a_wrong_one_costs_only_itself) {
    const char *wrong =
        "texture_sektors lts__t_reqests.sum lts__t_requests.summ l1tex__t_sector_hit_rate.sum "
        "lts__t_requests lts__t_requests. dram__throughput.avg";
    const char *right = "lts__t_requests.sum lts__t_requests.max l1tex__t_sector_hit_rate.pct "
                        "dram__throughput.avg.pct_of_peak_sustained_elapsed l2_sectors";
    List names = list_split(wrong, " ");
    list_add_split(&names, right, " ");
    MetricSet set = set_for("GH100", names);
    assert_int_equal(set.missing.count, 7);
    assert_int_equal(set.counted.count, 5);
    for (size_t i = 0; i < set.counted.count; i++) {
        assert_true(has_item(right, " ", set.counted.items[i]));
    }
    metric_set_free(&set);
}

UNIT_TEST(on_blackwell_l2_includes_the_slices_for_host_memory) {
    const char *counted = "lts__t_sectors_srcunit_tex.sum=10 syslts__t_sectors_srcunit_tex.sum=30 "
                          "lts__t_sectors_srcunit_tex_lookup_hit.sum=9 "
                          "lts__t_sectors_srcunit_tex_lookup_miss.sum=1 "
                          "syslts__t_sectors_srcunit_tex_lookup_hit.sum=3 "
                          "syslts__t_sectors_srcunit_tex_lookup_miss.sum=27";
    const struct {
        const char *chip;
        double sectors, hit_pct;
    } chips[] = {{"GH100", 10, 90}, {"GB100", 40, 30}, {"GB202", 40, 30}};
    for (size_t i = 0; i < COUNT_OF(chips) - (CUDA_VERSION < 12080 ? 2 : 0); i++) {
        MetricSet set = set_for(chips[i].chip, list_split("l2_sectors l2_hit_pct", " "));
        double values[6];
        assert_true(set.metrics.count <= COUNT_OF(values));
        for (size_t j = 0; j < set.metrics.count; j++) {
            values[j] = find_named_number(counted, set.metrics.items[j]);
        }
        assert_near(metric_set_figure(&set, values, "l2_sectors"), chips[i].sectors, 1e-9);
        assert_near(metric_set_figure(&set, values, "l2_hit_pct"), chips[i].hit_pct, 1e-9);
        metric_set_free(&set);
    }
}

UNIT_TEST(other_chips_miss_only_what_they_have_no_hardware_for) {
    Problem problem;
    CUPTI_PARAMS(Profiler_Host_GetSupportedChips, chips, .pPriv = NULL);
    assert_true(CUPTI_CALL(ProfilerHostGetSupportedChips, chips, &problem));
    size_t tried = 0;
    for (size_t i = 0; i < chips.numChips; i++) {
        const char *chip = chips.ppChipNames[i];
        if (fnmatch("@(G[MPV]*|T[0-9]*)", chip, FNM_EXTMATCH) == 0) { // before Turing
            continue;
        }
        MetricSet set = set_for(chip, columns_asked_for());
        for (size_t j = 0; j < set.missing.count; j++) {
            if (!lacks_hardware_for(chip, set.missing.items[j])) {
                fail_msg("%s has no metric for %s", chip, set.missing.items[j]);
            }
        }
        metric_set_free(&set);
        tried++;
    }
    assert_true(tried >= 10);
}

int main(void) {
#ifdef __SANITIZE_ADDRESS__
    puts("CUPTI aborts under AddressSanitizer");
    return 77;
#endif
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    if (CUDA_VERSION >= 13020 && !driver_version) {
        puts("From CUDA 13.2 on, CUPTI crashes where there is no driver");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_h100_counts_every_column),
        cmocka_unit_test(metrics_are_taken_by_name_and_a_wrong_one_costs_only_itself),
        cmocka_unit_test(on_blackwell_l2_includes_the_slices_for_host_memory),
        cmocka_unit_test(other_chips_miss_only_what_they_have_no_hardware_for),
    };
    return cmocka_run_group_tests(tests, load_cupti, NULL);
}
