// Charts and a page made from result files.
#pragma once

#include "harness/answers/comparison.h"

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

// The report's index.html: one file that needs no other. In page.c.

// An experiment's part of the page.
typedef struct {
    Rows rows;                   // from all of the report's series
    Phrase stem;                 // of its files, and its anchor
    char *wide_svg, *narrow_svg; // NULL if not drawn
} Exhibit;

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count);
