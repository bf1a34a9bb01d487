#pragma once

#include "harness/measure/experiment.h"

// Every experiment, in the order in which they run. Ends with NULL.
extern const Experiment *const all_experiments[];
