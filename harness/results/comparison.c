#include "harness/results/comparison.h"

#include "harness/results/case_list.h"
#include "harness/results/csv_write.h"
#include "harness/results/matching.h"
#include "harness/results/ranking.h"
#include "harness/results/setup.h"
#include "harness/results/statistics.h"
#include "harness/results/sweep.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    FASTER,
    TIE,
    SLOWER,
    ONLY_FIRST,
    ONLY_OTHER,
    REVISED,
    FAILED,
    SKIPPED,
    UNRANKED,
    OUTCOME_COUNT,
} Outcome;

static const struct {
    const char *word, *explanation;
} outcomes[OUTCOME_COUNT] = {
    [FASTER] = {"faster", NULL},
    [TIE] = {"tie", NULL},
    [SLOWER] = {"slower", NULL},
    [ONLY_FIRST] = {"only-first", "only in the first run"},
    [ONLY_OTHER] = {"only-other", "only in this run"},
    [REVISED] = {"revised", "of different revisions"},
    [FAILED] = {"failed", "FAILED in either run"},
    [SKIPPED] = {"skipped", "skipped in either run"},
    [UNRANKED] = {"unranked", "that are no speed (wrong elements, undefined behaviour)"},
};

static Outcome outcome_of(Pair pair, double tie_fraction) {
    if (!pair.base || !pair.row) {
        return pair.base ? ONLY_FIRST : ONLY_OTHER;
    }
    if (!same_revision(pair)) {
        return REVISED;
    }
    if (is_failed(pair.base) || is_failed(pair.row)) {
        return FAILED;
    }
    if (!is_measured(pair.base) || !is_measured(pair.row)) {
        return SKIPPED;
    }
    if (!is_speed(pair.base) || !is_speed(pair.row)) {
        return UNRANKED;
    }
    if (is_tie(pair.base, pair.row, tie_fraction)) {
        return TIE;
    }
    return speedup(pair.row, pair.base) > 1 ? FASTER : SLOWER;
}

static const char *label_of(const Comparison *comparison, size_t run) {
    return comparison->runs.at[run].at[0]->label;
}

static Pairs pairs_of(const Comparison *comparison, size_t run) {
    return match_cases(comparison->runs.at[0], comparison->runs.at[run]);
}

typedef struct {
    size_t of[OUTCOME_COUNT];
} Tally;

static Tally tally(Pairs pairs, double tie_fraction) {
    Tally counts = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        counts.of[outcome_of(pairs.at[i], tie_fraction)]++;
    }
    return counts;
}

bool comparison_overlaps(const Comparison *comparison, Problem *problem) {
    for (size_t run = 1; run < comparison->runs.count; run++) {
        Pairs pairs = pairs_of(comparison, run);
        Tally counts = tally(pairs, 0);
        free(pairs.at);
        if (counts.of[FASTER] + counts.of[TIE] + counts.of[SLOWER] + counts.of[UNRANKED] == 0) {
            return problem_set(problem, "%s and %s have no measured case in common%s",
                               label_of(comparison, 0), label_of(comparison, run),
                               counts.of[REVISED] ? ": their experiments are of different revisions"
                                                  : "");
        }
    }
    return true;
}

// What the sections of one run's summary are gathered in.
typedef struct {
    const Comparison *comparison;
    Table table;
    FILE *changes, *warnings;
} Summary;

static const char *const summary_headings[] = {"faster", "tied",   "slower",
                                               "median", "lowest", "highest"};

static void add_summary_line(Summary *summary, const char *experiment, Pairs pairs) {
    double *speedups = allocate_zeroed(pairs.count, sizeof *speedups);
    size_t count = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        if (outcome_of(pairs.at[i], 0) <= SLOWER) {
            speedups[count++] = speedup(pairs.at[i].row, pairs.at[i].base);
        }
    }
    if (count) {
        Table *table = &summary->table;
        Tally counts = tally(pairs, summary->comparison->tie_fraction);
        size_t column = 0;
        table_add_cell(table, column++, experiment);
        for (Outcome outcome = FASTER; outcome <= SLOWER; outcome++) {
            table_add_cell(table, column++, phrase("%zu", counts.of[outcome]).text);
        }
        table_add_cell(table, column++, format_times(median_of(speedups, count)).text);
        table_add_cell(table, column++, format_times(speedups[0]).text);
        table_add_cell(table, column, format_times(speedups[count - 1]).text);
    }
    free(speedups);
}

