// The counters that the experiments ask for, on every chip that this CUPTI knows from Turing on.
#include "bench/experiments.h"
#include "harness/measure/cuda/cupti_library.h"
#include "harness/measure/cuda/metrics.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

#include <fnmatch.h>
#include <stdio.h>

// What a chip cannot count because it lacks the hardware.
static const struct {
    const char *column, *chips;
} absent_hardware[] = {
    {"async_copies", "TU*"},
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
    List columns = {0};
    for (const Experiment *const *experiment = all_experiments; *experiment; experiment++) {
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
    assert_true(list_has(&set.wanted_columns, "texture_sectors"));
    assert_true(set.config_bytes > 0);
    if (set.missing_columns.count) {
        fail_msg("no metric is known for %s", set.missing_columns.items[0]);
    }
    metric_set_free(&set);
}

UNIT_TEST(a_misspelt_column_shows_as_missing) {
    MetricSet set = set_for("GH100", list_split("texture_sektors", ","));
    assert_true(list_has(&set.missing_columns, "texture_sektors"));
    metric_set_free(&set);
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
        for (size_t j = 0; j < set.missing_columns.count; j++) {
            if (!lacks_hardware_for(chip, set.missing_columns.items[j])) {
                fail_msg("%s has no metric for %s", chip, set.missing_columns.items[j]);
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_h100_counts_every_column),
        cmocka_unit_test(a_misspelt_column_shows_as_missing),
        cmocka_unit_test(other_chips_miss_only_what_they_have_no_hardware_for),
    };
    return cmocka_run_group_tests(tests, load_cupti, NULL);
}
