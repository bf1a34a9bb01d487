#include "harness/results/fleet.h"

#include "harness/results/levels.h"
#include "harness/results/matching.h"
#include "harness/results/ranking.h"
#include "harness/results/verdict.h"
#include "harness/results/wording.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_PEERS = 3 };

static const char *const verdict_names[VERDICT_COUNT] = {"pass", "incomplete", "FAIL"};

// Without a UUID, only copies of one run are known to be of one card.
static const char *card_of(Rows run) {
    return *run.at[0]->uuid ? run.at[0]->uuid : run.at[0]->run;
}

// A card that was measured twice is judged twice, but counts once.
static bool is_first_of_card(Groups runs, size_t run) {
    for (size_t i = 0; i < run; i++) {
        if (*card_of(runs.at[run]) && same_text(card_of(runs.at[i]), card_of(runs.at[run]))) {
            return false;
        }
    }
    return true;
}

// The widest link that at least half of the rows have.
static double usual_pcie_width(Rows rows) {
    enum { WIDEST = 32 };
    size_t with_width[WIDEST + 1] = {0};
    size_t known = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.at[i]->pcie_width >= 1 && rows.at[i]->pcie_width <= WIDEST) {
            with_width[(size_t)rows.at[i]->pcie_width]++;
            known++;
        }
    }
    for (size_t width = WIDEST, as_wide = 0; known && width > 0; width--) {
        as_wide += with_width[width];
        if (2 * as_wide >= known) {
            return (double)width;
        }
    }
    return NAN;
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
            rows_extend(&peers, runs.at[i]);
            cards++;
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
    bool all_there = totals.cards >= rules->expected_cards;
    if (!all_there) {
        fprintf(out, "Expected %zu cards, but the files hold %zu: %zu left no results.\n",
                rules->expected_cards, totals.cards, rules->expected_cards - totals.cards);
    }
    return all_there && totals.verdicts[VERDICT_PASS] == fleet->runs.count;
}
