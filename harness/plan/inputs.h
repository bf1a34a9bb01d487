// File inputs: experiments on the user's own numbers.
#pragma once

#include "harness/plan/plan.h"

// A plan, and the descriptors with changed axes that it points to. Begins as {0}.
typedef struct {
    Plan plan;
    const MbExperiment **experiments;
    struct Binding *bindings;
    size_t count;
} BoundPlan;

// `inputs` are in the order of their declarations. Reads and checks the files, and plans a run that
// uses them. If there are any, and no suite or experiment is selected, the first experiment that
// takes them is. Free the plan either way.
bool plan_with_inputs(BoundPlan *bound, Selection *selection, Inputs *inputs,
                      const MbExperiment *const *experiments, Problem *problem);
void bound_plan_free(BoundPlan *bound);
