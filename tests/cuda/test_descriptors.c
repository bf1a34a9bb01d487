// Mistakes in the real experiments' descriptors, which would otherwise show only on a GPU.
#include "bench/experiments.h"
#include "harness/measure/descriptor.h"
#include "harness/measure/plan.h"
#include "tests/unit.h"

#define FOR_EACH_EXPERIMENT(experiment)                                                            \
    for (const Experiment *const *next = all_experiments, *(experiment); ((experiment) = *next);   \
         next++)

#define assert_of(experiment, condition)                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s: not true that %s", (experiment)->name, #condition);                      \
        }                                                                                          \
    } while (0)

static bool is_set(const char *text) {
    return text && *text;
}

static Plan plan_of(const Experiment *experiment, Sizes sizes) {
    Plan plan;
    Problem problem;
    const Experiment *const alone[] = {experiment, NULL};
    if (!plan_make(&plan, &(Selection){.sizes = sizes}, alone, &problem)) {
        fail_msg("%s", problem.text);
    }
    return plan;
}

static size_t times_planned(const Plan *plan, const PlannedPoint *point) {
    size_t times = 0;
    for (size_t i = 0; i < plan->point_count; i++) {
        times += memcmp(plan->points[i].axis, point->axis, sizeof point->axis) == 0;
    }
    return times;
}

static int variants_named(const Experiment *experiment, const char *name) {
    int count = 0;
    for (int i = 0; i < experiment_variant_count(experiment); i++) {
        count += strcmp(experiment->variants[i].name, name) == 0;
    }
    return count;
}

UNIT_TEST(each_has_its_own_name_and_a_question) {
    List names = {0};
    FOR_EACH_EXPERIMENT(experiment) {
        assert_of(experiment, strchr(experiment->name, '/'));
        assert_of(experiment, !list_has(&names, experiment->name));
        assert_of(experiment, is_set(experiment->question) && strchr(experiment->question, '?'));
        assert_of(experiment, is_set(experiment->work_name));
        assert_of(experiment, experiment->revision >= 1);
        list_add_once(&names, experiment->name);
    }
    assert_true(list_has(&names, "texture/search"));
    list_free(&names);
}

UNIT_TEST(the_hooks_that_are_needed_are_there) {
    FOR_EACH_EXPERIMENT(experiment) {
        assert_of(experiment, experiment->describe && experiment->launch);
        assert_of(experiment, experiment->verify && experiment->expect);
        bool reports_a_figure = experiment->unit == UNIT_CYCLES || experiment->unit == UNIT_PERCENT;
        assert_of(experiment, reports_a_figure == (experiment->figure != NULL));
        assert_of(experiment, experiment->caches != CACHES_PREPARED || experiment->prepare);
    }
}

UNIT_TEST(variants_are_described_and_contrasted_with_others) {
    FOR_EACH_EXPERIMENT(experiment) {
        assert_of(experiment, experiment_variant_count(experiment) > 0);
        for (int i = 0; i < experiment_variant_count(experiment); i++) {
            const Variant *variant = &experiment->variants[i];
            assert_of(experiment, variants_named(experiment, variant->name) == 1);
            assert_of(experiment, !strpbrk(variant->name, ", ")); // --variant splits there
            assert_of(experiment, is_set(variant->about));
            if (variant->versus) {
                assert_of(experiment, variants_named(experiment, variant->versus) == 1);
                assert_of(experiment, strcmp(variant->versus, variant->name) != 0);
            }
        }
    }
}

UNIT_TEST(no_plan_is_empty_or_repeats_a_point) {
    FOR_EACH_EXPERIMENT(experiment) {
        for (Sizes sizes = SIZES_FULL; sizes <= SIZES_SMOKE; sizes++) {
            Plan plan = plan_of(experiment, sizes);
            assert_of(experiment, plan.point_count > 0);
            for (size_t i = 0; i < plan.point_count; i++) {
                assert_of(experiment, times_planned(&plan, &plan.points[i]) == 1);
            }
            plan_free(&plan);
        }
    }
}

UNIT_TEST(quick_points_are_among_the_default_ones) {
    FOR_EACH_EXPERIMENT(experiment) {
        Plan full = plan_of(experiment, SIZES_FULL);
        Plan quick = plan_of(experiment, SIZES_QUICK);
        for (size_t i = 0; i < quick.point_count; i++) {
            assert_of(experiment, times_planned(&full, &quick.points[i]) > 0);
        }
        plan_free(&quick);
        plan_free(&full);
    }
}

// The planner passes over a setting that is for no axis, so a misspelt one would test nothing.
static bool names_only_axes(const Experiment *experiment, const char *points) {
    List settings = list_split(points, " ");
    size_t known = 0;
    for (size_t i = 0; i < settings.count; i++) {
        for (size_t axis = 0; axis < experiment_axis_count(experiment); axis++) {
            known += setting_values(settings.items[i], &experiment->axes[axis]) != NULL;
        }
    }
    bool all_known = known == settings.count;
    list_free(&settings);
    return all_known;
}

UNIT_TEST(points_off_the_grid_name_real_axes) {
    FOR_EACH_EXPERIMENT(experiment) {
        assert_of(experiment, names_only_axes(experiment, experiment->extra_points));
        assert_of(experiment, names_only_axes(experiment, experiment->awkward_points));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_has_its_own_name_and_a_question),
        cmocka_unit_test(the_hooks_that_are_needed_are_there),
        cmocka_unit_test(variants_are_described_and_contrasted_with_others),
        cmocka_unit_test(no_plan_is_empty_or_repeats_a_point),
        cmocka_unit_test(quick_points_are_among_the_default_ones),
        cmocka_unit_test(points_off_the_grid_name_real_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
