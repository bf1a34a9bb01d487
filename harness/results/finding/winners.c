// The sentences that rank variants: who is fastest where, by how much, and at what cost.
#include "harness/results/finding/finding.h"
#include "harness/results/ranking.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

// One variant against another, over some points.
typedef struct {
    Range speedups;
    Range errors, other_errors;
    size_t points, ties, losses;
    size_t widest; // the point at which they differ most
} Contrast;

static bool clearly_beats(const Row *row, const Row *rival) {
    return speedup(row, rival) > 1 && !is_tie(row, rival, TIE_FRACTION);
}

// `chosen` may be NULL, for all points.
static Contrast contrast(const Sweep *sweep, size_t variant, size_t other, const bool *chosen) {
    Contrast found = {EMPTY_RANGE, EMPTY_RANGE, EMPTY_RANGE, 0, 0, 0, 0};
    double widest_gap = -1;
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *row = sweep->points[i].cases.at[variant];
        const Row *rival = sweep->points[i].cases.at[other];
        if ((chosen && !chosen[i]) || !is_speed(row) || !is_speed(rival)) {
            continue;
        }
        range_include(&found.speedups, speedup(row, rival));
        range_include(&found.errors, row->max_error);
        range_include(&found.other_errors, rival->max_error);
        found.points++;
        found.ties += is_tie(row, rival, TIE_FRACTION);
        found.losses += clearly_beats(rival, row);
        double gap = fabs(log(speedup(row, rival)));
        if (gap > widest_gap) {
            widest_gap = gap;
            found.widest = i;
        }
    }
    return found;
}

static const char *name_of(const Sweep *sweep, size_t variant) {
    return sweep->variants.at[variant]->variant;
}

static Phrase introduce(const Sweep *sweep, size_t variant) {
    const Row *row = sweep->variants.at[variant];
    return *row->about ? phrase("%s (%s)", row->variant, row->about) : phrase("%s", row->variant);
}

static ShortText format_error(double error) {
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.2g", error);
    return form;
}

// Speed is never praised without the error that it costs.
static Phrase name_errors(const Contrast *found) {
    if (!(found->errors.high > 0)) {
        return no_phrase;
    }
    bool both = isfinite(found->other_errors.high);
    return phrase(", with max error %s%s%s", format_range(found->errors, format_error).text,
                  both ? " against " : "",
                  both ? format_range(found->other_errors, format_error).text : "");
}

static Phrase name_own_errors(const Sweep *sweep, size_t variant, const bool *chosen) {
    Contrast alone = contrast(sweep, variant, variant, chosen);
    alone.other_errors = EMPTY_RANGE;
    return name_errors(&alone);
}

static Phrase name_contrast(const Contrast *found, const char *other) {
    return found->ties == found->points ? phrase("ties with %s%s", other, name_errors(found).text)
                                        : phrase("runs at %s the speed of %s%s",
                                                 format_range(found->speedups, format_times).text,
                                                 other, name_errors(found).text);
}

static void describe_widest_gap(FILE *out, const Sweep *sweep, const Contrast *found,
                                size_t variant, size_t other) {
    const Row *row = sweep->points[found->widest].cases.at[variant];
    const Row *rival = sweep->points[found->widest].cases.at[other];
    bool varies = found->speedups.high > 1.05 * found->speedups.low;
    if (found->points == 1) {
        fputs(" That is", out);
    } else {
        fprintf(out, " %s %s:", varies ? "The gap is widest at" : "At",
                sweep_name_point(sweep, found->widest).text);
    }
    fprintf(out, " %s against %s %s%s.", format_figure(row->value).text,
            format_figure(rival->value).text, row->unit, name_cause(row, rival).text);
}

// The baseline, or the first variant that can be ranked if it was not measured.
static size_t find_baseline(const Sweep *sweep) {
    size_t baseline = sweep->variants.count;
    for (size_t i = 0; i < sweep->rows.count; i++) {
        const Row *row = sweep->rows.at[i];
        if (is_rankable(row) &&
            (baseline == sweep->variants.count || same_text(row->role, "baseline"))) {
            baseline = sweep_find_variant(sweep, row->variant);
        }
    }
    return baseline;
}

