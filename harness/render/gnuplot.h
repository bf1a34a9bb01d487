// Runs gnuplot on the fixed scripts. No shell is involved.
#pragma once

#include "harness/support/problem.h"

// Draws a chart's data as an .svg or .png picture, with the working folder's plots/chart.gp. The
// problem calls the chart `name`.
bool gnuplot_draw(const char *data, const char *picture, const char *name, Problem *problem);
