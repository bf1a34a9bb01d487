// Which experiments, variants and values a run is asked for.
#pragma once

#include "harness/support/list.h"
#include <membench/experiment.h>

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

bool selection_has_experiment(const Selection *selection, const MbExperiment *experiment);
bool selection_has_variant(const Selection *selection, const MbExperiment *experiment,
                           size_t position);
bool selection_has_any_variant(const Selection *selection, const MbExperiment *experiment);

Sizes selection_sizes(const Selection *selection, const MbExperiment *experiment);

// The variants and values of an experiment's `health_cases`. The caller frees it.
Selection health_selection(const MbExperiment *experiment);

// The values in an "AXIS=V,V" setting, or NULL if it is for another axis.
const char *setting_values(const char *setting, const char *axis);

void selection_free(Selection *selection);
