#include "harness/data/extent.h"

#include "harness/data/meaning.h"

#include <math.h>

// A run that stops leaves its first rows with no gap, whereas a spreadsheet's filter leaves gaps.
void mark_extent(Rows run) {
    Extent extent = {run.count, NAN};
    const Row *last = run.at[run.count - 1];
    for (size_t i = 0; i < run.count; i++) {
        extent.planned = fmin(extent.planned, run.at[i]->planned_rows);
        last = run.at[i]->position > last->position ? run.at[i] : last;
    }
    const Row *stop = first_where(run, is_unfinished_case);
    extent.is_excerpt = last->position > (double)run.count;
    extent.is_unfinished = stop || (!extent.is_excerpt && (double)run.count < extent.planned);
    for (size_t i = 0; i < run.count; i++) {
        extent.stops_here = extent.is_unfinished &&
                            same_text(run.at[i]->experiment, (stop ? stop : last)->experiment);
        ((Row *)run.at[i])->extent = extent;
    }
}

void mark_extents(Groups runs) {
    for (size_t i = 0; i < runs.count; i++) {
        mark_extent(runs.at[i]);
    }
}

Phrase describe_extent(const Row *any) {
    const Extent *extent = &any->extent;
    if (!((double)extent->held < extent->planned)) {
        return extent->is_unfinished ? phrase("the run is unfinished") : no_phrase;
    }
    return phrase("%s: it has %zu of the run's %.0f rows",
                  extent->is_unfinished ? "the run is unfinished, or its file was cut short"
                                        : "rows were removed from the file",
                  extent->held, extent->planned);
}

void warn_of_unfinished(FILE *warnings, const char *lead, Groups runs) {
    for (size_t i = 0; i < runs.count; i++) {
        const Row *any = runs.at[i].at[0];
        if (any->extent.is_unfinished) {
            fprintf(warnings, "bench: warning: %s%s: %s\n", lead, any->label,
                    describe_extent(any).text);
        }
    }
}
