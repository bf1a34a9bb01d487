#include "harness/results/meaning.h"
#include "harness/suite/case.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

enum { KIB = 1 << 10, MIB = 1 << 20, SECTORS = 1000000, BYTES = 32 * SECTORS };

static const MbDevice device = {.sm_version = 90,
                                .sm_count = 100,
                                .l2_bytes = 32 << 20,
                                .shared_bytes_per_block = 128 << 10,
                                .dram_peak_gbs = 4000};
static MbExperiment experiment;
static PointData point = {&experiment, &device};
static Measurement measurement;
static Row *const row = &measurement.row;

static MbCase timed_case(size_t footprint_bytes) {
    measurement_reset(&measurement);
    experiment.quantity = MB_BANDWIDTH;
    row->work = BYTES;
    row->value = 2000;
    row->clock_mhz = 1250; // at which L1 can give 16,000 GB/s
    return (MbCase){.point = &point,

                    .measurement = &measurement,
                    .footprint_bytes = footprint_bytes};
}

// The shares are those of all sectors that get as far as L2 and as DRAM.
static MbCase counted_case(double l2_share, double dram_share) {
    MbCase c = timed_case(MIB);
    row->l1_sectors = SECTORS;
    row->l1_hit_pct = 100 * (1 - l2_share);
    row->l2_sectors = SECTORS * l2_share;
    row->l2_hit_pct = 100 * (1 - dram_share / l2_share);
    row->dram_read_bytes = BYTES * dram_share;
    row->dram_write_bytes = 0;
    return c;
}

static const char *level_of(MbCase c) {
    attribute_level(&c);
    return row->level;
}

UNIT_TEST(counters_name_each_level_that_served_a_fair_share) {
    assert_string_equal(level_of(counted_case(0.02, 0)), "L1");
    assert_string_equal(level_of(counted_case(0.5, 0)), "L1+L2");
    assert_string_equal(level_of(counted_case(1, 0.02)), "L2");
    assert_string_equal(level_of(counted_case(1, 0.5)), "L2+DRAM");
    assert_string_equal(level_of(counted_case(1, 1)), "DRAM");
    assert_string_equal(row->flags, "");
}

UNIT_TEST(reads_merged_on_the_way_to_l2_are_not_credited_to_l1) {
    MbCase c = counted_case(0.5, 0);
    row->l1_hit_pct = 0;
    assert_string_equal(level_of(c), "LRC+L2");
}

UNIT_TEST(dram_traffic_that_served_no_miss_names_no_level) {
    MbCase c = counted_case(1, 0);
    row->dram_read_bytes = BYTES;
    assert_string_equal(level_of(c), "L2");
}

UNIT_TEST(without_counters_the_footprint_decides_and_the_row_says_so) {
    const struct {
        size_t bytes;
        const char *level;
    } sizes[] = {{16 * (size_t)KIB, "L1"},
                 {128 * (size_t)KIB, "L1+L2"},
                 {8 * (size_t)MIB, "L2"},
                 {32 * (size_t)MIB, "L2+DRAM"},
                 {256 * (size_t)MIB, "DRAM"}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_string_equal(level_of(timed_case(sizes[i].bytes)), sizes[i].level);
        assert_string_equal(row->flags, "inferred");
    }
    assert_string_equal(level_of(timed_case(0)), "");
    assert_string_equal(row->flags, "");
}

UNIT_TEST(a_level_that_no_counter_could_overrule_is_not_inferred) {
    MbCase c = timed_case(0);
    mb_set_level(&c, "shared");
    level_of(c);
    assert_string_equal(row->flags, "");
}

