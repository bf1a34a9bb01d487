// The analyses that follow a figure along x.
#include "harness/answers/analyses.h"

#include "harness/answers/plateaus.h"
#include "harness/results/meaning.h"

#include <math.h>
#include <stdlib.h>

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

// The caller frees them.
static Rows named_rows(const Question *question) {
    Rows rows = {0};
    for (size_t i = 0; i < question->sweep->rows.count; i++) {
        const Row *row = question->sweep->rows.at[i];
        if (!question->variants.count || list_has(&question->variants, row->variant)) {
            rows_append(&rows, row);
        }
    }
    return rows;
}

static void decide_plateaus(const Question *question, Outcome *outcome) {
    Rows rows = named_rows(question);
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
    free(rows.at);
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
    Rows rows = named_rows(question), served = rows_where(rows, is_bandwidth);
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
    free(levels.at);
    free(served.at);
    free(rows.at);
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
        free(rows.at);
    }
}

const Analysis values_analysis = {
    "values",     0, MAX_VARIANTS, false, "measured", "values", "measured: At {a:at}, {values}.",
    decide_values};

// The worst case of the variants.
static void decide_errors(const Question *question, Outcome *outcome) {
    Rows rows = named_rows(question);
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
    free(rows.at);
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
