#include "harness/analysis/readings.h"

#include "harness/analysis/finding.h"
#include "harness/analysis/matching.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const NamedReading *find_reading(const Readings *readings, const char *name) {
    for (size_t i = 0; i < readings->count; i++) {
        if (same_text(readings->at[i].name, name)) {
            return &readings->at[i];
        }
    }
    return NULL;
}

static bool is_named_by(const Finding *finding, const Row *row) {
    return !finding->question.variants.count || list_has(&finding->question.variants, row->variant);
}

// What a GPU lacks is no news, and neither is a case that the run did not ask for.
static void note_absence(List *notes, const Finding *finding, const Decision *decision) {
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < decision->rows.count; i++) {
        const Row *row = decision->rows.at[i];
        if (is_named_by(finding, row) && !is_measured(row) && strncmp(row->note, "needs", 5) != 0) {
            reason = row->note;
        }
    }
    const char *outcome = text_or(decision->outcome.name, "");
    reason = reason                             ? reason
             : has_word("flat rising", outcome) ? "its curve has no clear step"
                                                : "";
    if (*reason) {
        list_add(notes, "%s is absent: %s.", finding->parameter, reason);
    }
}

static void take_reading(Readings *readings, List *notes, const Finding *finding, Rows rows) {
    Decision decision = finding_decide(finding, rows);
    const Outcome *outcome = &decision.outcome;
    if (!outcome->reading.unit || !isfinite(outcome->reading.value)) {
        note_absence(notes, finding, &decision);
        decision_free(&decision);
        return;
    }
    readings->at = grow_by_one(readings->at, readings->count, sizeof *readings->at);
    readings->at[readings->count++] =
        (NamedReading){allocate_text("%s", finding->parameter), outcome->reading, outcome->a};
    if (is_refuted(outcome->a) || is_refuted(outcome->b)) {
        list_add(notes, "The counters refute a case behind %s.", finding->parameter);
    }
    bool gives_sms = finding->analysis == &chip_analysis && !readings->sms.count;
    for (size_t i = 0; gives_sms && i < decision.rows.count; i++) {
        const Row *row = decision.rows.at[i];
        if (same_text(row->variant, outcome->a->variant) &&
            same_text(row->params, outcome->a->params)) {
            rows_append(&readings->sms, row);
        }
    }
    decision_free(&decision);
}

// With points missing, a step would be found in the wrong place.
static void read_experiment(Readings *readings, List *notes, Rows rows) {
    Rows sorted = rows_in_standard_order(rows);
    const char *fault = first_where(rows, is_contended)    ? "contended"
                        : first_where(rows, is_over_limit) ? "faster than the hardware allows"
                                                           : NULL;
    Script script;
    script_parse(&script, sorted.at[0]->analysis, &(Problem){""});
    if (fault && script_gives_parameters(&script)) {
        list_add(notes, "The map leaves out %s, which was %s.", rows.at[0]->experiment, fault);
    }
    for (size_t i = 0; !fault && i < script.count; i++) {
        const Finding *finding = &script.at[i];
        if (finding->parameter && !find_reading(readings, finding->parameter)) {
            take_reading(readings, notes, finding, sorted);
        }
    }
    script_free(&script);
    free(sorted.at);
}

static int by_experiment(const void *a, const void *b) {
    return strcmp(((const Rows *)a)->at[0]->experiment, ((const Rows *)b)->at[0]->experiment);
}

Readings readings_of(Rows run, List *notes) {
    Readings readings = {0};
    Groups experiments = group_rows(run, BY_EXPERIMENT);
    if (experiments.count) {
        qsort(experiments.at, experiments.count, sizeof *experiments.at, by_experiment);
    }
    for (size_t i = 0; i < experiments.count; i++) {
        read_experiment(&readings, notes, experiments.at[i]);
    }
    free(experiments.at);
    return readings;
}

void readings_free(Readings *readings) {
    for (size_t i = 0; i < readings->count; i++) {
        free(readings->at[i].name);
    }
    free(readings->at);
    free(readings->sms.at);
}
