#include "harness/answers/comparison.h"

#include "harness/results/meaning.h"
#include "harness/results/sweep.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>

// The same case in different runs.

Pairs match_cases(Rows base, Rows rows) {
    Rows both = {0};
    rows_extend(&both, base);
    rows_extend(&both, rows);
    Groups cases = group_rows(both, BY_CASE);
    Pairs pairs = {pool_zeroed(cases.count, sizeof(Pair)), cases.count};
    for (size_t i = 0; i < cases.count; i++) {
        Rows found = cases.at[i];
        pairs.at[i] = i < base.count ? (Pair){found.at[0], found.count > 1 ? found.at[1] : NULL}
                                     : (Pair){NULL, found.at[0]};
    }
    return pairs;
}

bool same_revision(Pair pair) {
    return pair.base && pair.row && same_text(pair.base->unit, pair.row->unit) &&
           !islessgreater(pair.base->revision, pair.row->revision);
}

// So that one card's slow host neither moves the median nor lends it the flag.
static void keep_usual_timing(Rows *rows) {
    size_t host_bound = 0, kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        host_bound += is_host_bound(rows->at[i]);
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (is_host_bound(rows->at[i]) == (2 * host_bound > rows->count)) {
            rows->at[kept++] = rows->at[i];
        }
    }
    rows->count = kept;
}

Row median_case(Rows rows) {
    Groups revisions = group_rows(rows, BY_REVISION);
    Rows commonest = revisions.at[0];
    for (size_t i = 1; i < revisions.count; i++) {
        commonest = revisions.at[i].count > commonest.count ? revisions.at[i] : commonest;
    }
    Rows used = rows_where(commonest, is_undisturbed);
    if (used.count == 0) {
        used = rows_where(commonest, is_measured);
    }
    keep_usual_timing(&used);
    Row median = *commonest.at[0];
    if (used.count) {
        rows_sort_by_value(used);
        median = *used.at[used.count / 2];
        double value = (used.at[(used.count - 1) / 2]->value + median.value) / 2;
        median.peak_pct *= value / median.value;
        median.value = value;
        median.low = used.at[0]->value;
        median.high = used.at[used.count - 1]->value;
    }
    median.extent = (Extent){0};
    median.samples = (double)used.count;
    return median;
}

Rows median_run(Rows rows, const char *label) {
    Groups cases = group_rows(rows, BY_CASE);
    Row *storage = pool_zeroed(cases.count, sizeof *storage);
    for (size_t i = 0; i < cases.count; i++) {
        storage[i] = median_case(cases.at[i]);
        storage[i].label = label;
    }
    return rows_of(storage, cases.count);
}

// What a report shows side by side: runs, or the median of each model's.

static void fold_into_models(Report *report) {
    for (size_t i = 0; i < report->machines.count; i++) {
        Rows rows = report->machines.at[i];
        size_t runs = count_groups(rows, BY_LABEL);
        const char *label = pool_text("%s (%zu run%s)", rows.at[0]->gpu, runs, plural(runs));
        rows_extend(&report->rows, median_run(rows, label));
    }
}

static void list_revised_cases(List *warnings, Rows median, Rows run) {
    Pool pool;
    pool_begin(&pool);
    Pairs pairs = match_cases(median, run);
    Rows revised = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.at[i].row && !same_revision(pairs.at[i])) {
            rows_append(&revised, pairs.at[i].row);
        }
    }
    pool_leave(&pool);
    list_cases(warnings, run.at[0]->label, "of another revision, left out of the median", revised);
    pool_end(&pool);
}

// A median, or a finding that the page folds away, must not hide a bad card.
static void gather_warnings(Report *report) {
    for (size_t i = 0; i < report->machines.count; i++) {
        Groups runs = group_rows(report->machines.at[i], BY_LABEL);
        for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
            warn_of_run(&report->warnings, *run);
            if (report->is_by_model) {
                list_revised_cases(&report->warnings, report->series.at[i], *run);
            }
        }
    }
}

