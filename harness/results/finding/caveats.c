// What a reader must know before trusting a finding.
#include "harness/results/finding/finding.h"
#include "harness/results/ranking.h"
#include "harness/support/memory.h"

#include <stdlib.h>

// A line for each variant with such cases, with the first one's reason.
static void describe_cases(FILE *out, const Sweep *sweep, const char *opening,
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
            fprintf(out, "%s %s %s%s%s%s\n", opening, sweep->variants.at[variant]->variant,
                    sweep_name_points(sweep, chosen).text, reasons_differ ? "; the first" : "",
                    *reason ? ": " : "", reason);
        }
    }
    free(chosen);
}

static void describe_flags(FILE *out, const Sweep *sweep) {
    static const char *const flags[] = {"contended", "throttled", "noisy", "host-bound"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Rows flagged = {0};
        for (size_t j = 0; j < sweep->rows.count; j++) {
            if (has_word(sweep->rows.at[j]->flags, flags[i])) {
                rows_append(&flagged, sweep->rows.at[j]);
            }
        }
        Groups variants = group_rows(flagged, BY_VARIANT);
        if (flagged.count) {
            fprintf(out, "%s%zu %s", any ? ", " : "Flagged cases: ", flagged.count, flags[i]);
            any = true;
        }
        for (size_t j = 0; variants.count < sweep->variants.count && j < variants.count; j++) {
            fprintf(out, "%s%s%s", j ? ", " : " (", variants.at[j].at[0]->variant,
                    j + 1 == variants.count ? ")" : "");
        }
        free(variants.at);
        free(flagged.at);
    }
    fputs(any ? "\n" : "", out);
}

char *caveat_text(const Sweep *sweep) {
    char *text;
    size_t bytes;
    FILE *out = must_have(open_memstream(&text, &bytes));
    describe_cases(out, sweep, "FAILED:", is_failed);
    describe_cases(out, sweep, "Warning: the counters refute", is_refuted);
    describe_cases(out, sweep, "Skipped", is_skipped);
    describe_flags(out, sweep);
    fclose(out);
    return text;
}
