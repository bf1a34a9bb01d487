#include "harness/analysis/finding.h"

#include "harness/analysis/filter.h"
#include "harness/data/meaning.h"

#include <stdlib.h>
#include <string.h>

static int in_standard_order(const void *left, const void *right) {
    const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
    int order = strverscmp(a->params, b->params);
    order = order ? order : (a->x > b->x) - (a->x < b->x);
    order = order ? order : same_text(b->role, "baseline") - same_text(a->role, "baseline");
    return order ? order : strverscmp(a->variant, b->variant);
}

Rows rows_in_standard_order(Rows rows) {
    Rows sorted = {0};
    rows_extend(&sorted, rows);
    qsort(sorted.at, sorted.count, sizeof(const Row *), in_standard_order);
    return sorted;
}

Decision finding_decide(const Finding *finding, Rows rows) {
    Decision decision = {rows_passing(rows, &finding->filters)};
    if (decision.rows.count) {
        decision.sweep = sweep_of(decision.rows);
        Question question = finding->question;
        question.sweep = &decision.sweep;
        question.barred = barred_variants(rows);
        finding->analysis->decide(&question, &decision.outcome);
        list_free(&question.barred);
    }
    return decision;
}

void decision_free(Decision *decision) {
    list_free(&decision->outcome.blanks);
    sweep_free(&decision->sweep);
    free(decision->rows.at);
}
