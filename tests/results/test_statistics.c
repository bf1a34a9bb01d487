#include "harness/support/memory.h"
#include "harness/support/statistics.h"
#include "tests/unit.h"

#include <stdlib.h>

UNIT_TEST(the_median_is_the_middle_or_the_mean_of_two) {
    assert_near(median_of((double[]){9, 1, 5}, 3), 5, 0);
    assert_near(median_of((double[]){9, 1, 5, 1e9}, 4), 7, 0);
    assert_true(isnan(median_of(NULL, 0)));
    assert_true(isnan(estimate_median(NULL, 0).low));
}

// The ranks are those of the sign test's tables.
UNIT_TEST(the_interval_has_the_tabulated_ranks) {
    static const struct {
        size_t count, low_rank;
    } tabulated[] = {{1, 1},  {5, 1},  {6, 1},    {8, 1},     {9, 2},
                     {12, 3}, {20, 6}, {100, 40}, {1000, 469}};
    static double samples[1000];
    for (size_t i = 0; i < COUNT_OF(tabulated); i++) {
        size_t count = tabulated[i].count;
        for (size_t j = 0; j < count; j++) {
            samples[j] = (double)(count - j);
        }
        Estimate estimate = estimate_median(samples, count);
        assert_near(estimate.low, (double)tabulated[i].low_rank, 0);
        assert_near(estimate.high, (double)(count + 1 - tabulated[i].low_rank), 0);
    }
}

UNIT_TEST(the_interval_covers_the_median_of_a_long_tail) {
    enum { TRIALS = 4000, SAMPLES = 25 };
    unsigned seed = 1;
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double samples[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++) {
            samples[i] = (RAND_MAX + 1.0) / (rand_r(&seed) + 1.0); // Pareto, with median 2
        }
        Estimate estimate = estimate_median(samples, SAMPLES);
        covered += estimate.low <= 2 && 2 <= estimate.high;
    }
    assert_near((double)covered / TRIALS, 0.957, 0.012);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_is_the_middle_or_the_mean_of_two),
        cmocka_unit_test(the_interval_has_the_tabulated_ranks),
        cmocka_unit_test(the_interval_covers_the_median_of_a_long_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
