// What a chart shows: its panels, their curves and marks, and the legend.
#pragma once

#include "harness/render/chart.h"
#include "harness/render/chart_axis.h"

typedef struct {
    Phrase name;
    size_t colour;    // in the palette of variants, or of GPUs
    const char *role; // decides the dashes
} LegendEntry;

typedef struct {
    size_t entry; // in the legend
    Rows rows;    // measured, in rising x
} Curve;

// A hardware limit (across) or a cache size (upright).
typedef struct {
    bool upright;
    double at;
    Phrase label;
} Mark;

enum { MAX_MARKS = 8 };

typedef struct {
    Phrase title;
    bool bars; // it has only one x
    Curve *curves;
    size_t curve_count; // 0 leaves a gap in the grid
    Mark marks[MAX_MARKS];
    size_t mark_count;
} ChartPanel;

typedef struct {
    bool curves_are_gpus; // else they are variants
    LegendEntry *legend;
    size_t legend_count;
    ChartPanel *panels;
    size_t panel_count;
    size_t columns;
    bool shows_errors; // the panels are repeated below, with max_error for the value
    Axis x, y, error;
} ChartPlan;

ChartPlan chart_plan(Rows measured, ChartContext *context);
void chart_plan_free(ChartPlan *plan);
