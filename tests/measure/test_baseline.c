#include "harness/core/device.h"
#include "harness/suite/point.h"
#include "tests/unit.h"

#include <stdlib.h>

// The second output's note, after the first has been the baseline's.
static const char *note_of(MbTolerance tolerance, const void *first, const void *second,
                           size_t bytes) {
    static Measurement measurement;
    const MbDevice device = {.memory_bytes = 16 * MB_GIB};
    PointData point = {&(MbExperiment){.match_baseline = tolerance}, &device,
                       .allocations = allocations_begin(&device)};
    Baseline baseline = {0};
    measurement_reset(&measurement);
    for (int variant = 0; variant < 2; variant++) {
        MbCase c = {&point, &measurement, variant};
        mb_allocate_output(&c, bytes);
        if (variant == 0) {
            baseline_make_references(&c);
        }
        baseline_pair(&baseline, &c);
        memcpy(mb_output(&c), variant ? second : first, bytes);
        for (Start start = ON_POISON; start <= ON_NUMBERS; start++) {
            (variant ? baseline_match : baseline_learn)(&baseline, &c, start);
        }
        free(c.outputs);
    }
    allocations_release(&point.allocations);
    free(point.guarded);
    free(baseline.references);
    return measurement.row.note;
}

// NOLINTBEGIN(bugprone-macro-parentheses): each argument is an element of a list
#define NOTE(type, element, relative, absolute, first, second)                                     \
    note_of((MbTolerance){element, relative, absolute}, (type[]){1, first}, (type[]){1, second},   \
            2 * sizeof(type))

// NOLINTEND(bugprone-macro-parentheses)

UNIT_TEST(each_type_is_read_as_its_numbers) {
    assert_string_equal(NOTE(uint16_t, MB_HALF, 1e-3, 0, 0xBC00, 0xBC01), "");
    assert_contains(NOTE(uint16_t, MB_HALF, 1e-3, 0, 0xBC00, 0xBC02), "is -1.00195312 and not -1");
    assert_contains(NOTE(uint16_t, MB_HALF, 0, 0, 0x0001, 0x7C00), "is inf and not 5.96046448e-08");
    assert_string_equal(NOTE(uint16_t, MB_BFLOAT16, 1e-2, 0, 0x4000, 0x4001), "");
    assert_contains(NOTE(uint16_t, MB_BFLOAT16, 1e-2, 0, 0x4000, 0x4002), "is 2.03125 and not 2");
    assert_string_equal(NOTE(double, MB_DOUBLE, 0, 1e-12, 0, 1e-12), "");
    assert_contains(NOTE(double, MB_DOUBLE, 1, 1e-12, 0, 2e-12), "1 of 2 elements differ");
    assert_contains(NOTE(int, MB_EXACT, 0, 0, 7, 8), "1 of 8 bytes differ");
}

UNIT_TEST(every_half_has_its_value) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
        double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                      : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                     : ldexp(fraction, -24);
        double value = value_of_bits(bits, MB_HALF);
        assert_true(isnan(size) ? isnan(value) : value == (bits >> 15 ? -size : size));
    }
}

UNIT_TEST(seeded_numbers_are_ordinary_and_never_poison) {
    for (MbElement element = MB_HALF; element <= MB_DOUBLE; element++) {
        for (size_t i = 0; i < 10000; i++) {
            double size = fabs(value_of_bits(number_bits(element, i), element));
            assert_true(size >= 0.0625 && size < 1);
            assert_true(number_bits(MB_EXACT, i) < 0xFF);
        }
    }
}

UNIT_TEST(sixteen_bit_types_allow_three_last_places_by_default) {
    assert_string_equal(NOTE(uint16_t, MB_BFLOAT16, 0, 0, 0x4000, 0x4003), "");
    assert_contains(NOTE(uint16_t, MB_BFLOAT16, 0, 0, 0x4000, 0x4007), "differ");
    assert_string_equal(NOTE(uint16_t, MB_HALF, 0, 0, 0x4000, 0x4003), "");
    assert_contains(NOTE(uint16_t, MB_HALF, 0, 0, 0x4000, 0x4007), "differ");
    assert_contains(NOTE(uint32_t, MB_FLOAT, 0, 0, 0x40000000, 0x40000001), "differ");
}

UNIT_TEST(masked_scores_do_not_widen_the_default_tolerance) {
    const uint16_t masked = 0xFF7F, one = 0x3F80, two = 0x4000;
    assert_contains(note_of((MbTolerance){MB_BFLOAT16}, (uint16_t[]){masked, masked, one, one},
                            (uint16_t[]){masked, masked, one, two}, 4 * sizeof one),
                    "1 of 4 elements differ");
}

UNIT_TEST(infinity_and_nan_match_only_themselves) {
    assert_string_equal(NOTE(float, MB_FLOAT, 0, 0, 0.0F, -0.0F), "");
    assert_string_equal(NOTE(float, MB_FLOAT, 1, 0, NAN, -NAN), "");
    assert_contains(NOTE(float, MB_FLOAT, 1, 0, INFINITY, 1e30F), "differ");
    assert_contains(NOTE(float, MB_FLOAT, 1, 0, NAN, 1), "differ");
}

UNIT_TEST(poison_is_a_result_only_among_integers) {
    assert_contains(NOTE(uint32_t, MB_FLOAT, 0, 0, UINT32_MAX, UINT32_MAX),
                    "1 of 2 elements were not written");
    assert_contains(NOTE(uint32_t, MB_FLOAT, 0, 0, 0x7FFFFFFF, UINT32_MAX), "not written");
    assert_string_equal(NOTE(int, MB_EXACT, 0, 0, -1, -1), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_is_read_as_its_numbers),
        cmocka_unit_test(every_half_has_its_value),
        cmocka_unit_test(seeded_numbers_are_ordinary_and_never_poison),
        cmocka_unit_test(sixteen_bit_types_allow_three_last_places_by_default),
        cmocka_unit_test(masked_scores_do_not_widen_the_default_tolerance),
        cmocka_unit_test(infinity_and_nan_match_only_themselves),
        cmocka_unit_test(poison_is_a_result_only_among_integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
