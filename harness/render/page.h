// The report's index.html: one file that needs no other.
#pragma once

#include "harness/analysis/series.h"
#include "harness/data/wording.h"

// An experiment's part of the page.
typedef struct {
    Rows rows;   // from all of the report's series
    Phrase stem; // of its files, and its anchor
    bool drawn;  // STEM.svg and its narrow form are in the working folder
} Exhibit;

static inline Phrase narrow_stem(const Exhibit *exhibit) {
    return phrase("%s.for-page", exhibit->stem.text);
}

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count);
