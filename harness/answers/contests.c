// The analyses that hold variants against each other.
#include "harness/answers/analyses.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>

// A score has no "times as fast".
static void fill_ratios(Outcome *outcome, const char *name, Range ratios, Formatter format) {
    if (isfinite(ratios.high) && !measures(outcome->a, MB_SCORE)) {
        fill_blank(outcome, name, format_range(ratios, format).text);
    }
}

static void choose_pair(Outcome *outcome, const Sweep *sweep, size_t point, const Row *a,
                        const Row *b) {
    outcome->a = a;
    outcome->b = b;
    outcome->point = sweep->points[point].cases;
}

static double gap_between(const Row *a, const Row *b) {
    return fabs(log(speedup(a, b)));
}

static bool may_compete(const Question *question, const Row *row) {
    return is_comparable(row) && !is_unverified(row) && !list_has(&question->barred, row->variant);
}

// `speed` is that of a to b.
static void name_winner(Outcome *outcome, const Question *question, const Row *a, const Row *b,
                        double speed) {
    outcome->ratio = measures(a, MB_SCORE) ? 0 : fmax(speed, 1 / speed);
    if (!same_text(outcome->name, "tie") && fmax(speed, 1 / speed) > 1 + question->margin) {
        outcome->winner = speed > 1 ? a : b;
    }
}

static void decide_duel(const Question *question, Outcome *outcome) {
    const Sweep *sweep = question->sweep;
    bool *ahead = pool_zeroed(2 * sweep->point_count, sizeof *ahead);
    bool *behind = ahead + sweep->point_count;
    Range ratios = EMPTY_RANGE, gains = EMPTY_RANGE, losses = EMPTY_RANGE;
    size_t points = 0, wins = 0;
    double log_sum = 0;
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *a = case_at(question, 0, i), *b = case_at(question, 1, i);
        if (!may_compete(question, a) || !may_compete(question, b)) {
            continue;
        }
        ahead[i] = clearly_beats(a, b, question->margin);
        behind[i] = clearly_beats(b, a, question->margin);
        range_include(&ratios, speedup(a, b));
        range_include(&gains, ahead[i] ? speedup(a, b) : NAN);
        range_include(&losses, behind[i] ? speedup(b, a) : NAN);
        // The widest gap decides, and a win before any loss.
        bool is_first_win = ahead[i] && !wins;
        if (!points++ || is_first_win ||
            ((ahead[i] || !wins) && gap_between(a, b) >= gap_between(outcome->a, outcome->b))) {
            choose_pair(outcome, sweep, i, a, b);
        }
        wins += ahead[i];
        log_sum += log(speedup(a, b));
    }
    if (points) {
        outcome->name = wins == points       ? "better"
                        : wins               ? "mixed"
                        : isnan(losses.high) ? "tie"
                                             : "worse";
        name_winner(outcome, question, outcome->a, outcome->b, exp(log_sum / (double)points));
        double differ = !same_text(outcome->name, "tie");
        outcome->reading = (Reading){"", differ, differ, differ};
        fill_ratios(outcome, "ratio", ratios, format_ratio);
        fill_ratios(outcome, "share", ratios, format_percent);
        fill_ratios(outcome, "gain", gains, format_ratio);
        fill_ratios(outcome, "loss", losses, format_ratio);
        fill_ratios(outcome, "most_gain", (Range){gains.high, gains.high}, format_ratio);
        fill_ratios(outcome, "most_loss", (Range){losses.high, losses.high}, format_ratio);
        fill_blank(outcome, "ahead", sweep_name_points(sweep, ahead).text);
        fill_blank(outcome, "behind", sweep_name_points(sweep, behind).text);
    }
}

