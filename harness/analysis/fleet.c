#include "harness/analysis/fleet.h"

#include "harness/analysis/levels.h"
#include "harness/analysis/matching.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PEERS = 3 };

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

static double best_dram_share(Rows run) {
    double best = NAN;
    for (size_t i = 0; i < run.count; i++) {
        if (is_bandwidth(run.at[i]) && same_text(run.at[i]->level, "DRAM")) {
            best = fmax(best, run.at[i]->value / run.at[i]->dram_peak_gbs);
        }
    }
    return best;
}

static void judge_model(Fleet *fleet, Groups runs, const char *model, const FleetRules *rules) {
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
    fleet->cards += cards;

    Rows source = baseline.count ? baseline : peers;
    MedianRun median = median_run(source, model);
    Standard standard = {
        .cases = median.rows,
        .runs_to_judge = baseline.count ? 1 : FEWEST_PEERS,
        .runs_to_expect = baseline.count ? 1 : cards / 2 + 1,
        .pcie_width = usual_pcie_width(source),
        .tolerance = rules->tolerance,
    };
    const char *basis = baseline.count          ? "the baseline"
                        : cards >= FEWEST_PEERS ? "their median"
                                                : "";
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
        if (same_text(run->at[0]->gpu, model)) {
            Judgement judgement = judge_run(*run, &standard);
            fleet->runs[fleet->run_count++] =
                (RunVerdict){run->at[0], judgement, best_dram_share(*run), cards, basis};
            fleet->verdicts[judgement.verdict]++;
        }
    }
    median_run_free(&median);
    free(peers.at);
    free(baseline.at);
}

Fleet fleet_judge(const ResultSet *set, const FleetRules *rules) {
    Fleet fleet = {.runs = allocate_zeroed(set->runs.count, sizeof(RunVerdict)),
                   .unreadable_files = set->unreadable_count,
                   .has_baseline = rules->baseline.count > 0};
    Groups models = group_rows(set->rows, BY_GPU);
    for (size_t i = 0; i < models.count; i++) {
        judge_model(&fleet, set->runs, models.at[i].at[0]->gpu, rules);
    }
    free(models.at);
    fleet.missing_cards =
        fleet.cards < rules->expected_cards ? rules->expected_cards - fleet.cards : 0;
    return fleet;
}

void fleet_free(Fleet *fleet) {
    for (size_t i = 0; i < fleet->run_count; i++) {
        list_free(&fleet->runs[i].judgement.reasons);
        list_free(&fleet->runs[i].judgement.notes);
    }
    free(fleet->runs);
}
