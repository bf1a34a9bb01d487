#include "harness/suite/plan.h"

#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Adds the values that `settings` give for `axis`.
static bool read_settings(const List *settings, const MbAxis *axis, AxisValues *values,
                          Problem *problem) {
    for (size_t i = 0; i < settings->count; i++) {
        const char *list = setting_values(settings->items[i], axis->name);
        if (list && !axis_parse(axis, list, values, problem)) {
            return false;
        }
    }
    return true;
}

static bool read_defaults(const MbAxis *axis, Sizes sizes, AxisValues *values, Problem *problem) {
    if (sizes == SIZES_FULL) {
        return axis_parse(axis, axis_default_values(axis), values, problem);
    }
    if (axis->quick) {
        return axis_parse(axis, axis->quick, values, problem);
    }
    values->items[values->count++] = axis_default(axis);
    return true;
}

static char *params_of(const MbExperiment *experiment, const size_t *values) {
    char *params;
    size_t bytes;
    FILE *out = must_have(open_memstream(&params, &bytes));
    for (size_t i = 1; i < experiment->axes.count; i++) {
        const MbAxis *axis = &experiment->axes.items[i];
        if (!axis->omit_default || values[i] != axis_default(axis)) {
            fprintf(out, "%s%s=%s", ftell(out) ? " " : "", axis->name,
                    axis_format(axis, values[i]).text);
        }
    }
    fclose(out);
    return params;
}

static bool is_planned(const Plan *plan, size_t count, const PlannedPoint *point) {
    size_t bytes = point->experiment->axes.count * sizeof *point->axis;
    while (count-- && plan->points[count].experiment == point->experiment) {
        if (memcmp(plan->points[count].axis, point->axis, bytes) == 0) {
            return true;
        }
    }
    return false;
}

// Adds every new combination of `values`, with x changing fastest.
static bool add_grid(Plan *plan, PlannedPoint pattern, const AxisValues *values, Problem *problem) {
    size_t axis_count = pattern.experiment->axes.count;
    size_t combinations = 1;
    for (size_t i = 0; i < axis_count; i++) {
        combinations *= values[i].count;
        if (plan->point_count + combinations > MAX_PLANNED_POINTS) {
            return problem_set(problem, "a run holds at most %d points", MAX_PLANNED_POINTS);
        }
    }
    size_t earlier_count = plan->point_count;
    for (size_t combination = 0; combination < combinations; combination++) {
        PlannedPoint point = pattern;
        // One block holds the values and, after them, the variants.
        point.axis = allocate_zeroed(axis_count + point.case_count, sizeof(size_t));
        point.variants =
            memcpy(point.axis + axis_count, pattern.variants, point.case_count * sizeof(size_t));
        for (size_t i = 0, rest = combination; i < axis_count; rest /= values[i++].count) {
            point.axis[i] = values[i].items[rest % values[i].count];
        }
        if (is_planned(plan, earlier_count, &point)) {
            free(point.axis);
            continue;
        }
        point.params = params_of(point.experiment, point.axis);
        point.first_case = plan->case_count;
        plan->case_count += point.case_count;
        plan->points = grow_by_one(plan->points, plan->point_count, sizeof point);
        plan->points[plan->point_count++] = point;
    }
    return true;
}

// Axes that `settings` leave alone take their values for `sizes`.
static bool add_points(Plan *plan, PlannedPoint pattern, const List *settings, Sizes sizes,
                       bool *was_set, Problem *problem) {
    AxisValues *values = allocate_zeroed(pattern.experiment->axes.count, sizeof *values);
    bool ok = true;
    for (size_t i = 0; ok && i < pattern.experiment->axes.count; i++) {
        const MbAxis *axis = &pattern.experiment->axes.items[i];
        ok = read_settings(settings, axis, &values[i], problem);
        *was_set |= values[i].count > 0;
        ok = ok && (values[i].count || read_defaults(axis, sizes, &values[i], problem));
    }
    ok = ok && add_grid(plan, pattern, values, problem);
    free(values);
    return ok;
}

// The caller frees `variants`.
static PlannedPoint select_variants(const Selection *selection, const MbExperiment *experiment) {
    PlannedPoint pattern = {.experiment = experiment,
                            .variants =
                                allocate_zeroed(experiment->variants.count, sizeof(size_t))};
    for (size_t i = 0; i < experiment->variants.count; i++) {
        if (selection_has_variant(selection, experiment, i)) {
            // The others are verified against variant 0, so it runs too.
            pattern.case_count +=
                i > 0 && !pattern.case_count && experiment->match_baseline.element;
            pattern.variants[pattern.case_count++] = i;
        }
    }
    return pattern;
}

