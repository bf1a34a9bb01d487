// Reads and writes the values of an axis.
#pragma once

#include "harness/measure/experiment.h"
#include "harness/support/text.h"

enum { MAX_AXIS_VALUES = 256 };

typedef struct {
    size_t items[MAX_AXIS_VALUES];
    size_t count;
} AxisValues;

// Adds the values of a comma-separated list, but none twice. False if one is not allowed.
bool axis_parse(const Axis *axis, const char *list, AxisValues *values, Problem *problem);

size_t axis_default(const Axis *axis);

// The word, or the plain number.
ShortText axis_format(const Axis *axis, size_t value);

// What the axis allows: "one of log,uniform" or "whole numbers from 1 to 1Gi".
void axis_describe_limits(const Axis *axis, char *text, size_t text_bytes);
