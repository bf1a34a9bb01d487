// The analyses that follow a figure along x.
#include "harness/answers/analyses.h"

#include "harness/results/meaning.h"

#include <math.h>

// The worst point against the best, in the panel where they differ most.
static void decide_cost(const Question *question, Outcome *outcome) {
    const Sweep *sweep = question->sweep;
    for (const Panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++) {
        const Row *best = NULL, *worst = NULL;
        size_t points = 0;
        for (size_t i = panel->first; i < panel->end; i++) {
            const Row *row = case_at(question, 0, i);
            if (is_comparable(row)) { // of points that tie, the first is named
                best = !best || speedup(row, best) > 1 + TIE_FRACTION ? row : best;
                worst = !worst || speedup(worst, row) > 1 + TIE_FRACTION ? row : worst;
                points++;
            }
        }
        if (points > 1 && (!outcome->a || speedup(best, worst) > speedup(outcome->b, outcome->a))) {
            outcome->name = clearly_beats(best, worst, question->margin) ? "costs" : "flat";
            outcome->a = worst;
            outcome->b = best;
        }
    }
    if (outcome->a && !measures(outcome->a, MB_SCORE)) {
        fill_blank(outcome, "ratio", format_ratio(speedup(outcome->b, outcome->a)).text);
    }
}

const Analysis cost_analysis = {
    "cost",
    0,
    1,
    false,
    "costs flat",
    "ratio",
    "costs: {a:name} goes from {b:value} {a:unit} at {b:at} to {a:value} at {a:x}[, which is "
    "{ratio} times slower].|"
    "flat: {a:name} stays at about {b:value} {a:unit}.",
    decide_cost,
};

// The first case at which the figure is above 0, or above its first value. False if the figure was
// not measured.
static bool find_onset(const Question *question, size_t nth, bool from_first, const Row **onset) {
    double floor = NAN;
    for (size_t i = 0; i < question->sweep->panels[0].end; i++) {
        const Row *row = case_at(question, nth, i);
        if (!is_measured(row)) {
            continue;
        }
        double figure = row_figure(row, question->figure);
        if (isnan(figure)) {
            return false;
        }
        floor = !isnan(floor) ? floor : from_first ? figure : 0;
        if (figure > floor) {
            *onset = row;
            break;
        }
    }
    return !isnan(floor);
}

static void compare_onsets(const Question *question, bool from_first, Outcome *outcome) {
    if (find_onset(question, 0, from_first, &outcome->a) &&
        (question->variants.count < 2 || find_onset(question, 1, from_first, &outcome->b))) {
        double a = outcome->a ? outcome->a->x : INFINITY, b = outcome->b ? outcome->b->x : INFINITY;
        outcome->name = a < b ? "earlier" : a > b ? "later" : outcome->a ? "same" : "never";
    }
}

static void decide_onset(const Question *question, Outcome *outcome) {
    compare_onsets(question, false, outcome);
}

static void decide_rise(const Question *question, Outcome *outcome) {
    compare_onsets(question, true, outcome);
}

#define ONSET_OUTCOMES "earlier same later never"
#define ONSET_WORDING                                                                              \
    "earlier,same: It starts at {a:x} for {a:name}[, and at {b:x} for {b:name}].|"                 \
    "later: It starts at {b:x} for {b:name}[, and at {a:x} for {a:name}].|"                        \
    "never: It does not start at any point that was measured."

const Analysis onset_analysis = {"onset",       0,           2, true, ONSET_OUTCOMES, "",
                                 ONSET_WORDING, decide_onset};
const Analysis rise_analysis = {"rise", 0, 2, true, ONSET_OUTCOMES, "", ONSET_WORDING, decide_rise};

Rows rows_asked_about(const Question *question, Rows rows) {
    Rows chosen = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (asks_about(question, rows.at[i])) {
            rows_append(&chosen, rows.at[i]);
        }
    }
    return chosen;
}