bool report_prepare(Report *report, const ResultSet *set, Problem *problem) {
    if (!sweeps_fit(set->rows, problem)) {
        return false;
    }
    report->is_by_model = set->runs.count > MAX_SEPARATE_RUNS;
    report->machines = group_rows(set->rows, report->is_by_model ? BY_GPU : BY_LABEL);
    if (report->machines.count > MAX_MODELS) {
        return problem_set(problem, "the files hold %zu GPU models, and the limit is %d",
                           report->machines.count, MAX_MODELS);
    }
    if (report->is_by_model) {
        fold_into_models(report);
    } else {
        rows_extend(&report->rows, set->rows);
    }
    report->series = group_rows(report->rows, BY_LABEL);
    gather_warnings(report);
    return true;
}

// Runs side by side, each against the first.

static const struct {
    const char *word, *explanation;
} outcomes[PAIR_OUTCOMES] = {
    [PAIR_FASTER] = {"faster", NULL},
    [PAIR_TIE] = {"tie", NULL},
    [PAIR_SLOWER] = {"slower", NULL},
    [PAIR_ONLY_FIRST] = {"only-first", "only in the first run"},
    [PAIR_ONLY_OTHER] = {"only-other", "only in this run"},
    [PAIR_REVISED] = {"revised", "of different revisions"},
    [PAIR_FAILED] = {"failed", "FAILED in either run"},
    [PAIR_SKIPPED] = {"skipped", "skipped in either run"},
    [PAIR_UNRANKED] =
        {"unranked",
         "that are no speed (wrong elements, undefined behaviour, over a hardware limit)"},
};

static PairOutcome outcome_of(Pair pair, double tie_fraction) {
    if (!pair.base || !pair.row) {
        return pair.base ? PAIR_ONLY_FIRST : PAIR_ONLY_OTHER;
    }
    if (!same_revision(pair)) {
        return PAIR_REVISED;
    }
    if (is_failed(pair.base) || is_failed(pair.row)) {
        return PAIR_FAILED;
    }
    if (!is_measured(pair.base) || !is_measured(pair.row)) {
        return PAIR_SKIPPED;
    }
    if (!is_comparable(pair.base) || !is_comparable(pair.row)) {
        return PAIR_UNRANKED;
    }
    if (is_tie(pair.base, pair.row, tie_fraction)) {
        return PAIR_TIE;
    }
    return speedup(pair.row, pair.base) > 1 ? PAIR_FASTER : PAIR_SLOWER;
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
static void describe_changes(List *lines, double tie_fraction, Rows base_rows, Rows other_rows) {
    Sweep base = sweep_of(base_rows);
    Sweep other = sweep_of(other_rows);
    Pair *changes = pool_zeroed(base.point_count, sizeof *changes);
    bool *alike = pool_zeroed(base.point_count, sizeof *alike);
    for (size_t i = 0; i < base.point_count; i++) {
        changes[i] = change_of_best(base.points[i].cases, other.points[i].cases, tie_fraction);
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
        list_add(lines, "%s: %s instead of %s, %s", base.any->experiment, change.row->variant,
                 change.base->variant, sweep_name_points(&base, alike).text);
    }
}

// In either run.
static List barred_in_either(Pairs pairs) {
    Rows rows = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        rows_append(&rows, pairs.at[i].base);
        rows_append(&rows, pairs.at[i].row);
    }
    return barred_variants(rows);
}

static void compare_experiment(ComparedRun *run, const char *name, Pairs pairs,
                               double tie_fraction) {
    ComparedExperiment experiment = {name};
    double *speedups = pool_zeroed(pairs.count, sizeof *speedups);
    size_t count = 0;
    Rows base = {0}, other = {0};
    List barred = barred_in_either(pairs);
    for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
        PairOutcome outcome = outcome_of(*pair, tie_fraction);
        if (experiment.counts[outcome]++ == 0 && outcome == PAIR_REVISED) {
            list_add(&run->warnings,
                     "%s is revision %g (%s) in the first run and %g (%s) in this one, so its "
                     "figures are not comparable.",
                     experiment.name, pair->base->revision, pair->base->unit, pair->row->revision,
                     pair->row->unit);
        }
        if (outcome <= PAIR_SLOWER) {
            speedups[count++] = speedup(pair->row, pair->base);
        }
        if (same_revision(*pair) && is_rankable(pair->base) && is_rankable(pair->row) &&
            !list_has(&barred, pair->row->variant)) {
            rows_append(&base, pair->base);
            rows_append(&other, pair->row);
        }
    }
    if (count) {
        experiment.median = median_of(speedups, count);
        experiment.lowest = speedups[0];
        experiment.highest = speedups[count - 1];
        run->experiments[run->experiment_count++] = experiment;
    }
    if (base.count) {
        describe_changes(&run->changes, tie_fraction, base, other);
    }
}

