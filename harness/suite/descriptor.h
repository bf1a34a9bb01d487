// The experiments of this program, and facts that follow from their descriptors.
#pragma once

#include "harness/support/memory.h"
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

// The launch shapes that a variant declares.

enum { MAX_SHAPES = 32, SHAPE_TEXT_BYTES = 128 };

// Adds each shape of `declared`, which may be NULL, as "threads=256 words=4". Free the list either
// way.
bool shapes_expand(const char *declared, List *shapes, Problem *problem);

// Reads and writes the values of an axis. In axis.c.

enum { MAX_AXIS_VALUES = 256 };

typedef struct {
    size_t items[MAX_AXIS_VALUES];
    size_t count;
} AxisValues;

// Adds the values of a comma-separated list, but none twice. False if one is not allowed.
bool axis_parse(const MbAxis *axis, const char *list, AxisValues *values, Problem *problem);

const char *axis_default_values(const MbAxis *axis);
size_t axis_default(const MbAxis *axis); // the first of them

// The category, or the plain number.
ShortText axis_format(const MbAxis *axis, size_t value);

// What the axis allows: "one of log,uniform" or "whole numbers from 1 to 1Gi".
Phrase axis_describe_limits(const MbAxis *axis);

// The position of the axis of that name, which may be NULL, or else the number of axes.
size_t axis_find(const MbExperiment *experiment, const char *name);

// Finds the mistakes in descriptors before anything runs. In validation.c.

// `experiments` ends with NULL. The problem names the experiment, the field and the cause.
bool validate_experiments(const MbExperiment *const *experiments, Problem *problem);
