// The analyses that find a size: where a curve levels off or steps, or what a search found.
#include "harness/answers/analyses.h"

#include "harness/results/meaning.h"

#include <math.h>
#include <stdlib.h>

// Along the first panel: the named variant's cases, or else the best at each point. They end at
// a gap, which could hide the size. The caller frees them.
static Rows curve_of(const Question *question) {
    const Sweep *sweep = question->sweep;
    bool has_choice = !question->variants.count && sweep->variants.count > 1;
    Rows curve = {0};
    for (size_t i = 0; i < sweep->panels[0].end; i++) {
        const Row *row =
            has_choice ? fastest(sweep->points[i].cases, is_rankable) : case_at(question, 0, i);
        if (is_comparable(row)) {
            rows_append(&curve, row);
        } else if (curve.count) {
            break;
        }
    }
    return curve;
}

// `a`'s x is the size, and its neighbour's is the other end of the bracket.
static void read_x(Outcome *outcome, const Row *neighbour) {
    const Row *a = outcome->a, *low = a->x < neighbour->x ? a : neighbour,
              *high = low == a ? neighbour : a;
    outcome->name = "found";
    outcome->reading = (Reading){a->x_unit, a->x, low->x, high->x};
    fill_blank(outcome, "size",
               high->x <= 2 * low->x
                   ? format_x(a).text
                   : phrase("%s to %s", format_x(low).text, format_x(high).text).text);
}

static void decide_knee(const Question *question, Outcome *outcome) {
    Rows curve = curve_of(question);
    const Row *best = fastest(curve, is_comparable);
    if (curve.count > 1) {
        size_t knee = 0;
        while (speedup(curve.at[knee], best) < 1 - question->margin) {
            knee++;
        }
        *outcome = (Outcome){knee ? "rising" : "flat", curve.at[knee], best};
        if (knee && knee + 1 < curve.count) {
            read_x(outcome, curve.at[knee - 1]);
        }
    }
    free(curve.at);
}

const Analysis knee_analysis = {
    "knee",
    0,
    1,
    false,
    "found flat rising",
    "size",
    "found: {a:name} nears its best from {a:x}: {a:value} against {b:value} {a:unit}.|"
    "flat: {a:name} is near its best from the first point, {a:x}.|"
    "rising: {a:name} is still improving at {a:x}.",
    decide_knee,
};

// The first point that is above the curve's start by more than the margin, or below it.
static void find_step(const Question *question, bool is_up, Outcome *outcome) {
    Rows curve = curve_of(question);
    for (size_t i = 1; i < curve.count && !outcome->reading.unit; i++) {
        const Row *start = curve.at[0], *row = curve.at[i];
        *outcome = (Outcome){"flat", row, curve.at[i - 1]};
        if ((row->value > start->value) == is_up && !is_tie(row, start, question->margin)) {
            read_x(outcome, outcome->b);
        }
    }
    free(curve.at);
}

static void decide_step(const Question *question, Outcome *outcome) {
    find_step(question, true, outcome);
}

static void decide_drop(const Question *question, Outcome *outcome) {
    find_step(question, false, outcome);
}

static void decide_edge(const Question *question, Outcome *outcome) {
    Outcome step = {0};
    find_step(question, true, &step);
    *outcome = (Outcome){step.name, step.b, step.a};
    if (step.reading.unit) {
        read_x(outcome, outcome->b);
    }
    list_free(&step.blanks);
}

#define STEP_ANALYSIS(name, decide)                                                                \
    {                                                                                              \
        name, 0, 1, false, "found flat", "size",                                                   \
            "found: {a:name} gives {a:value} {a:unit} at {a:x}, and {b:value} at {b:x}.|flat: "    \
            "{a:name} shows no clear step.",                                                       \
            decide                                                                                 \
    }

const Analysis step_analysis = STEP_ANALYSIS("step", decide_step);
const Analysis drop_analysis = STEP_ANALYSIS("drop", decide_drop);
const Analysis edge_analysis = STEP_ANALYSIS("edge", decide_edge);

// NaN unless the unit is KiB, MiB or GiB.
static double bytes_per_unit(const char *unit) {
    double bytes;
    return ends_with(unit, "iB") && parse_count(phrase("1%.2s", unit).text, &bytes) ? bytes : NAN;
}

// The first case's value is the largest size that fitted, and its figure is how much more did not.
static void decide_size(const Question *question, Outcome *outcome) {
    Rows curve = curve_of(question);
    double scale = curve.count ? bytes_per_unit(curve.at[0]->unit) : NAN;
    if (curve.count && !isnan(scale)) {
        const Row *row = curve.at[0];
        double beyond = fmax(row_figure(row, question->figure), 0);
        *outcome = (Outcome){"found", row, curve.at[curve.count - 1]};
        outcome->reading = (Reading){MB_BYTES, round(row->value * scale), round(row->low * scale),
                                     round(row->high * scale + beyond)};
        fill_blank(outcome, "size", format_bytes(outcome->reading.value).text);
    }
    free(curve.at);
}

const Analysis size_analysis = {
    "size", 0, 1, true, "found", "size", "found: {a:name} holds {size}.", decide_size};
