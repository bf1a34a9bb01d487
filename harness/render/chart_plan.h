// What a chart shows: its panels, their curves and marks, and the legend.
#pragma once

#include "harness/analysis/script.h"
#include "harness/render/chart.h"
#include "harness/render/chart_axis.h"
#include "harness/render/chart_marks.h"

typedef struct {
    Phrase name;
    size_t colour;    // in the palette of variants, or of GPUs
    const char *role; // decides the dashes
} LegendEntry;

typedef struct {
    size_t entry; // in the legend
    Rows rows;    // measured, in rising x
} Curve;

typedef enum { SHAPE_CURVES, SHAPE_BARS, SHAPE_GROUPED_BARS } PanelShape;

typedef struct {
    Phrase title;
    PanelShape shape; // SHAPE_BARS if it has only one x
    Curve *curves;
    size_t curve_count;
    Marks marks;
} ChartPanel;

typedef struct {
    bool curves_are_gpus; // else they are variants
    LegendEntry *legend;
    size_t legend_count;
    ChartPanel *panels;
    size_t panel_count;
    size_t columns;
    double panel_pixels;
    Phrase figure;     // if not "", each panel comes twice: once with this in place of the value
    bool figure_leads; // its panels come first
    Axis x, y, bar_y, figure_y;
} ChartPlan;

// `measured` are the rows that the choice leaves.
ChartPlan chart_plan(Rows measured, const ChartChoice *choice, int width, ChartContext *context);
void chart_plan_free(ChartPlan *plan);