// Marks the open points at which nothing beats the variant, and counts them.
static size_t mark_leads(const Sweep *sweep, size_t variant, const bool *open, bool *leads) {
    size_t count = 0;
    for (size_t i = 0; i < sweep->point_count; i++) {
        Rows cases = sweep->points[i].cases;
        leads[i] = open[i] && is_rankable(cases.at[variant]) &&
                   is_tie(cases.at[variant], fastest(cases, is_rankable), TIE_FRACTION);
        count += leads[i];
    }
    return count;
}

static void describe_winner(FILE *out, const Sweep *sweep, size_t winner, size_t baseline,
                            const bool *leads, bool in_detail) {
    bool shared = false;
    for (size_t other = 0; other < sweep->variants.count; other++) {
        shared |= other != winner && !is_reference(sweep->variants.at[other]) &&
                  contrast(sweep, winner, other, leads).ties;
    }
    fprintf(out, "%s is fastest%s %s", introduce(sweep, winner).text, shared ? " or tied" : "",
            sweep_name_points(sweep, leads).text);
    Contrast found = contrast(sweep, winner, baseline, leads);
    if (found.points) {
        fprintf(out, ": it %s", name_contrast(&found, name_of(sweep, baseline)).text);
    } else {
        fputs(name_own_errors(sweep, winner, leads).text, out);
    }
    for (size_t other = 0; other < sweep->variants.count; other++) {
        Contrast share = contrast(sweep, winner, other, leads);
        // A reference that is far outrun is no yardstick.
        if (is_reference(sweep->variants.at[other]) && share.speedups.low < 2) {
            fprintf(out, ", and reaches %s of %s",
                    format_range(share.speedups, format_percent).text, name_of(sweep, other));
        }
    }
    fputc('.', out);
    if (in_detail && found.points) {
        describe_widest_gap(out, sweep, &found, winner, baseline);
    }
    fputc('\n', out);
}

// Hands out the points, each time to the variant that leads at most of those left. A tie with
// the baseline is no win. Sets `won` for each variant that it names.
static void describe_leaders(FILE *out, const Sweep *sweep, size_t baseline, bool *won) {
    bool *open = allocate_zeroed(sweep->point_count, sizeof *open);
    bool *unbeaten = allocate_zeroed(sweep->point_count, sizeof *unbeaten);
    bool *leads = allocate_zeroed(sweep->point_count, sizeof *leads);
    for (size_t i = 0; i < sweep->point_count; i++) {
        Rows rankable = rows_where(sweep->points[i].cases, is_rankable);
        open[i] = rankable.count > 1;
        free(rankable.at);
    }
    size_t unbeaten_count = mark_leads(sweep, baseline, open, unbeaten);
    for (size_t i = 0; i < sweep->point_count; i++) {
        open[i] = open[i] && !unbeaten[i];
    }
    for (bool first = true;; first = false) {
        size_t winner = 0;
        size_t most = 0;
        for (size_t variant = 0; variant < sweep->variants.count; variant++) {
            size_t count = mark_leads(sweep, variant, open, leads);
            winner = count > most ? variant : winner;
            most = count > most ? count : most;
        }
        if (most == 0) {
            break;
        }
        mark_leads(sweep, winner, open, leads);
        describe_winner(out, sweep, winner, baseline, leads, first);
        won[winner] = true;
        for (size_t i = 0; i < sweep->point_count; i++) {
            open[i] = open[i] && !leads[i];
        }
    }
    if (unbeaten_count) {
        fprintf(out, "%s is unbeaten %s%s.\n", name_of(sweep, baseline),
                sweep_name_points(sweep, unbeaten).text,
                name_own_errors(sweep, baseline, unbeaten).text);
    }
    free(leads);
    free(unbeaten);
    free(open);
}

