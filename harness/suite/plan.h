// What a run is asked for, and the cases that follow from that.
#pragma once

#include "harness/support/memory.h"
#include "harness/table/numbers.h"

#include <membench/experiment.h>

// Which experiments, variants and values a run is asked for. In selection.c.

typedef enum { SIZES_FULL, SIZES_QUICK, SIZES_SMOKE } Sizes;

// An empty list selects everything.
typedef struct {
    List suites;
    List experiment_globs;
    List variant_globs;
    List settings; // each "AXIS=V,V"
    Sizes sizes;
    bool is_for_map;    // only the variants whose rows the memory map uses
    bool is_for_health; // only each experiment's `health_cases`
} Selection;

// False, with the valid choices, if a name in the selection matches nothing. `experiments` ends
// with NULL.
bool selection_check(const Selection *selection, const MbExperiment *const *experiments,
                     Problem *problem);

// Replaces each part of an experiment's name by the name. False if several have that part.
bool selection_complete(Selection *selection, const MbExperiment *const *experiments,
                        Problem *problem);

bool selection_has_experiment(const Selection *selection, const MbExperiment *experiment);
// By suite and name alone, even if the experiment runs only on request.
bool selection_admits(const Selection *selection, const MbExperiment *experiment);
bool selection_has_variant(const Selection *selection, const MbExperiment *experiment,
                           size_t position);
bool selection_has_any_variant(const Selection *selection, const MbExperiment *experiment);

Sizes selection_sizes(const Selection *selection, const MbExperiment *experiment);

// The variants and values of an experiment's `health_cases`. The caller frees it.
Selection health_selection(const MbExperiment *experiment);

// The values in an "AXIS=V,V" setting, or NULL if it is for another axis.
const char *setting_values(const char *setting, const char *axis);

void selection_free(Selection *selection);

// The points and cases of a run, in the order in which they are measured.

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

// Findings that name the type in which the experiment gets the numbers, and what that merges. The
// caller frees the text.
char *input_findings(const Inputs *inputs, const MbExperiment *experiment);

typedef struct {
    const MbExperiment *experiment;
    size_t *axis; // a value for each
    char *params;
    size_t *variants;    // those that are selected
    size_t case_count;   // one for each
    size_t first_case;   // cases are numbered through the whole plan
    const char *request; // for the column of that name; may be NULL
} PlannedPoint;

typedef struct {
    PlannedPoint *points;
    size_t point_count;
    size_t case_count;
    bool is_quick; // fewer samples will do
    bool is_for_health;
    Inputs inputs; // borrowed
    List left_out; // for each selected experiment that cannot take a setting: its name, and why
} Plan;

// `experiments` ends with NULL. False on a bad name or value. Free the plan either way.
bool plan_make(Plan *plan, const Selection *selection, const MbExperiment *const *experiments,
               Problem *problem);
void plan_free(Plan *plan);

// Gives each case of a plan's only point a point of its own, so that they need not fit in memory
// together. The plan then lasts until the program ends.
void plan_separate_variants(Plan *plan);

const Input *find_input(const Inputs *inputs, const char *name); // NULL if it was not given

// File inputs: experiments on the user's own numbers. In inputs.c.

// A plan, and the descriptors with changed axes that it points to. Begins as {0}.
typedef struct {
    Plan plan;
    const MbExperiment **experiments;
    struct Binding *bindings;
    size_t count;
} BoundPlan;

// `inputs` are in the order of their declarations. Reads and checks the files, and plans a run that
// uses them. If there are any, and no suite or experiment is selected, the first experiment that
// takes them is. The plan lasts until the program ends.
bool plan_with_inputs(BoundPlan *bound, Selection *selection, Inputs *inputs,
                      const MbExperiment *const *experiments, Problem *problem);