const Analysis duel_analysis = {
    "duel",
    2,
    2,
    false,
    "better mixed tie worse",
    "ratio share gain loss most_gain most_loss ahead behind",
    "better: {a:name} is {ratio} times as fast as {b:name}: {figures}.|"
    "better: {a:name} is better than {b:name}: {figures}.|"
    "mixed: {a:name} beats {b:name} only {ahead}: {figures}.|"
    "tie: {a:name} and {b:name} tie: {figures}.|"
    "worse: {b:name} is up to {most_loss} times as fast as {a:name}, which gives {figures}.|"
    "worse: {a:name} is worse than {b:name}: {figures}.",
    decide_duel,
};

// The case if it takes part in the ranking, or NULL.
static const Row *entrant(const Question *question, size_t variant, size_t point) {
    const Row *row = question->sweep->points[point].cases.at[variant];
    return may_compete(question, row) && asks_about(question, row) && !is_reference(row) ? row
                                                                                         : NULL;
}

static const Row *best_entrant(const Question *question, size_t point, const Row *except) {
    const Row *best = NULL;
    for (size_t variant = 0; variant < question->sweep->variants.count; variant++) {
        const Row *row = entrant(question, variant, point);
        best = row && row != except && (!best || speedup(row, best) > 1) ? row : best;
    }
    return best;
}

// Marks the open points at which nothing clearly beats the variant, and counts them.
static size_t mark_leads(const Question *question, size_t variant, const bool *open, bool *leads) {
    size_t count = 0;
    for (size_t i = 0; i < question->sweep->point_count; i++) {
        const Row *row = entrant(question, variant, i);
        leads[i] = open[i] && row && is_tie(row, best_entrant(question, i, NULL), question->margin);
        count += leads[i];
    }
    return count;
}

// Holds the leader against the baseline, or if that is itself, against the next best.
static void contrast_leader(const Question *question, size_t leader, size_t baseline,
                            const bool *leads, Outcome *outcome) {
    Range ratios = EMPTY_RANGE;
    for (size_t i = 0; i < question->sweep->point_count; i++) {
        const Row *a = entrant(question, leader, i), *b = entrant(question, baseline, i);
        b = b && b != a ? b : best_entrant(question, i, a);
        if (leads[i] && b && (isnan(ratios.high) || speedup(a, b) >= ratios.high)) {
            choose_pair(outcome, question->sweep, i, a, b);
        }
        range_include(&ratios, leads[i] && b ? speedup(a, b) : NAN);
    }
    fill_ratios(outcome, "ratio", ratios, format_ratio);
}

// `leaders` has a text at the first point at which each leads, and NULL at the others.
static Phrase join_leaders(const char *const *leaders, size_t count) {
    Phrase all = no_phrase;
    for (size_t i = 0; i < count; leaders++) {
        if (*leaders) {
            const char *lead = !i ? "" : i + 1 < count ? "; " : i > 1 ? "; and " : ", and ";
            all = phrase("%s%s%s", all.text, lead, *leaders);
            i++;
        }
    }
    return all;
}

