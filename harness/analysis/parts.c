#include "harness/analysis/parts.h"

#include "harness/analysis/analyses.h"
#include "harness/data/meaning.h"
#include "harness/data/wording.h"

#include <math.h>
#include <stdlib.h>

// Of the median part's speed. Sound parts differ by a few percent.
static const double PART_LOSS = 0.25;

// If most parts are slow, so is the median. The fastest tenth is further from a sound part.
static const double LOSS_TO_FASTEST = 0.35;

bool is_part(const Row *row) {
    return *row->alike != '\0';
}

static bool is_timed_part(const Row *row) {
    return is_part(row) && is_comparable(row);
}

// A disturbance only ever slows a sample, so a part is given the better end of its interval.
static double share_of(const Row *part, const Row *standard) {
    Row best = *part;
    best.value =
        is_higher_better(part) ? fmax(part->value, part->high) : fmin(part->value, part->low);
    return speedup(&best, standard);
}

// `parts` are sorted by value.
static const Row *nth_slowest(Rows parts, size_t rank) {
    return parts.at[is_higher_better(parts.at[0]) ? rank : parts.count - 1 - rank];
}

// A part is not to blame if the card ran at a lower clock just then. `notes` may be NULL.
static bool describe_against(List *reasons, List *notes, Rows parts, const Row *standard,
                             const char *name, double loss) {
    enum { MOST_NAMED = 4 };
    char names[1024] = "";
    size_t slow = 0, excused = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const Row *part = nth_slowest(parts, i);
        double share = share_of(part, standard);
        if (share * fmax(1, standard->clock_mhz / part->clock_mhz) >= 1 - loss) {
            excused += share < 1 - loss;
        } else if (slow++ < MOST_NAMED) {
            append_text(names, sizeof names, "%s%s gives %s %s", *names ? ", " : "",
                        same_text(part->alike, "x") ? name_case(part).text : part->variant,
                        format_figure(part->value).text, part->unit);
        }
    }
    if (slow) {
        list_add(reasons, "%s: %zu of %zu %s far slower than %s %s %s: %s%s", standard->experiment,
                 slow, parts.count, slow == 1 ? "is" : "are", name,
                 format_figure(standard->value).text, standard->unit, names,
                 slow > MOST_NAMED ? ", and more" : "");
    } else if (excused && notes) {
        list_add(notes, "%s: %zu of %zu ran at a far lower clock than %s", standard->experiment,
                 excused, parts.count, name_case(standard).text);
    }
    return slow > 0;
}

static void describe_kind(List *reasons, List *notes, Rows parts) {
    rows_sort_by_value(parts);
    const Row *median = parts.at[parts.count / 2];
    const Row *fast = nth_slowest(parts, parts.count - 1 - parts.count / 10);
    if (!describe_against(reasons, NULL, parts, median, "their median of", PART_LOSS)) {
        describe_against(reasons, notes, parts, fast, "the fastest tenth, at", LOSS_TO_FASTEST);
    }
}

bool describe_odd_parts(List *reasons, List *notes, Rows run) {
    size_t earlier = reasons->count;
    Rows parts = rows_where(run, is_timed_part);
    Groups experiments = group_rows(parts, BY_EXPERIMENT);
    for (const Rows *rows = experiments.at; rows < experiments.at + experiments.count; rows++) {
        Groups kinds =
            group_rows(*rows, BY_PARAMS | (same_text(rows->at[0]->alike, "x") ? BY_VARIANT : BY_X));
        for (size_t i = 0; i < kinds.count; i++) {
            describe_kind(reasons, notes, kinds.at[i]);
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
