// Prepares an experiment's chart as the data file that plots/chart.gp draws.
#pragma once

#include "harness/analysis/series.h"
#include "harness/analysis/sweep.h"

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

void chart_context_free(ChartContext *context);
