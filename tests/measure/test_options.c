#include "bench/command.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

static Options *options;
static Problem problem;

static const MbInput inputs[] = {{"table"}};
static const MbExperiment search = {.inputs = MB_LIST(inputs)};
MB_REGISTER(search)

static bool parse_arguments(char **argv) {
    int argc = 0;
    while (argv[argc]) {
        argc++;
    }
    options = LASTING(Options);
    return options_parse(options, RUN, argc, argv, &problem) &&
           run_command.check(options, &problem);
}

#define parse(...) parse_arguments((char *[]){"bench", __VA_ARGS__, NULL})

UNIT_TEST(defaults_select_everything_on_the_first_gpu) {
    assert_true(parse(NULL));
    assert_string_equal(options->settings.device, "0");
    assert_int_equal(options->settings.seed, 1);
    assert_int_equal(options->settings.counters, COUNTERS_AUTO);
    assert_int_equal(options->selection.sizes, SIZES_FULL);
    assert_null(options->out);
}

UNIT_TEST(health_has_defaults_of_its_own) {
    options = LASTING(Options);
    assert_true(options_parse(options, HEALTH, 1, (char *[]){"health", NULL}, &problem));
    assert_string_equal(options->settings.device, "all");
    assert_true(options->settings.stall_seconds == 5 && options->settings.seed == 1);
}

UNIT_TEST(lists_add_up_and_single_values_are_replaced) {
    assert_true(
        parse("--suite", "a, b", "--suite=c", "--seed=5", "--seed", "4Ki", "--counters=OFF"));
    assert_int_equal(options->selection.suites.count, 3);
    assert_string_equal(options->selection.suites.items[1], "b");
    assert_int_equal(options->settings.seed, 4096);
    assert_int_equal(options->settings.counters, COUNTERS_OFF);
}

UNIT_TEST(smoke_includes_quick_in_either_order) {
    assert_true(parse("--smoke", "--quick"));
    assert_int_equal(options->selection.sizes, SIZES_SMOKE);
    assert_true(parse("--quick", "--smoke"));
    assert_int_equal(options->selection.sizes, SIZES_SMOKE);
}

UNIT_TEST(numbers_must_be_whole_and_in_range) {
    char *const bad[] = {"--seed=-1",    "--seed=1.5",     "--seed=4Gi",  "--seed=nan",
                         "--timeout=0",  "--column=0",     "--device=-1", "--column=-0",
                         "--column=--1", "--column=-1001", "--skip=-1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse(bad[i]));
        assert_contains(problem.text, ", not '");
    }
    assert_true(parse("--seed=0", "--timeout=1", "--table=mesh", "--column=3"));
    assert_int_equal(options->inputs.column, 3);
    assert_true(parse("--table=mesh", "--column", "-2", "--skip", "4", "--sort"));
    assert_true(options->inputs.column == -2 && options->inputs.skip == 4 &&
                options->inputs.accepts_any_order);
}

UNIT_TEST(a_forgotten_value_does_not_swallow_the_next_option) {
    assert_false(parse("--label", "--anonymous"));
    assert_string_equal(problem.text, "--label needs a value");
    assert_false(parse("--out", ""));
    assert_false(parse("--suite", ","));
    assert_true(parse("--label=--anonymous", "--out", "-"));
    assert_string_equal(options->label, "--anonymous");
}

UNIT_TEST(a_label_is_one_short_line_of_utf8) {
    char longest[202] = "";
    memset(longest, 'a', 200);
    assert_true(parse("--label", longest));
    longest[200] = 'a';
    assert_false(parse("--label", longest));
    assert_true(parse("--label", "caf\xC3\xA9"));
    assert_false(parse("--label", "caf\xE9"));
    assert_false(parse("--label", "two\nlines"));
}

UNIT_TEST(options_that_contradict_are_refused) {
    assert_false(parse("--profile", "--counters=on"));
    assert_false(parse("--column=2"));
    assert_false(parse("--skip=2"));
    assert_false(parse("--sort"));
    assert_false(parse("--device=all", "--out=one.csv"));
    assert_true(parse("--device=all", "--out=new/"));
    assert_true(parse("--device=all", "--out=."));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_select_everything_on_the_first_gpu),
        cmocka_unit_test(health_has_defaults_of_its_own),
        cmocka_unit_test(lists_add_up_and_single_values_are_replaced),
        cmocka_unit_test(smoke_includes_quick_in_either_order),
        cmocka_unit_test(numbers_must_be_whole_and_in_range),
        cmocka_unit_test(a_forgotten_value_does_not_swallow_the_next_option),
        cmocka_unit_test(a_label_is_one_short_line_of_utf8),
        cmocka_unit_test(options_that_contradict_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