// Hands out the points, each time to the variant that leads at most of those left. A tie with the
// baseline is no win, so the baseline chooses first.
static void decide_ranking(const Question *question, Outcome *outcome) {
    const Sweep *sweep = question->sweep;
    bool *open = pool_zeroed(2 * sweep->point_count, sizeof *open);
    bool *leads = open + sweep->point_count;
    size_t baseline =
        question->variants.count ? sweep_find_variant(sweep, question->variants.items[0]) : 0;
    baseline = baseline < sweep->variants.count ? baseline : 0;
    size_t left = 0, leader_count = 0;
    bool all_tie = true;
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *best = best_entrant(question, i, NULL);
        left += open[i] = best_entrant(question, i, best) != NULL;
        for (size_t variant = 0; open[i] && variant < sweep->variants.count; variant++) {
            const Row *row = entrant(question, variant, i);
            all_tie &= !row || is_tie(row, best, question->margin);
        }
    }
    const char **leaders = pool_zeroed(sweep->point_count, sizeof *leaders);
    for (size_t leader = baseline; left > 0;) {
        size_t count = mark_leads(question, leader, open, leads);
        if (count && (leader != baseline || count == left) && !outcome->a) {
            contrast_leader(question, leader, baseline, leads, outcome);
            outcome->name = all_tie ? "tie" : leader == baseline ? "baseline" : "winner";
        }
        size_t first = sweep->point_count;
        for (size_t i = sweep->point_count; i-- > 0;) {
            first = leads[i] ? i : first;
            open[i] = open[i] && !leads[i];
        }
        if (count) {
            leaders[first] = pool_text("%s %s", sweep->variants.at[leader]->variant,
                                       sweep_name_points(sweep, leads).text);
            leader_count++;
        }
        left -= count;
        for (size_t variant = 0, most = 0; variant < sweep->variants.count; variant++) {
            size_t led = mark_leads(question, variant, open, leads);
            leader = led > most ? variant : leader;
            most = led > most ? led : most;
        }
    }
    outcome->name = leader_count > 1 ? "varies" : outcome->name;
    if (outcome->a) {
        name_winner(outcome, question, outcome->a, outcome->b, speedup(outcome->a, outcome->b));
    }
    fill_blank(outcome, "leaders", join_leaders(leaders, leader_count).text);
}

const Analysis ranking_analysis = {
    "ranking",
    0,
    MAX_VARIANTS,
    false,
    "winner baseline varies tie",
    "ratio leaders",
    "winner: {a:name} is fastest, at {ratio} times the speed of {b:name}: {figures}.|"
    "winner: {a:name} is best. Beside {b:name}, it gives {figures}.|"
    "baseline: Nothing beats {a:name}. Beside {b:name}, it gives {figures}.|"
    "varies: The best is {leaders}. Beside {b:name}, {a:name} gives {figures}.|"
    "tie: The variants tie: {figures}.",
    decide_ranking,
};

static ShortText format_rough_count(double count) {
    static const char *const words[] = {"", " thousand", " million", " billion"};
    size_t thousands = 0;
    for (count = ceil(count); count >= 999.5 && thousands + 1 < COUNT_OF(words); thousands++) {
        count /= 1000;
    }
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.3g%s", count, words[thousands]);
    return form;
}

// At the largest point, the fastest variant that has a set-up cost against the fastest without.
static void decide_payback(const Question *question, Outcome *outcome) {
    const Sweep *sweep = question->sweep;
    for (size_t point = sweep->panels[0].end; !outcome->name && point-- > 0;) {
        const Row *best[2] = {NULL, NULL};
        for (size_t variant = 0; variant < sweep->variants.count; variant++) {
            const Row *row = entrant(question, variant, point);
            const Row **side = &best[row && row_figure(row, question->figure) > 0];
            *side = row && (!*side || speedup(row, *side) > 1) ? row : *side;
        }
        const Row *a = best[1], *b = best[0];
        if (!a || !b || !(measures(a, MB_RATE) || measures(a, MB_BANDWIDTH))) {
            continue;
        }
        choose_pair(outcome, sweep, point, a, b);
        outcome->name = clearly_beats(a, b, question->margin) ? "pays" : "never";
        name_winner(outcome, question, a, b, speedup(a, b));
        double saved_us_each = (1 / b->value - 1 / a->value) * 1e-3;
        fill_ratios(outcome, "ratio", (Range){speedup(a, b), speedup(a, b)}, format_ratio);
        if (saved_us_each > 0) {
            fill_blank(outcome, "uses",
                       format_rough_count(row_figure(a, question->figure) / saved_us_each).text);
        }
    }
}

const Analysis payback_analysis = {
    "payback",
    0,
    MAX_VARIANTS,
    true,
    "pays never",
    "ratio uses",
    "pays: At {a:at}, {a:name} has paid for its set-up after {uses} {a:work_name}, against "
    "{b:name}.|"
    "never: At {a:at}, no set-up pays: {b:name} is as fast without one.",
    decide_payback,
};
