// The report's index.html: one file that needs no other.
#pragma once

#include "harness/analysis/series.h"
#include "harness/data/wording.h"

// An experiment's part of the page.
typedef struct {
    Rows rows;                   // from all of the report's series
    Phrase stem;                 // of its files, and its anchor
    char *wide_svg, *narrow_svg; // NULL if not drawn
} Exhibit;

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count);
