// One experiment's rows, laid out as points (params and x) by variants.
#pragma once

#include "harness/results/rows.h"

// The points that share their params.
typedef struct {
    Phrase heading; // the params, without those that all panels share
    size_t first, end;
} Panel;

typedef struct {
    const Row *any; // one of its rows, for x and params
    size_t panel;
    Rows cases; // one for each variant of the sweep, or NULL
} Point;

typedef struct {
    Rows rows;
    const Row *any; // for what all rows share: question, unit, x_name
    Rows variants;  // a row of each, in the order of the file
    Panel *panels;
    size_t panel_count;
    Point *points; // panel by panel, in rising x
    size_t point_count;
} Sweep;

enum { MAX_EXPERIMENTS = 256, MAX_VARIANTS = 256, MAX_PANELS = 1024 };

// False if the rows hold more experiments, or one has more variants or params, than can be shown.
bool sweeps_fit(Rows rows, Problem *problem);

// Borrows `rows`: at least one, all of one experiment. Where several runs hold a case, a point
// has the last one's.
Sweep sweep_of(Rows rows);

// The variant's number, or `variants.count` if there is none of that name.
size_t sweep_find_variant(const Sweep *sweep, const char *name);

// The row's point, named with no more params than it takes: "4M keys with dist=log".
Phrase sweep_name_point(const Sweep *sweep, const Row *row);

// Names the points for which `chosen` is true: "everywhere", "with dist=log", "from 4M keys up",
// or, if they are scattered, "at 5 of 18 points". "" if there are none.
Phrase sweep_name_points(const Sweep *sweep, const bool *chosen);
