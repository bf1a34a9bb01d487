// The analyses of the parts of a card, such as its SMs.
#include "harness/answers/analyses.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>
#include <stdlib.h>

// The SMs of a chip, from rows whose x is an SM's number.

// What is not known comes first.
static int compare_numbers(double a, double b) {
    a = fmax(a, -1);
    b = fmax(b, -1);
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right) {
    const Sm *a = left, *b = right;
    int order = compare_numbers(a->partition, b->partition);
    order = order ? order : compare_numbers(a->cluster_group, b->cluster_group);
    return order ? order : compare_numbers(a->row->x, b->row->x);
}

Chip chip_of(Rows rows) {
    Chip chip = {pool_zeroed(rows.count + 1, sizeof(Sm)), 0, EMPTY_RANGE};
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (is_comparable(row)) {
            chip.at[chip.count++] =
                (Sm){row, row_figure(row, "partition"), row_figure(row, "cluster_group")};
            range_include(&chip.values, row->value);
        }
    }
    qsort(chip.at, chip.count, sizeof(Sm), by_place);
    return chip;
}

const Sm *end_of_partition(const Chip *chip, const Sm *first) {
    const Sm *end = first;
    while (end < chip->at + chip->count && !compare_numbers(end->partition, first->partition)) {
        end++;
    }
    return end;
}

const Sm *end_of_cluster_group(const Chip *chip, const Sm *first) {
    const Sm *end = first, *last = end_of_partition(chip, first);
    while (end < last && !compare_numbers(end->cluster_group, first->cluster_group)) {
        end++;
    }
    return end;
}

// "66 and 66", or "" for a chip that is in one piece.
static Phrase name_partition_sizes(const Chip *chip) {
    Phrase sizes = no_phrase;
    const Sm *all = chip->at + chip->count;
    for (const Sm *first = chip->at, *end; first < all; first = end) {
        end = end_of_partition(chip, first);
        if (end - first < (ptrdiff_t)chip->count) {
            sizes = phrase("%s%s%td", sizes.text, joiner(first != chip->at, 2 + (end < all)),
                           end - first);
        }
    }
    return sizes;
}

// The median stands for the chip only if every SM was measured.
static void decide_chip(const Question *question, Outcome *outcome) {
    const char *figure = text_or(question->figure, "value");
    Rows rows = {0};
    double *figures = pool_zeroed(question->sweep->panels[0].end, sizeof *figures);
    for (size_t i = 0; i < question->sweep->panels[0].end; i++) {
        const Row *row = case_at(question, 0, i);
        double own = is_comparable(row) ? row_figure(row, figure) : NAN;
        if (isfinite(own)) {
            outcome->a = !rows.count || own < row_figure(outcome->a, figure) ? row : outcome->a;
            outcome->b = !rows.count || own > row_figure(outcome->b, figure) ? row : outcome->b;
            figures[rows.count] = own;
            rows_append(&rows, row);
        }
    }
    double median = median_of(figures, rows.count);
    fill_blank(outcome, "median", format_if_known(median, format_figure).text);
    outcome->name = rows.count ? "partial" : NULL;
    if (rows.count && (double)rows.count == rows.at[0]->sm_count) {
        outcome->name = "measured";
        outcome->reading = (Reading){rows.at[0]->unit, median, figures[0], figures[rows.count - 1]};
        Chip chip = chip_of(rows);
        fill_blank(outcome, "partitions", name_partition_sizes(&chip).text);
    }
}

const Analysis chip_analysis = {
    "chip",
    0,
    1,
    false,
    "measured partial",
    "median partitions",
    "measured: The median SM gives {median} {a:unit}.|"
    "partial: The median of the SMs that were measured is {median} {a:unit}.",
    decide_chip,
};

// Holds the parts of a card that should be alike, such as its SMs, against each other.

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
    }
    return reasons->count > earlier;
}

static void decide_spread(const Question *question, Outcome *outcome) {
    size_t count = 0;
    for (size_t i = 0; i < question->sweep->rows.count; i++) {
        const Row *row = question->sweep->rows.at[i];
        if (is_comparable(row) && asks_about(question, row)) {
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
