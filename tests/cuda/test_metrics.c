// The counters that the experiments ask for, on every chip that this CUPTI knows from Turing on.
#include "harness/core/cuda/metrics.h"
#include "harness/results/columns.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

#include <cuda_runtime_api.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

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

static Cupti cupti;

static MetricSet set_for(const char *chip, const List *names) {
    MetricSet set;
    Problem problem;
    if (!metric_set_make(&set, &cupti, chip, NULL, (Names){names->items, names->count}, &problem)) {
        fail_msg("%s: %s", chip, problem.text);
    }
    return set;
}

// The names that the chip has no metric for. It frees those given.
static List missing_on(const char *chip, List names) {
    MetricSet set = set_for(chip, &names);
    double *ones = allocate_zeroed(set.count, sizeof *ones);
    for (size_t i = 0; i < set.count; i++) {
        ones[i] = 1;
    }
    List missing = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (isnan(metric_set_figure(&set, ones, names.items[i]))) {
            list_add_once(&missing, names.items[i]);
        }
    }
    assert_true(set.config_bytes > 0);
    free(ones);
    metric_set_free(&set);
    list_free(&names);
    return missing;
}

static int load_cupti(void **state __attribute__((unused))) {
    Problem problem;
    if (!cupti_load(&cupti, &problem)) {
        fail_msg("%s", problem.text);
    }
    return 0;
}

UNIT_TEST(an_h100_counts_every_column) {
    List missing = missing_on("GH100", columns_asked_for());
    if (missing.count) {
        fail_msg("no metric is known for %s", missing.items[0]);
    }
}

UNIT_TEST(metrics_are_taken_by_name_and_a_wrong_one_costs_only_itself) {
    const char *wrong =
        "texture_sektors lts__t_reqests.sum lts__t_requests.summ l1tex__t_sector_hit_rate.sum "
        "lts__t_requests lts__t_requests. dram__throughput.avg";
    const char *right = "lts__t_requests.sum lts__t_requests.max l1tex__t_sector_hit_rate.pct "
                        "dram__throughput.avg.pct_of_peak_sustained_elapsed l2_sectors";
    List names = list_split(wrong, " ");
    list_add_split(&names, right, " ");
    List missing = missing_on("GH100", names);
    assert_int_equal(missing.count, 7);
    for (size_t i = 0; i < missing.count; i++) {
        assert_true(has_item(wrong, " ", missing.items[i]));
    }
    list_free(&missing);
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
        MetricSet set =
            set_for(chips[i].chip, &(List){(const char *[]){"l2_sectors", "l2_hit_pct"}, 2});
        double values[6];
        assert_true(set.count <= COUNT_OF(values));
        for (size_t j = 0; j < set.count; j++) {
            values[j] = find_named_number(counted, set.metrics[j]);
        }
        assert_near(metric_set_figure(&set, values, "l2_sectors"), chips[i].sectors, 1e-9);
        assert_near(metric_set_figure(&set, values, "l2_hit_pct"), chips[i].hit_pct, 1e-9);
        metric_set_free(&set);
    }
}

UNIT_TEST(other_chips_miss_only_what_they_have_no_hardware_for) {
    Problem problem;
    CUPTI_PARAMS(Profiler_Host_GetSupportedChips, chips, .pPriv = NULL);
    assert_true(CUPTI_CALL(&cupti, ProfilerHostGetSupportedChips, chips, &problem));
    size_t tried = 0;
    for (size_t i = 0; i < chips.numChips; i++) {
        const char *chip = chips.ppChipNames[i];
        if (fnmatch("@(G[MPV]*|T[0-9]*)", chip, FNM_EXTMATCH) == 0) { // before Turing
            continue;
        }
        List missing = missing_on(chip, columns_asked_for());
        for (size_t j = 0; j < missing.count; j++) {
            if (!lacks_hardware_for(chip, missing.items[j])) {
                fail_msg("%s has no metric for %s", chip, missing.items[j]);
            }
        }
        list_free(&missing);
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