UNIT_TEST(without_dram_counters_the_caches_are_still_counted) {
    const struct {
        size_t mib;
        double l2_share, miss_share;
        const char *level, *flags;
    } cases[] = {{1, 0.02, 0, "L1", ""},
                 {24, 1, 0, "L2", ""},
                 {24, 1, 0.5, "L2+DRAM", ""},
                 {64, 1, 0, "L2+DRAM", "inferred"}, // stores count as hits
                 {256, 1, 0.5, "DRAM", "inferred"},
                 {256, 0.5, 0.5, "L1+DRAM", "inferred"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MbCase c = counted_case(cases[i].l2_share, cases[i].miss_share);
        c.footprint_bytes = cases[i].mib * MIB;
        row->dram_read_bytes = row->dram_write_bytes = NAN;
        assert_string_equal(level_of(c), cases[i].level);
        assert_string_equal(row->flags, cases[i].flags);
    }
}

UNIT_TEST(only_pcie_has_the_limit_of_pcie) {
    const char *links[] = {"PCIe", "NVLink", "SoC"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        MbCase c = timed_case(0);
        mb_set_level(&c, links[i]);
        row->pcie_generation = 5;
        row->pcie_width = 16;
        level_of(c);
        assert_true(crosses_host_link(row));
        assert_string_equal(row->flags, i == 0 ? "over-limit" : "");
    }
}

UNIT_TEST(cache_traffic_is_not_credited_to_dram) {
    level_of(counted_case(1, 1));
    assert_near(row->peak_pct, 50, 1e-9);
    level_of(counted_case(1, 0.98));
    assert_near(row->peak_pct, 49, 1e-9);
    level_of(counted_case(1, 0.5));
    assert_true(isnan(row->peak_pct));
}

UNIT_TEST(the_limit_on_chip_follows_the_measured_clock) {
    level_of(counted_case(0.01, 0));
    assert_near(row->peak_pct, 12.5, 1e-9);
    MbCase c = timed_case(0);
    mb_set_level(&c, "shared");
    assert_string_equal(level_of(c), "shared");
    assert_near(row->peak_pct, 12.5, 1e-9);
}

UNIT_TEST(a_rate_above_its_limit_is_flagged) {
    const struct {
        double l2_share, value;
        const char *flags;
    } rates[] = {
        {1, 3990, ""}, {1, 4400, "over-limit"}, {0.01, 16000, ""}, {0.01, 16500, "over-limit"}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        MbCase c = counted_case(rates[i].l2_share, floor(rates[i].l2_share));
        row->value = rates[i].value;
        attribute_level(&c);
        assert_string_equal(row->flags, rates[i].flags);
    }
}

UNIT_TEST(a_latency_has_no_share_of_a_limit) {
    MbCase c = counted_case(1, 1);
    experiment.quantity = MB_LATENCY;
    attribute_level(&c);
    assert_string_equal(row->level, "DRAM");
    assert_true(isnan(row->peak_pct));
}

UNIT_TEST(counted_traffic_that_cannot_move_in_the_time_is_over_the_limit) {
    for (int is_possible = 0; is_possible < 2; is_possible++) {
        MbCase c = counted_case(1, 1);
        experiment.quantity = MB_RATE;
        row->dram_read_bytes = 2e9;
        row->l1_sectors = row->l2_sectors = 2e9 / MB_SECTOR_BYTES;
        row->time_us = is_possible ? 500 : 200;
        attribute_level(&c);
        assert_string_equal(row->flags, is_possible ? "" : "over-limit");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counted_traffic_that_cannot_move_in_the_time_is_over_the_limit),
        cmocka_unit_test(counters_name_each_level_that_served_a_fair_share),
        cmocka_unit_test(reads_merged_on_the_way_to_l2_are_not_credited_to_l1),
        cmocka_unit_test(dram_traffic_that_served_no_miss_names_no_level),
        cmocka_unit_test(without_counters_the_footprint_decides_and_the_row_says_so),
        cmocka_unit_test(a_level_that_no_counter_could_overrule_is_not_inferred),
        cmocka_unit_test(without_dram_counters_the_caches_are_still_counted),
        cmocka_unit_test(only_pcie_has_the_limit_of_pcie),
        cmocka_unit_test(cache_traffic_is_not_credited_to_dram),
        cmocka_unit_test(the_limit_on_chip_follows_the_measured_clock),
        cmocka_unit_test(a_rate_above_its_limit_is_flagged),
        cmocka_unit_test(a_latency_has_no_share_of_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
