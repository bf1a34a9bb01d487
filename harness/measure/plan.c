#include "harness/measure/plan.h"

#include "harness/measure/axis.h"
#include "harness/measure/descriptor.h"
#include "harness/support/memory.h"

#include <stdlib.h>
#include <string.h>

// Adds the values that `settings` give for `axis`.
static bool read_settings(const List *settings, const Axis *axis, AxisValues *values,
                          Problem *problem) {
    for (size_t i = 0; i < settings->count; i++) {
        const char *list = setting_values(settings->items[i], axis);
        if (list && !axis_parse(axis, list, values, problem)) {
            return false;
        }
    }
    return true;
}

static bool read_defaults(const Axis *axis, Sizes sizes, AxisValues *values, Problem *problem) {
    if (sizes == SIZES_FULL) {
        return axis_parse(axis, axis->values, values, problem);
    }
    if (axis->quick) {
        return axis_parse(axis, axis->quick, values, problem);
    }
    values->items[values->count++] = axis_default(axis);
    return true;
}

static void write_params(PlannedPoint *point) {
    for (size_t i = 1; i < experiment_axis_count(point->experiment); i++) {
        const Axis *axis = &point->experiment->axes[i];
        if (!axis->omit_default || point->axis[i] != axis_default(axis)) {
            append_text(point->params, sizeof point->params, "%s%s=%s", point->params[0] ? " " : "",
                        axis->name, axis_format(axis, point->axis[i]).text);
        }
    }
}

static bool is_planned(const Plan *plan, size_t count, const PlannedPoint *point) {
    for (size_t i = 0; i < count; i++) {
        if (plan->points[i].experiment == point->experiment &&
            memcmp(plan->points[i].axis, point->axis, sizeof point->axis) == 0) {
            return true;
        }
    }
    return false;
}

// Adds every new combination of `values`, with x changing fastest.
static bool add_grid(Plan *plan, PlannedPoint pattern, const AxisValues *values, Problem *problem) {
    size_t axis_count = experiment_axis_count(pattern.experiment);
    size_t combinations = 1;
    for (size_t i = 0; i < axis_count; i++) {
        combinations *= values[i].count;
    }
    if (plan->point_count + combinations > MAX_PLANNED_POINTS) {
        return problem_set(problem, "a run holds at most %d points", MAX_PLANNED_POINTS);
    }
    size_t earlier_count = plan->point_count;
    for (size_t combination = 0; combination < combinations; combination++) {
        PlannedPoint point = pattern;
        for (size_t i = 0, rest = combination; i < axis_count; rest /= values[i++].count) {
            point.axis[i] = values[i].items[rest % values[i].count];
        }
        if (is_planned(plan, earlier_count, &point)) {
            continue;
        }
        write_params(&point);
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
    AxisValues values[MAX_AXES] = {0};
    for (size_t i = 0; i < experiment_axis_count(pattern.experiment); i++) {
        const Axis *axis = &pattern.experiment->axes[i];
        if (!read_settings(settings, axis, &values[i], problem)) {
            return false;
        }
        if (values[i].count) {
            *was_set = true;
        } else if (!read_defaults(axis, sizes, &values[i], problem)) {
            return false;
        }
    }
    return add_grid(plan, pattern, values, problem);
}

static bool add_experiment(Plan *plan, const Selection *selection, const Experiment *experiment,
                           Problem *problem) {
    PlannedPoint pattern = {.experiment = experiment};
    for (int i = 0; i < experiment_variant_count(experiment); i++) {
        if (selection_has_variant(selection, &experiment->variants[i])) {
            pattern.variants[pattern.case_count++] = i;
        }
    }
    if (pattern.case_count == 0) {
        return true;
    }
    bool was_set = false;
    bool ok = add_points(plan, pattern, &selection->settings, selection->sizes, &was_set, problem);
    const char *off_grid[] = {
        !was_set && selection->sizes != SIZES_QUICK ? experiment->extra_points : NULL,
        !was_set && selection->sizes == SIZES_SMOKE ? experiment->awkward_points : NULL,
    };
    for (size_t i = 0; ok && i < COUNT_OF(off_grid); i++) {
        List settings = list_split(off_grid[i], " ");
        ok =
            !settings.count || add_points(plan, pattern, &settings, SIZES_QUICK, &was_set, problem);
        list_free(&settings);
    }
    return ok;
}

bool plan_make(Plan *plan, const Selection *selection, const Experiment *const *experiments,
               Problem *problem) {
    *plan = (Plan){0};
    if (!selection_check(selection, experiments, problem)) {
        return false;
    }
    for (; *experiments; experiments++) {
        Problem cause;
        if (selection_has_experiment(selection, *experiments) &&
            !add_experiment(plan, selection, *experiments, &cause)) {
            return problem_set(problem, "%s: %s", (*experiments)->name, cause.text);
        }
    }
    return true;
}

void plan_free(Plan *plan) {
    free(plan->points);
    *plan = (Plan){0};
}
