// Finds the mistakes in descriptors before anything runs.
#pragma once

#include "harness/support/problem.h"

#include <membench/experiment.h>

// `experiments` ends with NULL. The problem names the experiment, the field and the cause.
bool validate_experiments(const MbExperiment *const *experiments, Problem *problem);
