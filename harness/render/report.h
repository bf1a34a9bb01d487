// Charts and a page made from result files.
#pragma once

#include "harness/analysis/series.h"

typedef struct {
    const char *folder;
    const char *title; // may be ""
    bool png;
} ReportOptions;

// A report is refused, with nothing changed, if a file of the user's is in its way.
typedef enum { REPORT_WRITTEN, REPORT_FAILED, REPORT_REFUSED } ReportEnd;

// Makes the folder the working directory, and writes the report there. If only gnuplot fails,
// the page and the charts' data are still written.
ReportEnd report_write(const Report *report, const ReportOptions *options, Problem *problem);
