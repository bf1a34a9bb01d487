// Runs gnuplot on the fixed scripts. No shell is involved.
#pragma once

#include "harness/support/problem.h"

// Draws data/STEM.tsv as STEM.FORMAT (svg or png) with plots/chart.gp, all in the working folder.
bool gnuplot_draw(const char *stem, const char *format, Problem *problem);
