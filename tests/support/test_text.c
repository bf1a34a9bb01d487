#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/unit.h"

#include <stdlib.h>

static double parsed(const char *text) {
    double count = NAN;
    assert_true(parse_count(text, &count));
    return count;
}

UNIT_TEST(counts_take_decimal_and_binary_suffixes) {
    assert_near(parsed("16M"), 16e6, 0);
    assert_near(parsed("16Mi"), 16777216, 0);
    assert_near(parsed("4gi"), 4294967296.0, 0);
    assert_near(parsed("4.1M"), 4100000, 0);
    assert_near(parsed("1e3"), 1000, 0);
}

UNIT_TEST(other_text_is_no_count) {
    const char *const texts[] = {"", "K", "12abc", "nan", "inf", "0x10", "1 K", "1KK", " 1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        double count;
        assert_false(parse_count(texts[i], &count));
    }
}

UNIT_TEST(formatted_counts_read_back_exactly) {
    assert_string_equal(format_count(128e6).text, "128M");
    assert_string_equal(format_count(65536).text, "64Ki");
    assert_string_equal(format_count(8191).text, "8191");
    assert_string_equal(format_count(0).text, "0");
    unsigned seed = 1;
    for (int i = 0; i < 10000; i++) {
        double count = rand_r(&seed) % 5000 * pow(i % 2 ? 10 : 8, rand_r(&seed) % 11);
        assert_near(parsed(format_count(count).text), count, 0);
    }
}

UNIT_TEST(figures_keep_three_digits) {
    assert_string_equal(format_figure(0.11234).text, "0.112");
    assert_string_equal(format_figure(32).text, "32.0");
    assert_string_equal(format_figure(99.96).text, "100");
    assert_string_equal(format_figure(3229.4).text, "3229");
    assert_string_equal(format_bytes(1023).text, "1023 B");
    assert_string_equal(format_bytes(1.5 * 0x1p30).text, "1.5 GiB");
}

UNIT_TEST(a_typo_gets_the_nearest_name) {
    const char *const suites[] = {"global", "texture", "local"};
    Problem problem;
    problem_unknown_name(&problem, "suite", "textrue", suites, COUNT_OF(suites));
    assert_contains(problem.text, "Did you mean 'texture'?");
    problem_unknown_name(&problem, "axis", "kyes", (const char *[]){"bytes", "keys"}, 2);
    assert_contains(problem.text, "Did you mean 'keys'?");
    problem_unknown_name(&problem, "option", "--json", (const char *[]){"--set"}, 1);
    assert_contains(problem.text, "Choose from: --set");
    problem_unknown_name(&problem, "suite", "zzzzzz", suites, COUNT_OF(suites));
    assert_string_equal(problem.text,
                        "unknown suite 'zzzzzz'. Choose from: global, texture, local");
}

UNIT_TEST(only_text_that_a_chart_can_hold_is_utf8) {
    const char *const sound[] = {"", "plain", "a\xc2\xb5s", "\xe2\x82\xac", "\xf4\x8f\xbf\xbd!"};
    const char *const unsound[] = {"\xb5s",        "a\xc2",        "\xc0\xaf",
                                   "\xed\xa0\x80", "\xef\xbf\xbe", "\xf4\x90\x80\x80",
                                   "\xc2\xb5\xff", "\xe2\x82z"};
    for (size_t i = 0; i < COUNT_OF(sound); i++) {
        assert_true(is_utf8(sound[i]));
    }
    for (size_t i = 0; i < COUNT_OF(unsound); i++) {
        assert_false(is_utf8(unsound[i]));
    }
}

UNIT_TEST(an_array_outlasts_a_pool_in_which_it_grew) {
    size_t *numbers = pool_grow(NULL, 0, sizeof *numbers);
    List words = {0};
    Pool pool;
    pool_begin(&pool);
    for (size_t i = 1; i < 1000; i++) {
        numbers = pool_grow(numbers, i, sizeof *numbers);
        numbers[i] = i;
        list_add(&words, "%zu", i);
        List brief = list_split("a b c", " ");
        list_free(&brief);
    }
    pool_leave(&pool);
    words = list_copy(words);
    pool_end(&pool);
    assert_int_equal(numbers[999], 999);
    assert_string_equal(words.items[998], "999");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_take_decimal_and_binary_suffixes),
        cmocka_unit_test(other_text_is_no_count),
        cmocka_unit_test(formatted_counts_read_back_exactly),
        cmocka_unit_test(figures_keep_three_digits),
        cmocka_unit_test(a_typo_gets_the_nearest_name),
        cmocka_unit_test(only_text_that_a_chart_can_hold_is_utf8),
        cmocka_unit_test(an_array_outlasts_a_pool_in_which_it_grew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
