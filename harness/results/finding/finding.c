#include "harness/results/finding/finding.h"

#include "harness/results/levels.h"
#include "harness/results/ranking.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

static const double NOTABLE_SWING = 1.5;
enum { FEW_VARIANTS = 4 };

Phrase name_cause(const Row *row, const Row *other) {
    bool comparable = *row->why_name && same_text(row->why_name, other->why_name);
    if (!comparable || !(fabs(row->why - other->why) > 0.05 * fmax(row->why, other->why))) {
        return no_phrase;
    }
    return phrase(" (%s: %s against %s)", row->why_name, format_figure(row->why).text,
                  format_figure(other->why).text);
}

static void describe_wrong_elements(FILE *out, const Sweep *sweep) {
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        Range wrong = EMPTY_RANGE;
        for (size_t i = 0; i < sweep->point_count; i++) {
            const Row *row = sweep->points[i].cases.at[variant];
            range_include(&wrong, is_measured(row) ? row->value / 100 : NAN);
        }
        const Row *row = sweep->variants.at[variant];
        const char *kind = is_undefined(row) ? " is undefined behaviour, and" : "";
        if (wrong.high > 0) {
            fprintf(out, "%s%s got %s of the elements wrong.\n", row->variant, kind,
                    format_range(wrong, format_percent).text);
        } else if (wrong.high == 0) {
            fprintf(out, "%s%s got no element wrong%s.\n", row->variant, kind,
                    *kind ? " this time, which proves nothing" : "");
        }
    }
}

static bool describe_plateaus(FILE *out, const Sweep *sweep) {
    Plateaus plateaus = find_plateaus(sweep->rows);
    for (size_t i = 0; i < plateaus.count; i++) {
        const Plateau *plateau = &plateaus.at[i];
        fprintf(out, "%s%s%s from %s", i ? ", " : "A load takes ",
                format_figure(plateau->typical->value).text, i ? "" : " cycles",
                plateau->typical->level);
        if (plateau->steps) {
            fprintf(out, " (up to %s)", format_x(plateau->last).text);
        }
    }
    fputs(plateaus.count ? ".\n" : "", out);
    return plateaus.count > 0;
}

static Phrase name_share_of_limit(const Row *row) {
    return isfinite(row->peak_pct)
               ? phrase(", %s of the limit", format_percent(row->peak_pct / 100).text)
               : no_phrase;
}

static bool describe_levels(FILE *out, const Sweep *sweep) {
    Rows served = rows_where(sweep->rows, is_bandwidth);
    Groups levels = group_rows(served, BY_LEVEL);
    bool applies = levels.count > 1 && same_text(sweep->any->x_name, "bytes");
    for (size_t i = 0; applies && i < levels.count; i++) {
        const Row *best = best_bandwidth(levels.at[i], levels.at[i].at[0]->level);
        fprintf(out, "%s%s %s%s (%s at %s%s)", i ? "; " : "Most from each level: ", best->level,
                format_figure(best->value).text, i ? "" : " GB/s", best->variant,
                format_x(best).text, name_share_of_limit(best).text);
    }
    fputs(applies ? ".\n" : "", out);
    free(levels.at);
    free(served.at);
    return applies;
}

// For variants that are not ranked against each other.
static void describe_largest_point(FILE *out, const Sweep *sweep) {
    for (size_t point = sweep->panels[0].end; point-- > 0;) {
        Rows speeds = rows_where(sweep->points[point].cases, is_speed);
        for (size_t i = 0; i < speeds.count; i++) {
            const Row *row = speeds.at[i];
            if (i == 0) {
                fprintf(out, "At %s, in %s: ", sweep_name_point(sweep, point).text, row->unit);
            }
            fprintf(out, "%s%s %s", i ? "; " : "", row->variant, format_figure(row->value).text);
            if (isfinite(row->peak_pct)) {
                fprintf(out, " (%s%s)", format_percent(row->peak_pct / 100).text,
                        i ? "" : " of the limit");
            }
            if (row->max_error > 0) {
                fprintf(out, ", max error %.2g", row->max_error);
            }
        }
        free(speeds.at);
        if (speeds.count) {
            fputs(".\n", out);
            return;
        }
    }
}

