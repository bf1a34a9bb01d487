// Facts that follow from an experiment's descriptor.
#pragma once

#include "harness/measure/experiment.h"
#include "harness/support/text.h"

size_t experiment_axis_count(const Experiment *experiment);
int experiment_variant_count(const Experiment *experiment);

// The part of its name before the slash.
ShortText experiment_suite(const Experiment *experiment);

const char *unit_name(Unit unit);
const char *role_name(const Experiment *experiment, int variant);