static void warn_of_flags(List *warnings, Pairs pairs) {
    static const char *const flags[] = {"contended", "throttled", "host-bound", "unverified"};
    for (size_t flag = 0; flag < COUNT_OF(flags); flag++) {
        size_t count = 0;
        for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
            count +=
                outcome_of(*pair, 0) <= PAIR_SLOWER && (has_word(pair->base->flags, flags[flag]) ||
                                                        has_word(pair->row->flags, flags[flag]));
        }
        if (count) {
            list_add(warnings, "Included: %zu case%s flagged %s in either run.", count,
                     plural(count), flags[flag]);
        }
    }
}

static double value_of(const Row *row) {
    return row && is_measured(row) ? row->value : NAN;
}

// `experiments` are the first run's.
static bool compare_run(ComparedRun *run, Groups experiments, Rows rows, double tie_fraction,
                        Problem *problem) {
    // With the first run's rows in order of experiment, so are the pairs.
    Rows first = {0};
    for (size_t i = 0; i < experiments.count; i++) {
        rows_extend(&first, experiments.at[i]);
    }
    Pairs pairs = match_cases(first, rows);
    for (size_t i = 0, at = 0; i < experiments.count; at += experiments.at[i++].count) {
        compare_experiment(run, experiments.at[i].at[0]->experiment,
                           (Pairs){pairs.at + at, experiments.at[i].count}, tie_fraction);
    }
    size_t counts[PAIR_OUTCOMES] = {0};
    for (const Pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
        PairOutcome outcome = outcome_of(*pair, tie_fraction);
        counts[outcome]++;
        run->cases[run->case_count++] = (ComparedCase){
            pair->base ? pair->base : pair->row, outcomes[outcome].word, value_of(pair->base),
            value_of(pair->row), outcome <= PAIR_SLOWER ? speedup(pair->row, pair->base) : NAN};
    }
    const char *first_label = experiments.at[0].at[0]->label, *label = rows.at[0]->label;
    warn_of_run(&run->warnings, first);
    warn_of_run(&run->warnings, rows);
    for (PairOutcome outcome = PAIR_ONLY_FIRST; outcome < PAIR_OUTCOMES; outcome++) {
        if (counts[outcome]) {
            list_add(&run->warnings, "Left out: %zu case%s %s.", counts[outcome],
                     plural(counts[outcome]), outcomes[outcome].explanation);
        }
    }
    warn_of_flags(&run->warnings, pairs);
    return run->experiment_count || counts[PAIR_UNRANKED] ||
           problem_set(problem, "%s and %s have no measured case in common%s", first_label, label,
                       counts[PAIR_REVISED] ? ": their experiments are of different revisions"
                                            : "");
}

bool comparison_make(Comparison *comparison, Problem *problem) {
    Groups runs = comparison->runs, experiments = group_rows(runs.at[0], BY_EXPERIMENT);
    comparison->others = pool_zeroed(runs.count - 1, sizeof(ComparedRun));
    bool ok = true;
    for (size_t i = 1; ok && i < runs.count; i++) {
        ComparedRun *run = &comparison->others[i - 1];
        run->cases = pool_zeroed(runs.at[0].count + runs.at[i].count, sizeof *run->cases);
        run->experiments = pool_zeroed(experiments.count, sizeof *run->experiments);
        Pool pool;
        pool_begin(&pool);
        ok = compare_run(run, experiments, runs.at[i], comparison->tie_fraction, problem);
        pool_leave(&pool);
        run->changes = list_copy(run->changes);
        run->warnings = list_copy(run->warnings);
        pool_end(&pool);
    }
    return ok;
}
