// The points and cases of a run, in the order in which they are measured.
#pragma once

#include "harness/data/number_file.h"
#include "harness/plan/selection.h"

enum { MAX_PLANNED_POINTS = 20000 };

// A file of numbers that the user gave as --NAME PATH.
typedef struct {
    const char *name, *path;
    Numbers numbers;
} Input;

typedef struct {
    Input *at;
    size_t count;
    unsigned column; // of the files, from 1, or ALL_COLUMNS; 0 if they have only one
} Inputs;

typedef struct {
    const MbExperiment *experiment;
    size_t *axis; // a value for each
    char *params;
    size_t *variants;  // those that are selected
    size_t case_count; // one for each
    size_t first_case; // cases are numbered through the whole plan
} PlannedPoint;

typedef struct {
    PlannedPoint *points;
    size_t point_count;
    size_t case_count;
    bool is_quick; // fewer samples will do
    Inputs inputs; // borrowed
    List left_out; // for each selected experiment that cannot take a setting: its name, and why
} Plan;

// `experiments` ends with NULL. False on a bad name or value. Free the plan either way.
bool plan_make(Plan *plan, const Selection *selection, const MbExperiment *const *experiments,
               Problem *problem);
void plan_free(Plan *plan);

const Input *find_input(const Inputs *inputs, const char *name); // NULL if it was not given