// The variants that lead at a point in the first run and the other, if each clearly beats the
// other's choice. The two lists hold the same variants in the same order.
static Pair change_of_best(Rows base, Rows other, double tie_fraction) {
    const Row *base_best = fastest(base, is_rankable);
    const Row *other_best = fastest(other, is_rankable);
    for (size_t i = 0; i < base.count; i++) {
        if ((base.at[i] == base_best && is_tie(other.at[i], other_best, tie_fraction)) ||
            (other.at[i] && other.at[i] == other_best &&
             is_tie(base.at[i], base_best, tie_fraction))) {
            return (Pair){0};
        }
    }
    return (Pair){base_best, other_best};
}

static bool same_change(Pair a, Pair b) {
    return b.base && same_text(a.base->variant, b.base->variant) &&
           same_text(a.row->variant, b.row->variant);
}

// Both sides hold just the rankable cases that they share, so their sweeps have one shape.
static void describe_changes(const Summary *summary, Rows base_rows, Rows other_rows) {
    Sweep base = sweep_of(base_rows);
    Sweep other = sweep_of(other_rows);
    Pair *changes = allocate_zeroed(base.point_count, sizeof *changes);
    bool *alike = allocate_zeroed(base.point_count, sizeof *alike);
    for (size_t i = 0; i < base.point_count; i++) {
        changes[i] = change_of_best(base.points[i].cases, other.points[i].cases,
                                    summary->comparison->tie_fraction);
    }
    for (size_t first = 0; first < base.point_count; first++) {
        Pair change = changes[first];
        if (!change.base) {
            continue;
        }
        for (size_t i = 0; i < base.point_count; i++) {
            alike[i] = same_change(change, changes[i]);
            changes[i].base = alike[i] ? NULL : changes[i].base;
        }
        fprintf(summary->changes, "%s: %s instead of %s, %s\n", base.any->experiment,
                change.row->variant, change.base->variant, sweep_name_points(&base, alike).text);
    }
    free(alike);
    free(changes);
    sweep_free(&other);
    sweep_free(&base);
}

static void summarise_experiment(Summary *summary, Pairs pairs) {
    Rows base = {0};
    Rows other = {0};
    Pair revised = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        Pair pair = pairs.at[i];
        revised = outcome_of(pair, 0) == REVISED ? pair : revised;
        if (same_revision(pair) && is_rankable(pair.base) && is_rankable(pair.row)) {
            rows_append(&base, pair.base);
            rows_append(&other, pair.row);
        }
    }
    add_summary_line(summary, pairs.at[0].base->experiment, pairs);
    if (base.count) {
        describe_changes(summary, base, other);
    }
    if (revised.base) {
        fprintf(summary->warnings,
                "%s is revision %g (%s) in the first run and %g (%s) in this one, so its figures "
                "are not comparable.\n",
                revised.base->experiment, revised.base->revision, revised.base->unit,
                revised.row->revision, revised.row->unit);
    }
    free(base.at);
    free(other.at);
}

static void print_left_out(FILE *out, Pairs pairs) {
    Tally counts = tally(pairs, 0);
    for (Outcome outcome = ONLY_FIRST; outcome < OUTCOME_COUNT; outcome++) {
        if (counts.of[outcome]) {
            fprintf(out, "  ! Left out: %zu case%s %s.\n", counts.of[outcome],
                    plural(counts.of[outcome]), outcomes[outcome].explanation);
        }
    }
    static const char *const flags[] = {"contended", "throttled"};
    for (size_t flag = 0; flag < COUNT_OF(flags); flag++) {
        size_t count = 0;
        for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
            count += outcome_of(*pair, 0) <= SLOWER && (has_word(pair->base->flags, flags[flag]) ||
                                                        has_word(pair->row->flags, flags[flag]));
        }
        if (count) {
            fprintf(out, "  ! Included: %zu case%s flagged %s in either run.\n", count,
                    plural(count), flags[flag]);
        }
    }
}

