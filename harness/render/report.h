// Charts and a page made from result files.
#pragma once

#include "harness/analysis/series.h"

typedef struct {
    const char *folder;
    const char *title; // may be ""
    bool png;
} ReportOptions;

// Makes the folder the working directory, and writes the report there. If only gnuplot fails,
// the page and the charts' data are still written.
bool report_write(const Report *report, const ReportOptions *options, Problem *problem);
