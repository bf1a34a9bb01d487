// Chooses an axis's scale, range and tics from the numbers on it.
#pragma once

#include "harness/data/rows.h"
#include "harness/data/wording.h"

typedef enum {
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_LIST, // evenly spaced, for a few values such as 8191 and 8192 that would else coincide
} Scale;

typedef struct {
    double at;
    ShortText label;
} Tic;

enum { MAX_TICS = 40 };

typedef struct {
    Scale scale;
    Range range;
    Tic tics[MAX_TICS];
    size_t tic_count;
    bool slanted;            // the labels do not fit side by side
    double listed[MAX_TICS]; // the values of a SCALE_LIST
} Axis;

// For the x of `rows` (at least one), in a panel of this width. Bars need a SCALE_LIST.
Axis axis_for_x(Rows rows, double width_pixels, bool listed);

// With room above the highest value for a label. Bars need a linear scale.
Axis axis_for_values(Range values, bool linear);

// Where a value lies on the axis.
double axis_position(const Axis *axis, double value);

// From 0 at the axis's low end to 1 at its high end, and back.
double share_along(const Axis *axis, double at);
double position_at_share(const Axis *axis, double share);