static bool add_experiment(Plan *plan, const Selection *selection, const MbExperiment *experiment,
                           Problem *problem) {
    PlannedPoint pattern = select_variants(selection, experiment);
    Sizes sizes = selection_sizes(selection, experiment);
    bool was_set = false;
    bool ok = add_points(plan, pattern, &selection->settings, sizes, &was_set, problem);
    List groups =
        list_split(!was_set && sizes != SIZES_QUICK ? experiment->extra_points : NULL, ";");
    list_add_split(&groups, !was_set && sizes == SIZES_SMOKE ? experiment->awkward_points : NULL,
                   ";");
    for (size_t i = 0; ok && i < groups.count; i++) {
        List settings = list_split(groups.items[i], " ");
        ok =
            !settings.count || add_points(plan, pattern, &settings, SIZES_QUICK, &was_set, problem);
        list_free(&settings);
    }
    list_free(&groups);
    free(pattern.variants);
    return ok;
}

static bool add_health_cases(Plan *plan, const MbExperiment *experiment, Problem *problem) {
    Selection own = health_selection(experiment);
    const MbExperiment *const alone[] = {experiment, NULL};
    Problem cause;
    bool ok =
        selection_check(&own, alone, &cause) && add_experiment(plan, &own, experiment, &cause);
    selection_free(&own);
    return ok || problem_set(problem, "in .health_cases, %s", cause.text);
}

static bool is_selected(const Selection *selection, const MbExperiment *experiment) {
    return selection_has_experiment(selection, experiment) &&
           selection_has_any_variant(selection, experiment);
}

// A setting must suit at least one selected experiment that has its axis.
static bool check_setting(const Selection *selection, const char *setting,
                          const MbExperiment *const *experiments, Problem *problem) {
    bool is_refused = false;
    for (; *experiments; experiments++) {
        const MbExperiment *experiment = *experiments;
        if (!is_selected(selection, experiment)) {
            continue;
        }
        for (size_t i = 0; i < experiment->axes.count; i++) {
            const char *list = setting_values(setting, experiment->axes.items[i].name);
            Problem cause;
            if (list && axis_parse(&experiment->axes.items[i], list, &(AxisValues){0}, &cause)) {
                return true;
            }
            if (list && !is_refused) {
                is_refused = !problem_set(problem, "%s: %s", experiment->name, cause.text);
            }
        }
    }
    return !is_refused;
}

// A value that suits some experiments must not be refused because another has an axis of that name.
static bool is_left_out(Plan *plan, const Selection *selection, const MbExperiment *experiment) {
    Problem cause;
    bool is_refused = false;
    for (size_t i = 0; !is_refused && i < experiment->axes.count; i++) {
        is_refused = !read_settings(&selection->settings, &experiment->axes.items[i],
                                    &(AxisValues){0}, &cause);
    }
    if (is_refused && !list_has(&selection->experiment_globs, experiment->name)) {
        list_add(&plan->left_out, "%s: %s", experiment->name, cause.text);
        return true;
    }
    return false;
}

bool plan_make(Plan *plan, const Selection *selection, const MbExperiment *const *experiments,
               Problem *problem) {
    *plan = (Plan){.is_quick = selection->sizes != SIZES_FULL,
                   .is_for_health = selection->is_for_health};
    if (!selection_check(selection, experiments, problem)) {
        return false;
    }
    for (size_t i = 0; i < selection->settings.count; i++) {
        Problem cause;
        if (!check_setting(selection, selection->settings.items[i], experiments, &cause)) {
            return problem_set(problem, "%s", cause.text);
        }
    }
    for (; *experiments; experiments++) {
        Problem cause;
        if (is_selected(selection, *experiments) && !is_left_out(plan, selection, *experiments) &&
            !(selection->is_for_health ? add_health_cases(plan, *experiments, &cause)
                                       : add_experiment(plan, selection, *experiments, &cause))) {
            return problem_set(problem, "%s: %s", (*experiments)->name, cause.text);
        }
    }
    return plan->point_count || !plan->left_out.count ||
           problem_set(problem, "%s", plan->left_out.items[0]);
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->point_count; i++) {
        free(plan->points[i].axis);
        free(plan->points[i].params);
    }
    free(plan->points);
    list_free(&plan->left_out);
    *plan = (Plan){0};
}

void plan_separate_variants(Plan *plan) {
    PlannedPoint all = plan->points[0];
    plan->points = must_have(reallocarray(plan->points, all.case_count, sizeof all));
    plan->point_count = all.case_count;
    for (size_t i = 0; i < all.case_count; i++) {
        plan->points[i] =
            (PlannedPoint){all.experiment, all.axis, all.params, &all.variants[i], 1, i};
    }
}

const Input *find_input(const Inputs *inputs, const char *name) {
    for (size_t i = 0; i < inputs->count; i++) {
        if (same_text(inputs->at[i].name, name)) {
            return &inputs->at[i];
        }
    }
    return NULL;
}
