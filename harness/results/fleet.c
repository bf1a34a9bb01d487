#include "harness/results/fleet.h"

#include "harness/results/levels.h"
#include "harness/results/matching.h"
#include "harness/results/ranking.h"
#include "harness/results/verdict.h"
#include "harness/results/wording.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PEERS = 3 };

static const char *const verdict_names[VERDICT_COUNT] = {"pass", "incomplete", "FAIL"};

// Without a UUID, only copies of one run are known to be of one card.
static const char *card_of(Rows run) {
    return *run.at[0]->uuid ? run.at[0]->uuid : run.at[0]->run;
}

static bool are_of_one_card(Groups runs, size_t a, size_t b) {
    return a == b || (*card_of(runs.at[a]) && same_text(card_of(runs.at[a]), card_of(runs.at[b])));
}

// A card that was measured twice is judged twice, but counts once.
static bool is_first_of_card(Groups runs, size_t run) {
    for (size_t i = 0; i < run; i++) {
        if (are_of_one_card(runs, i, run)) {
            return false;
        }
    }
    return true;
}

// The latest sound figure. The order of the files never decides.
static bool stands_in_for(const Row *row, const Row *other) {
    if (is_undisturbed(row) != is_undisturbed(other)) {
        return is_undisturbed(row);
    }
    int later = strcmp(row->started, other->started);
    return (later ? later : strcmp(row->run, other->run)) > 0;
}

// Adds one row for each case that any run of the card has.
static void add_card(Rows *peers, Groups runs, size_t first_run) {
    Rows rows = {0};
    for (size_t i = first_run; i < runs.count; i++) {
        if (are_of_one_card(runs, first_run, i)) {
            rows_extend(&rows, runs.at[i]);
        }
    }
    Groups cases = group_rows(rows, BY_CASE);
    for (const Rows *found = cases.at; found < cases.at + cases.count; found++) {
        const Row *chosen = found->at[0];
        for (size_t i = 1; i < found->count; i++) {
            chosen = stands_in_for(found->at[i], chosen) ? found->at[i] : chosen;
        }
        rows_append(peers, chosen);
    }
    free(cases.at);
    free(rows.at);
}

static Phrase name_dram_share(Rows run) {
    double best = NAN;
    for (size_t i = 0; i < run.count; i++) {
        if (is_bandwidth(run.at[i]) && same_text(run.at[i]->level, "DRAM")) {
            best = fmax(best, run.at[i]->value / run.at[i]->dram_peak_gbs);
        }
    }
    return isfinite(best) ? phrase("  %s of DRAM peak", format_percent(best).text) : no_phrase;
}

static Verdict print_verdict(FILE *out, Rows run, const Standard *standard) {
    char *reasons;
    size_t bytes;
    FILE *stream = must_have(open_memstream(&reasons, &bytes));
    Verdict verdict = judge_run(run, standard, stream);
    fclose(stream);
    const Row *any = run.at[0];
    fprintf(out, "%-10s  %s%s%s%s%s%s\n", verdict_names[verdict], any->label,
            *any->host ? "  " : "", any->host, *any->uuid ? "  " : "", any->uuid,
            name_dram_share(run).text);
    print_wrapped(out, "            - ", reasons);
    free(reasons);
    return verdict;
}

typedef struct {
    size_t verdicts[VERDICT_COUNT];
    size_t cards;
} Totals;

static void check_model(FILE *out, Groups runs, const char *model, const FleetRules *rules,
                        Totals *totals) {
    Rows baseline = {0};
    for (size_t i = 0; i < rules->baseline.count; i++) {
        if (same_text(rules->baseline.at[i]->gpu, model)) {
            rows_append(&baseline, rules->baseline.at[i]);
        }
    }
    Rows peers = {0};
    size_t cards = 0;
    for (size_t i = 0; i < runs.count; i++) {
        if (same_text(runs.at[i].at[0]->gpu, model) && is_first_of_card(runs, i)) {
            cards++;
            if (!baseline.count) {
                add_card(&peers, runs, i);
            }
        }
    }
    totals->cards += cards;

    Rows source = baseline.count ? baseline : peers;
    MedianRun median = median_run(source, model);
    Standard standard = {
        .cases = median.rows,
        .runs_to_judge = baseline.count ? 1 : FEWEST_PEERS,
        .runs_to_expect = baseline.count ? 1 : cards / 2 + 1,
        .pcie_width = usual_pcie_width(source),
        .tolerance = rules->tolerance,
    };
    fprintf(out, "%s: %zu card%s%s%s\n", model, cards, plural(cards),
            baseline.count          ? ", against the baseline"
            : cards >= FEWEST_PEERS ? ", against their median"
                                    : "",
            rules->baseline.count && !baseline.count ? " (the baseline has no such model)" : "");
    for (size_t i = 0; i < runs.count; i++) {
        if (same_text(runs.at[i].at[0]->gpu, model)) {
            totals->verdicts[print_verdict(out, runs.at[i], &standard)]++;
        }
    }
    fputc('\n', out);
    median_run_free(&median);
    free(peers.at);
    free(baseline.at);
}

bool fleet_check(FILE *out, const ResultSet *fleet, const FleetRules *rules) {
    Totals totals = {0};
    Groups models = group_rows(fleet->rows, BY_GPU);
    for (size_t i = 0; i < models.count; i++) {
        check_model(out, fleet->runs, models.at[i].at[0]->gpu, rules, &totals);
    }
    free(models.at);
    fprintf(out, "%zu pass, %zu fail, %zu incomplete.\n", totals.verdicts[VERDICT_PASS],
            totals.verdicts[VERDICT_FAIL], totals.verdicts[VERDICT_INCOMPLETE]);
    if (fleet->unreadable_count) {
        fprintf(out, "%zu file%s could not be read.\n", fleet->unreadable_count,
                plural(fleet->unreadable_count));
    }
    bool all_there = totals.cards >= rules->expected_cards;
    if (!all_there) {
        fprintf(out, "Expected %zu cards, but the files hold %zu: %zu left no results.\n",
                rules->expected_cards, totals.cards, rules->expected_cards - totals.cards);
    }
    return all_there && totals.verdicts[VERDICT_PASS] == fleet->runs.count;
}
