#include "harness/suite/descriptor.h"
#include "harness/suite/plan.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

static const MbAxis search_axes[] = {{"keys", "1,2,3", .quick = "2", .min = 1, .max = 1000000},
                                     {"dist", "log,flat", .categories = "log,flat,peaks"},
                                     {"bits", "32", .choices = "32,64", .omit_default = true}};
static const MbVariant search_variants[] = {{.name = "global"}, {.name = "tex1Dfetch"}};
static const MbExperiment search = {
    .name = "texture/search",
    .axes = MB_LIST(search_axes),
    .extra_points = "dist=peaks",
    .awkward_points = "keys=2,7; keys=9 bits=64",
    .variants = MB_LIST(search_variants),
};
static const MbAxis pitch_axes[] = {{"width", "4,8", .min = 4, .max = 64, .multiple_of = 4}};
static const MbVariant pitch_variants[] = {
    {.name = "linear"}, {.name = "pitched"}, {.name = "global"}};
static const MbExperiment pitch = {
    .name = "global/pitch",
    .axes = MB_LIST(pitch_axes),
    .variants = MB_LIST(pitch_variants),
};
static const MbExperiment *const experiments[] = {&search, &pitch, NULL};

typedef struct {
    const char *suites, *globs, *variants, *settings;
    Sizes sizes;
} Typed;

// Each point as "x params", with any variants that were asked for by number; or the problem.
static const char *planned(Typed typed) {
    static Problem outcome;
    Selection selection = {list_split(typed.suites, " "), list_split(typed.globs, " "),
                           list_split(typed.variants, " "), list_split(typed.settings, " "),
                           typed.sizes};
    Plan plan;
    outcome.text[0] = '\0';
    bool ok = plan_make(&plan, &selection, experiments, &outcome);
    for (size_t i = 0, cases = 0; ok && i < plan.point_count; i++) {
        const PlannedPoint *point = &plan.points[i];
        append_text(outcome.text, sizeof outcome.text, "%s%zu%s%s", i ? "; " : "", point->axis[0],
                    point->params[0] ? " " : "", point->params);
        for (size_t j = 0; typed.variants && j < point->case_count; j++) {
            append_text(outcome.text, sizeof outcome.text, " #%zu", point->variants[j]);
        }
        assert_int_equal(point->first_case, cases);
        cases += point->case_count;
    }
    plan_free(&plan);
    selection_free(&selection);
    return outcome.text;
}

#define PLAN(...) planned((Typed){__VA_ARGS__})

UNIT_TEST(a_full_run_sweeps_x_fastest_and_adds_the_extra_points) {
    assert_string_equal(PLAN(.sizes = SIZES_FULL), "1 dist=log; 2 dist=log; 3 dist=log; "
                                                   "1 dist=flat; 2 dist=flat; 3 dist=flat; "
                                                   "2 dist=peaks; 4; 8");
}

UNIT_TEST(quick_takes_the_quick_values_or_the_first) {
    assert_string_equal(PLAN(.sizes = SIZES_QUICK), "2 dist=log; 4");
}

UNIT_TEST(smoke_adds_awkward_points_but_none_twice) {
    assert_string_equal(PLAN(.sizes = SIZES_SMOKE),
                        "2 dist=log; 2 dist=peaks; 7 dist=log; 9 dist=log bits=64; 4");
}

UNIT_TEST(a_setting_replaces_the_values_only_where_its_axis_is) {
    assert_string_equal(PLAN(.settings = "KEYS=1K,5 keys=1000,1Ki dist=PEAKS"),
                        "1000 dist=peaks; 5 dist=peaks; 1024 dist=peaks; 4; 8");
}

UNIT_TEST(a_later_axis_is_left_out_at_its_default) {
    assert_string_equal(PLAN(.suites = "texture", .settings = "bits=32,64", .sizes = SIZES_QUICK),
                        "2 dist=log; 2 dist=log bits=64");
}

UNIT_TEST(names_are_globs_in_any_case) {
    assert_string_equal(PLAN(.globs = "*/PITCH"), "4; 8");
    assert_string_equal(PLAN(.variants = "global", .sizes = SIZES_QUICK), "2 dist=log #0; 4 #2");
    assert_string_equal(PLAN(.variants = "TEX*", .sizes = SIZES_QUICK), "2 dist=log #1");
}

UNIT_TEST(every_name_must_match_among_what_is_left) {
    assert_contains(PLAN(.suites = "texture nothing"), "unknown suite 'nothing'");
    assert_contains(PLAN(.suites = "global", .globs = "*/search"), "Choose from: global/pitch");
    assert_contains(PLAN(.variants = "linear", .settings = "keys=1"), "unknown axis 'keys'");
    assert_contains(PLAN(.settings = "key=1"), "Did you mean 'keys'?");
}

UNIT_TEST(values_outside_the_limits_are_refused) {
    assert_string_equal(PLAN(.globs = "*/pitch", .settings = "width=4,64"), "4; 64");
    const char *const bad[] = {"width=0", "width=68", "width=6", "keys=1.5", "bits=48", "keys=inf"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_contains(PLAN(.settings = bad[i]), "cannot be");
    }
}

UNIT_TEST(an_axis_holds_a_limited_number_of_values) {
    AxisValues values = {0};
    Problem problem;
    for (int value = 1; value <= MAX_AXIS_VALUES; value++) {
        assert_true(axis_parse(search_axes, format_count(value).text, &values, &problem));
    }
    assert_false(axis_parse(search_axes, "1M", &values, &problem));
    assert_string_equal(problem.text, "keys takes at most 256 values");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_run_sweeps_x_fastest_and_adds_the_extra_points),
        cmocka_unit_test(quick_takes_the_quick_values_or_the_first),
        cmocka_unit_test(smoke_adds_awkward_points_but_none_twice),
        cmocka_unit_test(a_setting_replaces_the_values_only_where_its_axis_is),
        cmocka_unit_test(a_later_axis_is_left_out_at_its_default),
        cmocka_unit_test(names_are_globs_in_any_case),
        cmocka_unit_test(every_name_must_match_among_what_is_left),
        cmocka_unit_test(values_outside_the_limits_are_refused),
        cmocka_unit_test(an_axis_holds_a_limited_number_of_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
