// The words for cases and runs that tables, findings and verdicts share.
#include "harness/results/meaning.h"

#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool x_is_bytes(const Row *row) {
    return same_text(row->x_unit, MB_BYTES);
}

ShortText format_x(const Row *row) {
    if (*row->x_text) {
        ShortText category;
        snprintf(category.text, sizeof category.text, "%s", row->x_text);
        make_printable(category.text);
        return category;
    }
    if (x_is_bytes(row)) {
        return format_bytes(row->x);
    }
    // 1000, 1001 and 1024 are easier to tell apart than 1K, 1001 and 1Ki.
    ShortText form = format_count(row->x);
    if (row->x != floor(row->x) || row->x < 1e4 || row->x >= 1e12) {
        snprintf(form.text, sizeof form.text, "%.6g", row->x);
    }
    return form;
}

Phrase name_xs(const Row *row, const char *xs) {
    if (x_is_bytes(row)) {
        return phrase("%s", xs);
    }
    // Units are declared in the plural. Short ones, such as "us", are symbols.
    int length = (int)strlen(row->x_unit);
    if (same_text(xs, "1") && length > 3) {
        length -= ends_with(row->x_unit, "sses") ? 2 : ends_with(row->x_unit, "s");
    }
    return *row->x_unit ? phrase("%s %.*s", xs, length, row->x_unit)
                        : phrase("%s %s", text_or(row->x_label, row->x_name), xs);
}

Phrase name_x(const Row *row) {
    return name_xs(row, format_x(row).text);
}

Phrase name_case(const Row *row) {
    return phrase("%s at %s%s%s", row->variant, name_x(row).text, *row->params ? " with " : "",
                  row->params);
}

Phrase caption_values(const Row *row) {
    const char *counted = text_or(row->value_label, row->work_name);
    if (measures(row, MB_RATE)) {
        return phrase("In billions of %s per second:", text_or(counted, "operations"));
    }
    if (measures(row, MB_BANDWIDTH)) {
        return phrase("In %s of %s:", row->unit, text_or(counted, "bytes"));
    }
    Phrase caption = phrase(
        "%s (%s):",
        text_or(row->value_label, measures(row, MB_ERROR_RATE) ? "wrong elements" : row->quantity),
        row->unit);
    caption.text[0] = (char)toupper((unsigned char)caption.text[0]);
    return caption;
}

// Whether a file holds all of a run.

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

// One line that sums up some cases of a run.

enum { CASES_NAMED = 3 };

bool list_cases(List *lines, const char *label, const char *what, Rows rows) {
    if (rows.count == 0) {
        return false;
    }
    char *line;
    size_t bytes;
    FILE *out = must_have(open_memstream(&line, &bytes));
    fprintf(out, "%s%s%zu case%s %s: ", label, *label ? ": " : "", rows.count, plural(rows.count),
            what);
    // One from each experiment says more than three neighbours.
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count && i < CASES_NAMED; i++) {
        const Row *row = experiments.at[i].at[0];
        fprintf(out, "%s%s %s", i ? "; " : "", row->experiment, name_case(row).text);
        if (*row->note && (!is_measured(row) || is_over_limit(row) || is_unverified(row))) {
            fprintf(out, " (%s)", row->note);
        }
        if (experiments.at[i].count > 1) {
            fprintf(out, " and %zu more", experiments.at[i].count - 1);
        }
    }
    if (experiments.count > CASES_NAMED) {
        size_t others = experiments.count - CASES_NAMED;
        fprintf(out, "; and in %zu more experiment%s", others, plural(others));
    }
    fclose(out);
    list_add(lines, "%s", line);
    free(line);
    return true;
}

bool list_cases_where(List *lines, const char *label, const char *what, Rows run,
                      bool (*applies)(const Row *)) {
    return list_cases(lines, label, what, rows_where(run, applies));
}

bool list_wrong_cases(List *lines, const char *label, Rows run) {
    return list_cases_where(lines, label, "failed or gave a wrong answer", run, is_wrong);
}

void warn_of_run(List *lines, Rows run) {
    Phrase extent = describe_extent(run.at[0]);
    if (*extent.text) {
        list_add(lines, "%s: %s", run.at[0]->label, extent.text);
    }
    list_wrong_cases(lines, run.at[0]->label, run);
}
