#include "harness/core/sampler.h"
#include "harness/suite/point.h"
#include "tests/unit.h"

// Evenly spread from 1 - spread to 1 + spread.
static Samples samples_of(size_t count, double spread, double seconds_spent) {
    Samples samples = {.count = count, .seconds_spent = seconds_spent};
    for (size_t i = 0; i < count; i++) {
        samples.values[i] = 1 + spread - 2 * spread * (double)i / (double)(count - 1);
    }
    return samples;
}

static bool wants_more(size_t count, double spread, double own_seconds, double point_seconds) {
    Samples samples = samples_of(count, spread, own_seconds);
    return samples_want_more(&samples, point_seconds, 0.1);
}

UNIT_TEST(short_launches_are_repeated_within_bounds) {
    assert_int_equal(launches_per_sample(1e6, 400), 1);
    assert_int_equal(launches_per_sample(150, 400), 3);
    assert_int_equal(launches_per_sample(0.01, 400), 128);
    assert_int_equal(launches_per_sample(0, 400), 128);
}

UNIT_TEST(a_tight_interval_ends_the_sampling_after_six) {
    assert_true(wants_more(5, 0, 0, 0));
    assert_false(wants_more(6, 0.004, 0, 0));
    assert_true(wants_more(6, 0.006, 0, 0));
}

static bool long_samples_want_more(size_t count, double spread) {
    Samples samples = samples_of(count, spread, 0);
    samples.timed_us = 1000 * (double)count;
    return samples_want_more(&samples, 0, 0.1);
}

UNIT_TEST(four_long_samples_are_enough_if_they_agree_closely) {
    assert_true(long_samples_want_more(3, 0));
    assert_false(long_samples_want_more(4, 0.002));
    assert_true(long_samples_want_more(4, 0.003));
}

UNIT_TEST(noise_is_sampled_until_time_or_room_is_spent) {
    assert_true(wants_more(MAX_SAMPLES - 1, 0.5, 0, 0));
    assert_false(wants_more(MAX_SAMPLES, 0.5, 0, 0));
    assert_false(wants_more(7, 0.5, 0, 10));
}

UNIT_TEST(a_host_bound_case_stops_at_twelve) {
    for (size_t count = 11; count <= 12; count++) {
        Samples samples = samples_of(count, 0.5, 0);
        samples.are_host_bound = true;
        assert_int_equal(samples_want_more(&samples, 0, 0.1), count < 12);
    }
}

static bool quick_samples_want_more(size_t count, double spread) {
    Samples samples = samples_of(count, spread, 0);
    samples.are_quick = true;
    return samples_want_more(&samples, 0, 0.1);
}

UNIT_TEST(a_quick_run_takes_three_samples_or_up_to_twelve_noisy_ones) {
    assert_true(quick_samples_want_more(2, 0));
    assert_false(quick_samples_want_more(3, 0.004));
    assert_true(quick_samples_want_more(3, 0.006));
    assert_false(quick_samples_want_more(6, 0.019));
    assert_true(quick_samples_want_more(6, 0.021));
    assert_false(quick_samples_want_more(12, 0.5));
}

UNIT_TEST(a_slow_case_stops_at_three_and_its_neighbours_do_not) {
    assert_true(wants_more(2, 0.5, 10, 10));
    assert_false(wants_more(3, 0.5, 10, 10));
    assert_true(wants_more(3, 0, 0.001, 10));
}

UNIT_TEST(only_a_wide_interval_is_noisy) {
    Samples steady = samples_of(7, 0.019, 0), unsteady = samples_of(7, 0.021, 0);
    assert_false(estimate_is_noisy(samples_estimate(&steady)));
    assert_true(estimate_is_noisy(samples_estimate(&unsteady)));
    assert_false(estimate_is_noisy((Estimate){0, 0, 0}));

    Samples with_outlier = samples_of(20, 0.001, 0);
    with_outlier.values[3] = 1000;
    assert_false(estimate_is_noisy(samples_estimate(&with_outlier)));
}

static void assert_estimate(Estimate estimate, double median, double low, double high) {
    assert_near(estimate.median, median, 1e-9);
    assert_near(estimate.low, low, 1e-9);
    assert_near(estimate.high, high, 1e-9);
}

UNIT_TEST(the_longest_time_is_the_lowest_rate) {
    Estimate sampled = {.median = 4, .low = 2, .high = 5};
    assert_estimate(estimate_in_unit(sampled, MB_BANDWIDTH, 1e6), 250, 200, 500);
    assert_estimate(estimate_in_unit(sampled, MB_RATE, 1e3), 0.25, 0.2, 0.5);
    assert_estimate(estimate_in_unit(sampled, MB_TIME, 10), 0.4, 0.2, 0.5);
    assert_estimate(estimate_in_unit(sampled, MB_LATENCY, 10), 4, 2, 5);
    assert_estimate(estimate_in_unit(sampled, MB_ERROR_RATE, 10), 4, 2, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_launches_are_repeated_within_bounds),
        cmocka_unit_test(a_tight_interval_ends_the_sampling_after_six),
        cmocka_unit_test(four_long_samples_are_enough_if_they_agree_closely),
        cmocka_unit_test(noise_is_sampled_until_time_or_room_is_spent),
        cmocka_unit_test(a_host_bound_case_stops_at_twelve),
        cmocka_unit_test(a_quick_run_takes_three_samples_or_up_to_twelve_noisy_ones),
        cmocka_unit_test(a_slow_case_stops_at_three_and_its_neighbours_do_not),
        cmocka_unit_test(only_a_wide_interval_is_noisy),
        cmocka_unit_test(the_longest_time_is_the_lowest_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
