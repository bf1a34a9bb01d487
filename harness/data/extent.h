// Whether a file holds all of a run. Each row has its position and the number of rows planned, so
// this needs no closing line, and does not depend on the order of the rows.
#pragma once

#include "harness/data/rows.h"
#include "harness/data/wording.h"

// `run` is all that its file holds of it. The rows must be the caller's own: this sets their
// `extent`, which then holds for any choice among them.
void mark_extent(Rows run);
void mark_extents(Groups runs);

// "the run is unfinished...", "rows were removed...", or "" for a whole run.
Phrase describe_extent(const Row *any);

// A line for each unfinished run, with `lead` before its label.
void warn_of_unfinished(FILE *warnings, const char *lead, Groups runs);
