#include "harness/analysis/caveats.h"

#include "harness/analysis/matching.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <stdlib.h>

// A line for each variant with such cases, with the first one's reason.
static void describe_cases(List *caveats, const Sweep *sweep, const char *opening,
                           bool (*applies)(const Row *)) {
    bool *chosen = allocate_zeroed(sweep->point_count, sizeof *chosen);
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        const char *reason = NULL;
        bool reasons_differ = false;
        for (size_t i = 0; i < sweep->point_count; i++) {
            const Row *row = sweep->points[i].cases.at[variant];
            chosen[i] = applies(row);
            if (chosen[i]) {
                const char *own = applies == is_refuted ? row->expected : row->note;
                reasons_differ |= reason && !same_text(reason, own);
                reason = reason ? reason : own;
            }
        }
        if (reason) {
            list_add(caveats, "%s %s %s%s%s%s", opening, sweep->variants.at[variant]->variant,
                     sweep_name_points(sweep, chosen).text, reasons_differ ? "; the first" : "",
                     *reason ? ": " : "", reason);
        }
    }
    free(chosen);
}

static void describe_flags(List *caveats, const Sweep *sweep) {
    static const char *const flags[] = {"contended", "throttled", "noisy", "placement",
                                        "host-bound"};
    char line[1024] = "";
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Rows flagged = {0};
        for (size_t j = 0; j < sweep->rows.count; j++) {
            if (has_word(sweep->rows.at[j]->flags, flags[i])) {
                rows_append(&flagged, sweep->rows.at[j]);
            }
        }
        Groups variants = group_rows(flagged, BY_VARIANT);
        if (flagged.count) {
            append_text(line, sizeof line, "%s%zu %s",
                        *line ? ", " : "Flagged cases: ", flagged.count, flags[i]);
        }
        for (size_t j = 0; variants.count < sweep->variants.count && j < variants.count; j++) {
            append_text(line, sizeof line, "%s%s%s", j ? ", " : " (", variants.at[j].at[0]->variant,
                        j + 1 == variants.count ? ")" : "");
        }
        free(variants.at);
        free(flagged.at);
    }
    if (*line) {
        list_add(caveats, "%s", make_printable(line));
    }
}

List list_caveats(const Sweep *sweep) {
    List caveats = {0};
    describe_cases(&caveats, sweep, "FAILED:", is_failed);
    describe_cases(&caveats, sweep, "Warning: the counters refute", is_refuted);
    describe_cases(&caveats, sweep, "Warning: the hardware does not allow the rate of",
                   is_over_limit);
    describe_cases(&caveats, sweep, "Skipped", is_skipped);
    describe_flags(&caveats, sweep);
    return caveats;
}

Phrase name_doubt(Rows rows) {
    static const struct {
        bool (*applies)(const Row *);
        const char *what;
    } kinds[] = {{is_failed, "FAILED"},
                 {is_refuted, "refuted by the counters"},
                 {is_over_limit, "over a hardware limit"},
                 {is_contended, "contended"}};
    Phrase doubt = no_phrase;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Rows found = rows_where(rows, kinds[i].applies);
        if (found.count) {
            doubt = phrase("%s%s%zu case%s %s", doubt.text, *doubt.text ? ", " : "", found.count,
                           plural(found.count), kinds[i].what);
        }
        free(found.at);
    }
    return doubt;
}