// The curve that depends most on x. A time that grows with the work is no news, so rates only.
static void describe_swing(FILE *out, const Sweep *sweep) {
    const Row *best = NULL;
    const Row *worst = NULL;
    const char *heading = "";
    for (const Panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++) {
        for (size_t variant = 0; variant < sweep->variants.count; variant++) {
            const Row *high = NULL;
            const Row *low = NULL;
            for (size_t i = panel->first; i < panel->end; i++) {
                const Row *row = sweep->points[i].cases.at[variant];
                if (is_rankable(row) && is_rate(row)) {
                    // Of points that tie, the first is named.
                    high = !high || speedup(row, high) > 1 + TIE_FRACTION ? row : high;
                    low = !low || speedup(low, row) > 1 + TIE_FRACTION ? row : low;
                }
            }
            if (high && speedup(high, low) > (best ? speedup(best, worst) : NOTABLE_SWING)) {
                best = high;
                worst = low;
                heading = panel->heading.text;
            }
        }
    }
    if (best) {
        fprintf(out, "%s%s%s ranges from %s %s at %s to %s at %s%s.\n", best->variant,
                *heading ? " with " : "", heading, format_figure(best->value).text, best->unit,
                name_x(best).text, format_figure(worst->value).text, name_x(worst).text,
                name_cause(best, worst).text);
    }
}

// In a duel: where one variant needs local memory and the other does without.
static void describe_local_memory(FILE *out, const Sweep *sweep) {
    bool *alone = allocate_zeroed(sweep->point_count, sizeof *alone);
    for (size_t variant = 0; sweep->variants.count == 2 && variant < 2; variant++) {
        Range bytes = EMPTY_RANGE;
        for (size_t i = 0; i < sweep->point_count; i++) {
            const Row *row = sweep->points[i].cases.at[variant];
            const Row *other = sweep->points[i].cases.at[1 - variant];
            alone[i] = is_rankable(row) && is_rankable(other) && row->local_bytes > 0 &&
                       other->local_bytes == 0;
            range_include(&bytes, alone[i] ? row->local_bytes : NAN);
        }
        if (bytes.high > 0) {
            fprintf(out, "%s reserves %s of local memory a thread %s, and %s none.\n",
                    sweep->variants.at[variant]->variant, format_range(bytes, format_bytes).text,
                    sweep_name_points(sweep, alone).text, sweep->variants.at[1 - variant]->variant);
        }
    }
    free(alone);
}

static bool has_contest(const Sweep *sweep) {
    Rows rankable = rows_where(sweep->rows, is_rankable);
    bool contest = count_groups(rankable, BY_POINT) < rankable.count;
    free(rankable.at);
    return contest;
}

static void describe_speeds(FILE *out, const Sweep *sweep) {
    if (!describe_plateaus(out, sweep) && !has_contest(sweep)) {
        describe_largest_point(out, sweep);
    }
    describe_winners(out, sweep);
    describe_payback(out, sweep);
    describe_local_memory(out, sweep);
    // Among many variants the ranking is the answer, and one curve's swing beside the point.
    if (!describe_levels(out, sweep) && sweep->variants.count <= FEW_VARIANTS) {
        describe_swing(out, sweep);
    }
}

char *finding_text(const Sweep *sweep) {
    char *text;
    size_t bytes;
    FILE *out = must_have(open_memstream(&text, &bytes));
    if (counts_wrong_elements(sweep->any)) {
        describe_wrong_elements(out, sweep);
    } else {
        describe_speeds(out, sweep);
    }
    fclose(out);
    return text;
}
