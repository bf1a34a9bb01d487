// The experiments of this program, and facts that follow from their descriptors.
#pragma once

#include "harness/support/text.h"

#include <membench/experiment.h>

// In the order of registration. Ends with NULL.
const MbExperiment *const *registered_experiments(void);

// The part of its name before the slash.
ShortText experiment_suite(const MbExperiment *experiment);

// As rows have them.
int experiment_revision(const MbExperiment *experiment);
const char *experiment_unit(const MbExperiment *experiment);
const char *experiment_better(const MbExperiment *experiment);
const char *role_name(const MbExperiment *experiment, size_t variant);

// Whether the experiment asks for that counter, or all do.
bool experiment_counts(const MbExperiment *experiment, const char *name);

// The first experiment that takes the input, or NULL.
const MbExperiment *experiment_taking(const MbExperiment *const *experiments, const char *name);
const MbInput *experiment_input(const MbExperiment *experiment, const char *name); // or NULL
