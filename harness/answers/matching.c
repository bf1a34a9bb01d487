// The same case in different runs.
#include "harness/answers/comparison.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

Pairs match_cases(Rows base, Rows rows) {
    Rows both = {0};
    rows_extend(&both, base);
    rows_extend(&both, rows);
    Groups cases = group_rows(both, BY_CASE);
    Pairs pairs = {allocate_zeroed(cases.count, sizeof(Pair)), cases.count};
    for (size_t i = 0; i < cases.count; i++) {
        Rows found = cases.at[i];
        pairs.at[i] = i < base.count ? (Pair){found.at[0], found.count > 1 ? found.at[1] : NULL}
                                     : (Pair){NULL, found.at[0]};
    }
    free(cases.at);
    free(both.at);
    return pairs;
}

bool same_revision(Pair pair) {
    return pair.base && pair.row && same_text(pair.base->unit, pair.row->unit) &&
           !islessgreater(pair.base->revision, pair.row->revision);
}

// So that one card's slow host neither moves the median nor lends it the flag.
static void keep_usual_timing(Rows *rows) {
    size_t host_bound = 0, kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        host_bound += is_host_bound(rows->at[i]);
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (is_host_bound(rows->at[i]) == (2 * host_bound > rows->count)) {
            rows->at[kept++] = rows->at[i];
        }
    }
    rows->count = kept;
}

Row median_case(Rows rows) {
    Groups revisions = group_rows(rows, BY_REVISION);
    Rows commonest = revisions.at[0];
    for (size_t i = 1; i < revisions.count; i++) {
        commonest = revisions.at[i].count > commonest.count ? revisions.at[i] : commonest;
    }
    Rows used = rows_where(commonest, is_undisturbed);
    if (used.count == 0) {
        used = rows_where(commonest, is_measured);
    }
    keep_usual_timing(&used);
    Row median = *commonest.at[0];
    if (used.count) {
        rows_sort_by_value(used);
        median = *used.at[used.count / 2];
        double value = (used.at[(used.count - 1) / 2]->value + median.value) / 2;
        median.peak_pct *= value / median.value;
        median.value = value;
        median.low = used.at[0]->value;
        median.high = used.at[used.count - 1]->value;
    }
    median.extent = (Extent){0};
    median.samples = (double)used.count;
    free(used.at);
    free(revisions.at);
    return median;
}

MedianRun median_run(Rows rows, const char *label) {
    Groups cases = group_rows(rows, BY_CASE);
    Row *storage = allocate_zeroed(cases.count, sizeof *storage);
    for (size_t i = 0; i < cases.count; i++) {
        storage[i] = median_case(cases.at[i]);
        storage[i].label = label;
    }
    free(cases.at);
    return (MedianRun){storage, rows_of(storage, cases.count)};
}

void median_run_free(MedianRun *run) {
    free(run->rows.at);
    free(run->storage);
}
