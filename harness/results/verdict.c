#include "harness/results/verdict.h"

#include "harness/results/matching.h"
#include "harness/results/ranking.h"
#include "harness/results/statistics.h"
#include "harness/results/wording.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

// The median of fewer cases follows the noise of single ones.
enum { SMALLEST_PART = 5, CASES_NAMED = 3 };

// The cases of a run, sorted by what can be said of them.
typedef struct {
    Rows wrong, missing, revised, contended;
    size_t sound_count; // agreed with the standard, or can be judged against it
    Row *speeds;        // copies whose `value` is the share of the standard's speed
    size_t speed_count;
} Sorting;

static bool is_wrong(const Row *row) {
    return is_failed(row) || (is_measured(row) && counts_wrong_elements(row) && row->value > 0);
}

static bool is_host_bound(const Row *row) {
    return has_word(row->flags, "host-bound");
}

static void sort_case(Sorting *sorting, Pair pair, const Standard *standard) {
    const Row *row = pair.row;
    bool usable = pair.base && is_measured(pair.base) && !is_contended(pair.base);
    size_t runs = usable ? (size_t)pair.base->samples : 0;
    if (is_undefined(row ? row : pair.base)) {
        return;
    }
    if (row && is_wrong(row)) {
        rows_append(&sorting->wrong, row);
    } else if (!row || !is_measured(row)) {
        if (runs >= standard->runs_to_expect) {
            rows_append(&sorting->missing, row ? row : pair.base);
        }
    } else if (is_contended(row)) {
        rows_append(&sorting->contended, row);
    } else if (usable && !same_revision(pair)) {
        rows_append(&sorting->revised, row);
    } else if (usable && runs >= standard->runs_to_judge && !is_host_bound(row) &&
               !is_host_bound(pair.base)) {
        sorting->sound_count++;
        if (is_speed(pair.base)) {
            Row *speed = &sorting->speeds[sorting->speed_count++];
            *speed = *row;
            speed->level = pair.base->level;
            speed->value = speedup(row, pair.base);
            speed->high = is_rate(row) ? row->high / pair.base->value : pair.base->value / row->low;
        }
    }
}

static bool describe_cases(FILE *reasons, const char *what, Rows rows) {
    if (rows.count == 0) {
        return false;
    }
    fprintf(reasons, "%zu case%s %s: ", rows.count, plural(rows.count), what);
    // One from each experiment says more than three neighbours.
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    for (size_t i = 0; i < experiments.count && i < CASES_NAMED; i++) {
        const Row *row = experiments.at[i].at[0];
        fprintf(reasons, "%s%s %s", i ? "; " : "", row->experiment, name_case(row).text);
        if (!is_measured(row) && *row->note) {
            fprintf(reasons, " (%s)", row->note);
        }
        if (experiments.at[i].count > 1) {
            fprintf(reasons, " and %zu more", experiments.at[i].count - 1);
        }
    }
    if (experiments.count > CASES_NAMED) {
        size_t others = experiments.count - CASES_NAMED;
        fprintf(reasons, "; and in %zu more experiment%s", others, plural(others));
    }
    fputc('\n', reasons);
    free(experiments.at);
    return true;
}

static bool describe_if_slow(FILE *reasons, Rows speeds, const char *part, double tolerance) {
    double *shares = allocate_zeroed(speeds.count, sizeof *shares);
    const Row *worst = speeds.at[0];
    bool throttled = false;
    for (size_t i = 0; i < speeds.count; i++) {
        const Row *speed = speeds.at[i];
        // A few cases get the benefit of their intervals.
        shares[i] = speeds.count < SMALLEST_PART ? fmax(speed->value, speed->high) : speed->value;
        worst = speed->value < worst->value ? speed : worst;
        throttled |= has_word(speed->flags, "throttled");
    }
    double share = median_of(shares, speeds.count);
    // A run has some hundred parts, so one of them is easily unlucky: three quarters of its cases
    // must be slow. The shares are now sorted.
    double deciding = *part ? shares[speeds.count * 3 / 4] : share;
    free(shares);
    if (deciding >= 1 - tolerance) {
        return false;
    }
    fprintf(reasons, "%s%s%s is %s slower over %zu case%s%s; worst is %s, by %s\n",
            worst->experiment, *part ? " " : "", part, format_percent(1 - share).text, speeds.count,
            plural(speeds.count), throttled ? " (throttled)" : "", name_case(worst).text,
            format_percent(1 - worst->value).text);
    return true;
}

// Slow DRAM shows only at the DRAM end of a ladder, and a slow copy engine in one variant.
static bool describe_slow_parts(FILE *reasons, Rows speeds, unsigned key, double tolerance) {
    Groups parts = group_rows(speeds, key);
    bool slow = false;
    for (const Rows *part = parts.at; part < parts.at + parts.count; part++) {
        const Row *any = part->at[0];
        Phrase name = key == BY_LEVEL ? phrase("in %s", any->level) : phrase("%s", any->variant);
        if (part->count >= SMALLEST_PART && (key != BY_LEVEL || *any->level)) {
            slow |= describe_if_slow(reasons, *part, name.text, tolerance);
        }
    }
    free(parts.at);
    return slow;
}

static bool describe_slowness(FILE *reasons, const Sorting *sorting, double tolerance) {
    Rows speeds = rows_of(sorting->speeds, sorting->speed_count);
    Groups experiments = group_rows(speeds, BY_EXPERIMENT);
    bool slow = false;
    for (size_t i = 0; i < experiments.count; i++) {
        Rows rows = experiments.at[i];
        slow |= describe_if_slow(reasons, rows, "", tolerance) ||
                describe_slow_parts(reasons, rows, BY_LEVEL, tolerance) ||
                describe_slow_parts(reasons, rows, BY_VARIANT, tolerance);
    }
    free(experiments.at);
    free(speeds.at);
    return slow;
}

Verdict judge_run(Rows run, const Standard *standard, FILE *reasons) {
    Sorting sorting = {.speeds = allocate_zeroed(run.count, sizeof(Row))};
    Pairs pairs = match_cases(standard->cases, run);
    for (size_t i = 0; i < pairs.count; i++) {
        sort_case(&sorting, pairs.at[i], standard);
    }
    bool fails = describe_cases(reasons, "failed or gave a wrong answer", sorting.wrong);
    if (run.at[0]->pcie_width < standard->pcie_width) {
        fprintf(reasons, "its PCIe link has %g lanes, not %g\n", run.at[0]->pcie_width,
                standard->pcie_width);
        fails = true;
    }
    fails |= describe_slowness(reasons, &sorting, standard->tolerance);

    bool incomplete = describe_cases(reasons, "missing or skipped", sorting.missing);
    incomplete |= describe_cases(reasons, "contended by another process", sorting.contended);
    incomplete |= describe_cases(reasons, "of another revision", sorting.revised);
    if (sorting.sound_count == 0) {
        fputs("nothing to compare with: it takes a baseline of this model, or three cards of it, "
              "with the same cases\n",
              reasons);
        incomplete = true;
    }
    free(pairs.at);
    free(sorting.speeds);
    free(sorting.wrong.at);
    free(sorting.missing.at);
    free(sorting.revised.at);
    free(sorting.contended.at);
    return fails ? VERDICT_FAIL : incomplete ? VERDICT_INCOMPLETE : VERDICT_PASS;
}