// Where the variant is ahead, if it is behind elsewhere; else why the two differ.
static void explain_contrast(FILE *out, const Sweep *sweep, const Contrast *found, size_t variant,
                             size_t other) {
    Rows widest = sweep->points[found->widest].cases;
    Phrase cause = name_cause(widest.at[variant], widest.at[other]);
    if (found->losses && found->losses + found->ties < found->points) {
        bool *ahead = allocate_zeroed(sweep->point_count, sizeof *ahead);
        for (size_t i = 0; i < sweep->point_count; i++) {
            const Row *row = sweep->points[i].cases.at[variant];
            const Row *rival = sweep->points[i].cases.at[other];
            ahead[i] = is_speed(row) && is_speed(rival) && clearly_beats(row, rival);
        }
        fprintf(out, ", and is ahead %s", sweep_name_points(sweep, ahead).text);
        free(ahead);
    } else if (found->points == 1) {
        fputs(cause.text, out);
    } else if (*cause.text) {
        fprintf(out, ", differing most at %s%s", sweep_name_point(sweep, found->widest).text,
                cause.text);
    }
}

void describe_winners(FILE *out, const Sweep *sweep) {
    size_t count = sweep->variants.count;
    size_t baseline = find_baseline(sweep);
    bool *won = allocate_zeroed(count, sizeof *won);
    if (baseline < count) {
        describe_leaders(out, sweep, baseline, won);
    }
    for (size_t variant = 0; variant < count; variant++) {
        const Row *row = sweep->variants.at[variant];
        size_t other = sweep_find_variant(sweep, row->versus);
        other = other < count || is_reference(row) ? other : baseline;
        if (other == variant || other == count) {
            continue;
        }
        Contrast found = contrast(sweep, variant, other, NULL);
        bool already_said = won[variant] && other == baseline && found.losses == 0;
        if (found.points == 0 || already_said) {
            continue;
        }
        fprintf(out, "%s %s", won[variant] ? row->variant : introduce(sweep, variant).text,
                name_contrast(&found, name_of(sweep, other)).text);
        if (*row->versus && found.ties < found.points) {
            explain_contrast(out, sweep, &found, variant, other);
        }
        fputc('.', out);
        // In a duel that the challenger mostly loses, the loss is the story.
        if (count == 2 && found.losses && found.speedups.low * found.speedups.high < 1) {
            describe_widest_gap(out, sweep, &found, variant, other);
        }
        fputc('\n', out);
    }
    free(won);
}

static bool has_index(const Row *row) {
    return is_rankable(row) && row->index_bytes > 0 && isfinite(row->build_us) &&
           same_text(row->unit, "G/s");
}

static bool needs_no_index(const Row *row) {
    return is_rankable(row) && !(row->index_bytes > 0);
}

static ShortText format_rough_count(double count) {
    static const char *const suffixes[] = {"", "K", "M", "G"};
    size_t thousands = 0;
    for (count = ceil(count); count >= 999.5 && thousands + 1 < COUNT_OF(suffixes); thousands++) {
        count /= 1000;
    }
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.3g%s", count, suffixes[thousands]);
    return form;
}

void describe_payback(FILE *out, const Sweep *sweep) {
    for (size_t point = sweep->panels[0].end; point-- > 0;) {
        const Row *indexed = fastest(sweep->points[point].cases, has_index);
        const Row *plain = fastest(sweep->points[point].cases, needs_no_index);
        if (!indexed || !plain) {
            continue;
        }
        fprintf(out, "At %s, use ", sweep_name_point(sweep, point).text);
        if (!clearly_beats(indexed, plain)) {
            fprintf(out, "%s: no index is faster, so none pays for itself.\n", plain->variant);
            return;
        }
        double saved_us_each = (1 / plain->value - 1 / indexed->value) * 1e-3;
        fprintf(out,
                "%s: its index (%s, built in %s us) has paid for itself after %s %s against %s, "
                "the fastest without one.\n",
                indexed->variant, format_bytes(indexed->index_bytes).text,
                format_figure(indexed->build_us).text,
                format_rough_count(indexed->build_us / saved_us_each).text,
                *indexed->work_name ? indexed->work_name : "uses", plain->variant);
        return;
    }
}
