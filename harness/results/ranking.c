#include "harness/results/ranking.h"

#include <math.h>
#include <string.h>

bool same_text(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}

bool is_measured(const Row *row) {
    return row && same_text(row->status, "ok") && isfinite(row->value);
}

bool is_failed(const Row *row) {
    return row && same_text(row->status, "failed");
}

bool is_skipped(const Row *row) {
    return row && same_text(row->status, "skipped");
}

bool is_refuted(const Row *row) {
    return row && same_text(row->evidence, "refuted");
}

bool is_wrong(const Row *row) {
    return !is_undefined(row) &&
           (is_failed(row) || (is_measured(row) && counts_wrong_elements(row) && row->value > 0));
}

bool is_undefined(const Row *row) {
    return row && same_text(row->role, "undefined");
}

bool is_reference(const Row *row) {
    return row && same_text(row->role, "reference");
}

bool is_speed(const Row *row) {
    return is_measured(row) && row->value > 0 && !is_undefined(row) && !counts_wrong_elements(row);
}

bool is_rankable(const Row *row) {
    return is_speed(row) && !is_reference(row);
}

bool counts_wrong_elements(const Row *row) {
    return same_text(row->unit, "%");
}

bool is_rate(const Row *row) {
    return strstr(row->unit, "/s") != NULL;
}

double speedup(const Row *row, const Row *other) {
    return is_rate(row) ? row->value / other->value : other->value / row->value;
}

bool is_tie(const Row *a, const Row *b, double fraction) {
    bool overlap = a->low <= b->high && b->low <= a->high;
    return overlap || fmax(a->value, b->value) <= fmin(a->value, b->value) * (1 + fraction);
}

const Row *fastest(Rows rows, bool (*eligible)(const Row *)) {
    const Row *best = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        if (eligible(rows.at[i]) && (!best || speedup(rows.at[i], best) > 1)) {
            best = rows.at[i];
        }
    }
    return best;
}
