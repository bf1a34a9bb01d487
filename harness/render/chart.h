// Prepares an experiment's chart as the data file that plots/chart.gp draws.
#pragma once

#include "harness/answers/comparison.h"
#include "harness/answers/script.h"
#include "harness/results/rows.h"
#include "harness/support/text.h"

typedef struct {
    const char *variant;
    size_t colour;
} VariantColour;

// In pixels. A narrow chart is for phones, and has one panel in each row.
enum { WIDE_CHART = 900, NARROW_CHART = 400 };

// What the charts of one report share. Set the first two fields, and leave the rest 0.
typedef struct {
    const Report *report;
    const char *note;       // added to each subtitle; may be ""
    VariantColour *colours; // so that a variant looks the same in every chart
    size_t colour_count;
} ChartContext;

enum { MAX_CHART_PANELS = 64 };

// `rows` are one experiment's, from all of the report's series.
bool chart_can_show(Rows rows);
void chart_write_data(FILE *out, Rows rows, int width, ChartContext *context); // if it can

// Runs gnuplot on the fixed scripts. No shell is involved.

// Draws a chart's data as an .svg or .png picture, with the working folder's plots/chart.gp. The
// problem calls the chart `name`.
bool gnuplot_draw(const char *data, const char *picture, const char *name, Problem *problem);

// Chooses an axis's scale, range and tics from the numbers on it. In chart_axis.c.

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

// What a panel says about the hardware: limits, cache sizes, and the names of latency plateaus. In
// chart_plan.c.

// A later plateau of a level is short, so its label stands to its left.
typedef enum { MARK_LIMIT, MARK_SIZE, MARK_PLATEAU, MARK_LATER_PLATEAU } MarkKind;

// A limit has only a y, and a size only an x.
typedef struct {
    MarkKind kind;
    double x, y;
    Phrase label;
    const char *level; // of a plateau
    Range cycles;      // its latency, over the panel's curves
} Mark;

enum { MAX_MARKS = 12 };

typedef struct {
    Mark at[MAX_MARKS];
    size_t count;
} Marks;

// What a chart shows: its panels, their curves and marks, and the legend. In chart_plan.c.

typedef struct {
    Phrase name;
    size_t colour;    // in the palette of variants, or of GPUs
    const char *role; // decides the dashes
} LegendEntry;

typedef struct {
    size_t entry; // in the legend
    Rows rows;    // measured, in rising x
} ChartCurve;

typedef enum { SHAPE_CURVES, SHAPE_BARS, SHAPE_GROUPED_BARS } PanelShape;

typedef struct {
    Phrase title;
    PanelShape shape; // SHAPE_BARS if it has only one x
    ChartCurve *curves;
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