static void decide_plateaus(const Question *question, Outcome *outcome) {
    Rows rows = rows_asked_about(question, question->sweep->rows);
    Plateaus plateaus = find_plateaus(rows);
    Phrase latencies = no_phrase, sizes = no_phrase;
    size_t levels = 0;
    for (size_t i = 0; i < plateaus.count; i++) {
        levels += !plateaus.at[i].step;
    }
    for (size_t i = 0, level = 0; i < plateaus.count; i++) {
        const Plateau *plateau = &plateaus.at[i];
        ShortText cycles = format_figure(plateau->typical->value);
        if (!plateau->step) {
            latencies = phrase("%s%s%s%s from %s", latencies.text, joiner(level++, levels),
                               cycles.text, i ? "" : " cycles", plateau->level);
        }
        if (!isnan(plateau->end.low)) {
            Phrase name = plateau->step
                              ? phrase(", then %s cycles", cycles.text)
                              : phrase("%s%s", *sizes.text ? ", and " : "", plateau->level);
            sizes = phrase("%s%s up to %s", sizes.text, name.text, format_x(plateau->last).text);
        }
    }
    outcome->name = plateaus.count ? "measured" : NULL;
    outcome->a = plateaus.count ? plateaus.at[0].typical : NULL;
    fill_blank(outcome, "latencies", latencies.text);
    fill_blank(outcome, "sizes", sizes.text);
}

const Analysis plateaus_analysis = {"plateaus",
                                    0,
                                    1,
                                    false,
                                    "measured",
                                    "latencies sizes",
                                    "measured: A load takes {latencies}.",
                                    decide_plateaus};

static void decide_levels(const Question *question, Outcome *outcome) {
    Rows rows = rows_asked_about(question, question->sweep->rows),
         served = rows_where(rows, is_bandwidth);
    Groups levels = group_rows(served, BY_LEVEL);
    Phrase rates = no_phrase;
    for (size_t i = 0; i < levels.count; i++) {
        const Row *best = best_bandwidth(levels.at[i]);
        rates = phrase("%s%s%s%s from %s", rates.text, joiner(i, levels.count),
                       format_figure(served_rate(best)).text, i ? "" : " GB/s", best->level);
        outcome->name = "measured";
        outcome->a = i ? outcome->a : best;
        outcome->b = best;
    }
    fill_blank(outcome, "rates", rates.text);
}

const Analysis levels_analysis = {
    "levels",     0, MAX_VARIANTS, false, "measured", "rates", "measured: At best, {rates}.",
    decide_levels};

// At the largest x that has any.
static void decide_values(const Question *question, Outcome *outcome) {
    const Sweep *sweep = question->sweep;
    for (size_t point = sweep->panels[0].end; !outcome->name && point-- > 0;) {
        Rows rows = {0};
        size_t named = question->variants.count;
        for (size_t i = 0; i < (named ? named : sweep->variants.count); i++) {
            const Row *row = named ? case_at(question, i, point) : sweep->points[point].cases.at[i];
            if (is_comparable(row)) {
                rows_append(&rows, row);
            }
        }
        Phrase values = no_phrase;
        for (size_t i = 0; i < rows.count; i++) {
            values =
                phrase("%s%s%s %s%s%s%s", values.text, joiner(i, rows.count), rows.at[i]->variant,
                       i ? "" : "gives ", format_figure(rows.at[i]->value).text, i ? "" : " ",
                       i ? "" : rows.at[i]->unit);
            *outcome = (Outcome){"measured", rows.at[0], rows.at[i], sweep->points[point].cases};
            outcome->reading =
                (Reading){outcome->a->unit, outcome->a->value, outcome->a->low, outcome->a->high};
        }
        fill_blank(outcome, "values", values.text);
    }
}

const Analysis values_analysis = {
    "values",     0, MAX_VARIANTS, false, "measured", "values", "measured: At {a:at}, {values}.",
    decide_values};

// The worst case of the variants.
static void decide_errors(const Question *question, Outcome *outcome) {
    Rows rows = rows_asked_about(question, question->sweep->rows);
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (is_measured(row) && measures(row, MB_ERROR_RATE) &&
            (!outcome->a || row->value > outcome->a->value ||
             (outcome->a->value == 0 && is_undefined(row)))) {
            outcome->a = row;
        }
    }
    if (outcome->a) {
        outcome->name = outcome->a->value > 0      ? "wrong"
                        : is_undefined(outcome->a) ? "lucky"
                                                   : "right";
        fill_blank(outcome, "share", format_percent(outcome->a->value / 100).text);
    }
}

const Analysis errors_analysis = {
    "errors",
    0,
    MAX_VARIANTS,
    false,
    "wrong lucky right",
    "share",
    "wrong: {a:name} gets up to {share} wrong.|"
    "lucky: {a:name} got nothing wrong this time, which proves nothing: it is undefined behaviour.|"
    "right: Nothing was wrong.",
    decide_errors,
};

// The analyses that find a size: where a curve levels off or steps, or what a search found.

// Along the first panel: the named variant's cases, or else the best at each point. They end at
// a gap, which could hide the size.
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
}

const Analysis size_analysis = {
    "size", 0, 1, true, "found", "size", "found: {a:name} holds {size}.", decide_size};