static void summarise_run(FILE *out, const Comparison *comparison, size_t run) {
    char *changes;
    char *warnings;
    size_t change_bytes;
    size_t warning_bytes;
    Summary summary = {comparison,
                       {.key_columns = 1},
                       must_have(open_memstream(&changes, &change_bytes)),
                       must_have(open_memstream(&warnings, &warning_bytes))};
    table_add_column(&summary.table, "", "experiment", ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(summary_headings); i++) {
        table_add_column(&summary.table, i <= SLOWER ? "cases" : "speed", summary_headings[i],
                         ALIGN_RIGHT);
    }
    // With the first run's rows in order of experiment, so are the pairs.
    Groups experiments = group_rows(comparison->runs.at[0], BY_EXPERIMENT);
    Rows ordered = {0};
    for (size_t i = 0; i < experiments.count; i++) {
        rows_extend(&ordered, experiments.at[i]);
    }
    Pairs pairs = match_cases(ordered, comparison->runs.at[run]);
    for (size_t i = 0, first = 0; i < experiments.count; first += experiments.at[i++].count) {
        summarise_experiment(&summary, (Pairs){pairs.at + first, experiments.at[i].count});
    }
    list_wrong_cases(summary.warnings, label_of(comparison, 0), comparison->runs.at[0]);
    list_wrong_cases(summary.warnings, label_of(comparison, run), comparison->runs.at[run]);
    fclose(summary.changes);
    fclose(summary.warnings);

    fprintf(out, "\n%s against %s (above 1x is faster; within %g%% or the noise is a tie)\n\n",
            label_of(comparison, run), label_of(comparison, 0), 100 * comparison->tie_fraction);
    table_print(out, &summary.table);
    fputs(*changes ? "\n  The best variant changes:\n" : "\n  The best variant does not change.\n",
          out);
    print_wrapped(out, "  * ", changes);
    print_wrapped(out, "  ! ", warnings);
    print_left_out(out, pairs);

    table_truncate(&summary.table, 0);
    free(pairs.at);
    free(ordered.at);
    free(experiments.at);
    free(changes);
    free(warnings);
}

void comparison_print_summary(FILE *out, const Comparison *comparison) {
    Table setup = setup_table(comparison->runs, true);
    if (table_line_count(&setup)) {
        fputs("How the set-ups differ\n\n", out);
        table_print(out, &setup);
    } else {
        fputs("The set-ups do not differ.\n", out);
    }
    table_truncate(&setup, 0);
    for (size_t run = 1; run < comparison->runs.count; run++) {
        summarise_run(out, comparison, run);
    }
}

static double value_of(const Row *row) {
    return row && is_measured(row) ? row->value : NAN;
}

static double speedup_of(Pair pair) {
    return outcome_of(pair, 0) <= SLOWER ? speedup(pair.row, pair.base) : NAN;
}

void comparison_print_cases(FILE *out, const Comparison *comparison) {
    for (size_t run = 1; run < comparison->runs.count; run++) {
        fprintf(out, "\nEvery case: %s, then %s\n\n", label_of(comparison, 0),
                label_of(comparison, run));
        Pairs pairs = pairs_of(comparison, run);
        for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
            const Row *any = pair->base ? pair->base : pair->row;
            fprintf(out, "  %8s %8s %-6s %6s %-10s %s %s\n",
                    format_if_known(value_of(pair->base), format_figure).text,
                    format_if_known(value_of(pair->row), format_figure).text, any->unit,
                    format_if_known(speedup_of(*pair), format_times).text,
                    outcomes[outcome_of(*pair, comparison->tie_fraction)].word, any->experiment,
                    name_case(any).text);
        }
        free(pairs.at);
    }
}

void comparison_write_csv(FILE *out, const Comparison *comparison) {
    fputs("first_label,label,experiment,variant,params,x_name,unit,outcome,x,first_value,value,"
          "speedup\n",
          out);
    for (size_t run = 1; run < comparison->runs.count; run++) {
        Pairs pairs = pairs_of(comparison, run);
        for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
            const Row *any = pair->base ? pair->base : pair->row;
            const char *const texts[] = {
                label_of(comparison, 0),
                label_of(comparison, run),
                any->experiment,
                any->variant,
                any->params,
                any->x_name,
                any->unit,
                outcomes[outcome_of(*pair, comparison->tie_fraction)].word,
            };
            const double numbers[] = {any->x, value_of(pair->base), value_of(pair->row),
                                      speedup_of(*pair)};
            for (size_t i = 0; i < COUNT_OF(texts); i++) {
                csv_write_text(out, texts[i]);
                fputc(',', out);
            }
            for (size_t i = 0; i < COUNT_OF(numbers); i++) {
                csv_write_number(out, numbers[i]);
                fputc(i + 1 < COUNT_OF(numbers) ? ',' : '\n', out);
            }
        }
        free(pairs.at);
    }
}
