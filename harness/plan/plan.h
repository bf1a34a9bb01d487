// The points and cases of a run, in the order in which they are measured.
#pragma once

#include "harness/data/number_file.h"
#include "harness/plan/selection.h"

enum { MAX_PLANNED_POINTS = 20000 };

// A file of numbers that the user gave as --NAME PATH.
typedef struct {
    const char *name, *path;
    Numbers numbers;
    const char *type_axis;
    // The first input with that axis has these for all of them together.
    unsigned misfits;            // a bit for each NumberType that cannot hold some number
    size_t distinct;             // numbers
    size_t merged[NUMBER_TYPES]; // so many fewer are distinct once rounded to that type
} Input;

typedef struct {
    Input *at;
    size_t count;
    int column;             // as in NumberFileRequest
    size_t skip;            // likewise
    bool accepts_any_order; // of an input that is to be sorted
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
