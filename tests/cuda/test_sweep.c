// The counter check of the bandwidth experiments, on figures that are given to it.
#include "harness/suite/case.h"
#include "kernels/common/sweep_case.h"
#include "tests/unit.h"

static const char *verdict(SweepPath path, size_t bytes, double l1_hit_pct) {
    static const MbExperiment experiment = {.counters = "texture_sectors"};
    static const MbDevice h200 = {.shared_bytes_per_block = 227 << 10, .l2_bytes = 60 << 20};
    static Measurement measurement;
    measurement_reset(&measurement);
    measurement.row.l1_hit_pct = l1_hit_pct;
    expect_sweep(&(MbCase){&(PointData){&experiment, &h200}, &measurement,
                           .state = &(SweepCase){.sweep.path = path}, .footprint_bytes = bytes});
    return measurement.row.evidence;
}

UNIT_TEST(a_set_that_fits_l1_must_hit_there_unless_it_is_bypassed) {
    assert_string_equal(verdict(LOAD_16_BYTES, 32 * MB_KIB, 99.9), "confirmed");
    assert_string_equal(verdict(LOAD_16_BYTES, 32 * MB_KIB, 90), "refuted");
    assert_string_equal(verdict(LOAD_16_BYTES, 192 * MB_KIB, 0), "refuted");
    assert_string_equal(verdict(LOAD_PAST_L1, 32 * MB_KIB, 0), "confirmed");
    assert_string_equal(verdict(LOAD_PAST_L1, 32 * MB_KIB, 99.9), "refuted");
}

UNIT_TEST(a_much_larger_set_may_hit_seldom_but_not_as_if_it_were_small) {
    for (size_t bytes = 512 * MB_KIB; bytes <= 4 * MB_MIB; bytes *= 2) {
        assert_string_equal(verdict(FETCH_FLOAT, bytes, 0), "confirmed");
    }
    assert_string_equal(verdict(FETCH_FLOAT, MB_MIB, 7.29), "confirmed"); // in blocks of 512
    assert_string_equal(verdict(FETCH_FLOAT, MB_MIB, 99), "refuted");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_that_fits_l1_must_hit_there_unless_it_is_bypassed),
        cmocka_unit_test(a_much_larger_set_may_hit_seldom_but_not_as_if_it_were_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
