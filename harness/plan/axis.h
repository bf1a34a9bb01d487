// Reads and writes the values of an axis.
#pragma once

#include "harness/support/text.h"

#include <membench/experiment.h>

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
void axis_describe_limits(const MbAxis *axis, char *text, size_t text_bytes);

// The position of the axis of that name, which may be NULL, or else the number of axes.
size_t axis_find(const MbExperiment *experiment, const char *name);
