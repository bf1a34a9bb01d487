#include "harness/suite/case.h"
#include "tests/unit.h"

static Measurement measurement;
static MbCase c = {.measurement = &measurement};

#define assert_verdict(expectation, verdict)                                                       \
    do {                                                                                           \
        measurement_reset(&measurement);                                                           \
        expectation;                                                                               \
        assert_string_equal(measurement.row.evidence, verdict);                                    \
    } while (0)

UNIT_TEST(bounds_belong_to_the_range) {
    assert_verdict(mb_expect_between(&c, "loads", 1, 1, 2), "confirmed");
    assert_verdict(mb_expect_between(&c, "loads", 2, 1, 2), "confirmed");
    assert_verdict(mb_expect_between(&c, "loads", 0.99, 1, 2), "refuted");
    assert_verdict(mb_expect_between(&c, "loads", 2.01, 1, 2), "refuted");
    assert_verdict(mb_expect_at_least(&c, "loads", 1e12, 5), "confirmed");
    assert_verdict(mb_expect_at_least(&c, "loads", 4, 5), "refuted");
}

UNIT_TEST(tolerance_is_a_share) {
    assert_verdict(mb_expect_near(&c, "bytes", 109, 100, 0.1), "confirmed");
    assert_verdict(mb_expect_near(&c, "bytes", 111, 100, 0.1), "refuted");
    assert_verdict(mb_expect_near(&c, "bytes", 89, 100, 0.1), "refuted");
}

UNIT_TEST(what_should_be_absent_must_be_exactly_none) {
    assert_verdict(mb_expect_only_if(&c, false, "fetches", 0, 5), "confirmed");
    assert_verdict(mb_expect_only_if(&c, false, "fetches", 0.001, 5), "refuted");
    assert_verdict(mb_expect_only_if(&c, true, "fetches", 5, 5), "confirmed");
    assert_verdict(mb_expect_only_if(&c, true, "fetches", 0, 5), "refuted");
}

UNIT_TEST(what_was_not_counted_decides_and_explains_nothing) {
    assert_verdict(mb_expect_between(&c, "loads", NAN, 1, 2), "");

    assert_string_equal(measurement.row.why_name, "");
    assert_string_equal(measurement.row.expected, "");
}

UNIT_TEST(one_miss_refutes_and_the_first_figure_explains) {
    assert_verdict(mb_expect_between(&c, "loads", 150, 100, 200), "confirmed");
    mb_expect_at_least(&c, "stores", 0, 500);
    mb_expect_between(&c, "spills", 0, 0, 0);
    assert_string_equal(measurement.row.evidence, "refuted");
    assert_string_equal(measurement.row.why_name, "loads");
    assert_near(measurement.row.why, 150, 0);
    assert_string_equal(measurement.row.expected, "loads: 150, expected 100 to 200; "
                                                  "stores: 0, but expected 500 or more; "
                                                  "spills: 0, expected 0");
}

UNIT_TEST(ecc_and_a_display_excuse_some_dram_traffic_but_not_twice_as_much) {
    const struct {
        bool has_inline_ecc, has_watchdog;
        double share;
        const char *verdict;
    } cases[] = {{false, false, 1.02, "confirmed"}, {false, false, 1.1, "refuted"},
                 {true, false, 1.25, "confirmed"},  {false, true, 1.1, "confirmed"},
                 {true, true, 2, "refuted"},        {true, true, 0.9, "refuted"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        MbDevice t4 = {.l2_bytes = 4 * MB_MIB,
                       .has_watchdog = cases[i].has_watchdog,
                       .has_inline_ecc = cases[i].has_inline_ecc};
        MbCase copy = {&(PointData){.device = &t4}, &measurement, .work = MB_GIB,
                       .launch_us = 4000};
        measurement_reset(&measurement);
        measurement.row.dram_read_bytes = cases[i].share * copy.work;
        measurement.row.dram_write_bytes = 0;
        mb_expect_dram_traffic(&copy, MB_GIB);
        assert_string_equal(measurement.row.evidence, cases[i].verdict);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_belong_to_the_range),
        cmocka_unit_test(tolerance_is_a_share),
        cmocka_unit_test(what_should_be_absent_must_be_exactly_none),
        cmocka_unit_test(what_was_not_counted_decides_and_explains_nothing),
        cmocka_unit_test(one_miss_refutes_and_the_first_figure_explains),
        cmocka_unit_test(ecc_and_a_display_excuse_some_dram_traffic_but_not_twice_as_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
