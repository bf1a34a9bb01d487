// The points and cases of a run, in the order in which they are measured.
#pragma once

#include "harness/measure/selection.h"

enum { MAX_PLANNED_POINTS = 20000 };

typedef struct {
    const Experiment *experiment;
    size_t axis[MAX_AXES];
    char params[160];
    int variants[MAX_VARIANTS];
    size_t case_count; // one for each selected variant
    size_t first_case; // cases are numbered through the whole plan
} PlannedPoint;

typedef struct {
    PlannedPoint *points;
    size_t point_count;
    size_t case_count;
} Plan;

// `experiments` ends with NULL. False on a bad name or value. Free the plan either way.
bool plan_make(Plan *plan, const Selection *selection, const Experiment *const *experiments,
               Problem *problem);
void plan_free(Plan *plan);
