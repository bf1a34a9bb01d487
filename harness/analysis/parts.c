#include "harness/analysis/parts.h"

#include "harness/analysis/analyses.h"
#include "harness/data/meaning.h"
#include "harness/data/wording.h"

#include <math.h>
#include <stdlib.h>

// Of the median part's speed. Sound parts differ by a few percent.
static const double PART_LOSS = 0.25;

bool is_part(const Row *row) {
    return *row->alike != '\0';
}

static bool is_timed_part(const Row *row) {
    return is_part(row) && is_comparable(row);
}

// A disturbance only ever slows a sample, so a part is given the better end of its interval. Nor
// is it to blame if the whole card ran at a lower clock just then.
static double share_of(const Row *part, const Row *median) {
    Row best = *part;
    best.value =
        is_higher_better(part) ? fmax(part->value, part->high) : fmin(part->value, part->low);
    return speedup(&best, median) * fmax(1, median->clock_mhz / part->clock_mhz);
}

static void describe_kind(List *reasons, Rows parts) {
    enum { MOST_NAMED = 4 };
    rows_sort_by_value(parts);
    const Row *median = parts.at[parts.count / 2];
    char names[1024] = "";
    size_t slow = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const Row *part = parts.at[is_higher_better(median) ? i : parts.count - 1 - i];
        if (share_of(part, median) < 1 - PART_LOSS && slow++ < MOST_NAMED) {
            append_text(names, sizeof names, "%s%s gives %s %s", *names ? ", " : "",
                        same_text(part->alike, "x") ? name_case(part).text : part->variant,
                        format_figure(part->value).text, part->unit);
        }
    }
    if (slow) {
        list_add(reasons, "%s: %zu of %zu %s far slower than their median of %s %s: %s%s",
                 median->experiment, slow, parts.count, slow == 1 ? "is" : "are",
                 format_figure(median->value).text, median->unit, names,
                 slow > MOST_NAMED ? ", and more" : "");
    }
}

bool describe_odd_parts(List *reasons, Rows run) {
    size_t earlier = reasons->count;
    Rows parts = rows_where(run, is_timed_part);
    Groups experiments = group_rows(parts, BY_EXPERIMENT);
    for (const Rows *rows = experiments.at; rows < experiments.at + experiments.count; rows++) {
        Groups kinds =
            group_rows(*rows, BY_PARAMS | (same_text(rows->at[0]->alike, "x") ? BY_VARIANT : BY_X));
        for (size_t i = 0; i < kinds.count; i++) {
            describe_kind(reasons, kinds.at[i]);
        }
        free(kinds.at);
    }
    free(experiments.at);
    free(parts.at);
    return reasons->count > earlier;
}

static void decide_spread(const Question *question, Outcome *outcome) {
    size_t count = 0;
    for (size_t i = 0; i < question->sweep->rows.count; i++) {
        const Row *row = question->sweep->rows.at[i];
        if (is_comparable(row) &&
            (!question->variants.count || list_has(&question->variants, row->variant))) {
            outcome->a = !count || speedup(row, outcome->a) < 1 ? row : outcome->a;
            outcome->b = !count || speedup(row, outcome->b) > 1 ? row : outcome->b;
            count++;
        }
    }
    if (count) {
        outcome->name = clearly_beats(outcome->b, outcome->a, question->margin) ? "uneven" : "even";
        fill_blank(outcome, "count", format_whole((double)count).text);
    }
}

const Analysis spread_analysis = {
    "spread",
    0,
    MAX_VARIANTS,
    false,
    "even uneven",
    "count",
    "even,uneven: The cases give from {a:value} to {b:value} {a:unit}.",
    decide_spread,
};
