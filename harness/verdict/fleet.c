// A verdict for every card of a fleet.
#include "harness/verdict/verdict.h"

#include "harness/answers/comparison.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/verdict/checks.h"

#include <stdint.h>
#include <string.h>

enum { FEWEST_PEERS = 3 };

typedef struct {
    const PackedRuns *runs;
    const FleetRules *rules;
    size_t *card_of; // for each run, the first run of its card
    Row *machines;   // for each run
} Inspection;

static size_t run_of(const Inspection *inspection, const Row *head) {
    return (size_t)(head - inspection->runs->heads);
}

// A card that was measured twice is judged twice, but counts once.
static bool is_first_of_card(const Inspection *inspection, const Row *head) {
    return inspection->card_of[run_of(inspection, head)] == run_of(inspection, head);
}

// Without a UUID, only copies of one run are known to be of one card.
static size_t first_run_of_card(const Row *heads, size_t run) {
    const char *card = text_or(heads[run].uuid, heads[run].run);
    size_t first = *card ? 0 : run;
    while (first < run && !(same_text(text_or(heads[first].uuid, heads[first].run), card) &&
                            same_text(heads[first].gpu, heads[run].gpu))) {
        first++;
    }
    return first;
}

// `storage` has room for the run.
static Rows unpack_run(const PackedRuns *runs, size_t run, Row *storage) {
    for (size_t i = 0; i < runs->runs[run].count; i++) {
        unpack_row(runs, run, i, &storage[i]);
    }
    return rows_of(storage, runs->runs[run].count);
}

// The latest sound figure. The order of the files never decides.
static bool stands_in_for(const Row *row, const Row *other) {
    if (is_undisturbed(row) != is_undisturbed(other)) {
        return is_undisturbed(row);
    }
    int later = strcmp(row->started, other->started);
    return (later ? later : strcmp(row->run, other->run)) > 0;
}

typedef struct {
    struct Place {
        uint32_t run, index;
    } * at;
    size_t count;
} Places;

// Each card has one vote. `votes` and `slot_of` have room for all runs, and `slot_of` is all zero.
static Row median_of_cards(const Inspection *inspection, Places places, Row *votes,
                           size_t *slot_of) {
    size_t count = 0;
    for (const struct Place *place = places.at; place < places.at + places.count; place++) {
        size_t *slot = &slot_of[inspection->card_of[place->run]];
        unpack_row(inspection->runs, place->run, place->index, &votes[count]);
        if (!*slot) {
            *slot = ++count;
        } else if (stands_in_for(&votes[count], &votes[*slot - 1])) {
            votes[*slot - 1] = votes[count];
        }
    }
    for (size_t i = 0; i < places.count; i++) {
        slot_of[inspection->card_of[places.at[i].run]] = 0;
    }
    Pool pool;
    pool_begin(&pool);
    Row median = median_case(rows_of(votes, count));
    pool_end(&pool);
    return median;
}

// One case at a time, as the rows of all peers would not fit in memory together.
static Rows median_of_peers(const Inspection *inspection, Rows heads) {
    const PackedRuns *runs = inspection->runs;
    Places *cases = pool_zeroed(runs->case_count, sizeof *cases);
    size_t count = 0;
    for (size_t i = 0; i < heads.count; i++) {
        uint32_t run = (uint32_t)run_of(inspection, heads.at[i]);
        for (uint32_t index = 0; index < runs->runs[run].count; index++) {
            Places *places = &cases[runs->runs[run].at[index].kind->case_number];
            count += !places->count;
            places->at = pool_grow(places->at, places->count, sizeof *places->at);
            places->at[places->count++] = (struct Place){run, index};
        }
    }
    Row *medians = pool_zeroed(count, sizeof *medians), *next = medians;
    Row *votes = pool_zeroed(heads.count, sizeof *votes);
    size_t *slot_of = pool_zeroed(runs->count, sizeof *slot_of);
    for (size_t i = 0; i < runs->case_count; i++) {
        if (cases[i].count) {
            *next++ = median_of_cards(inspection, cases[i], votes, slot_of);
        }
    }
    return rows_of(medians, count);
}

static Rows commonest_cases(Rows medians) {
    Groups experiments = group_rows(medians, BY_EXPERIMENT);
    Rows cases = {0};
    for (const Rows *rows = experiments.at; rows < experiments.at + experiments.count; rows++) {
        const Row *commonest = rows->at[0];
        for (size_t i = 1; i < rows->count; i++) {
            commonest = rows->at[i]->samples > commonest->samples ? rows->at[i] : commonest;
        }
        rows_append(&cases, commonest);
    }
    return cases;
}

static Rows baseline_of(const Inspection *inspection, const char *model) {
    Rows baseline = {0}, all = inspection->rules->baseline;
    for (size_t i = 0; i < all.count; i++) {
        if (same_text(all.at[i]->gpu, model) && is_chosen(&inspection->runs->choice, all.at[i])) {
            rows_append(&baseline, all.at[i]);
        }
    }
    return baseline;
}

static void judge_model(Fleet *fleet, const Inspection *inspection, Rows heads, Row *storage) {
    const FleetRules *rules = inspection->rules;
    const Choice *choice = &inspection->runs->choice;
    const char *model = heads.at[0]->gpu;
    Rows baseline = baseline_of(inspection, model), cards = {0};
    for (size_t i = 0; i < heads.count; i++) {
        if (is_first_of_card(inspection, heads.at[i])) {
            rows_append(&cards, &inspection->machines[run_of(inspection, heads.at[i])]);
        }
    }
    fleet->cards += cards.count;

    bool uses_peers = !baseline.count && !rules->is_reference;
    Rows median = uses_peers ? median_of_peers(inspection, heads) : median_run(baseline, model);
    Standard standard = {
        .cases = median,
        .runs_to_judge = uses_peers ? FEWEST_PEERS : 1,
        .runs_to_expect = uses_peers            ? cards.count / 2 + 1
                          : rules->is_reference ? SIZE_MAX
                                                : 1,
        .experiments = commonest_cases(median),
        .machine = usual_machine(uses_peers ? cards : baseline),
        .tolerance = rules->tolerance,
        .is_reference = rules->is_reference,
        .is_of_a_part = choice->suites.count || choice->experiments.count,
        .name = uses_peers            ? "its peers"
                : rules->is_reference ? "the reference figures"
                                      : "the baseline",
    };
    const char *basis = baseline.count                ? standard.name
                        : rules->is_reference         ? "the hardware's limits"
                        : cards.count >= FEWEST_PEERS ? "their median"
                                                      : "";
    for (size_t i = 0; i < heads.count; i++) {
        size_t run = run_of(inspection, heads.at[i]);
        Pool pool;
        pool_begin(&pool);
        Rows rows = unpack_run(inspection->runs, run, storage);
        Judgement judgement = judge_run(rows, &inspection->machines[run], &standard);
        pool_leave(&pool);
        judgement.reasons = list_copy(judgement.reasons);
        judgement.notes = list_copy(judgement.notes);
        fleet->runs[fleet->run_count++] =
            (RunVerdict){heads.at[i], judgement, best_dram_share(rows),
                         cards.count, basis,     uses_peers && rules->baseline.count};
        fleet->verdicts[judgement.verdict]++;
        pool_end(&pool);
    }
}

// A node should have as many cards as the fullest.
static void find_short_nodes(Fleet *fleet, const Inspection *inspection, Rows heads) {
    Groups hosts = group_rows(heads, BY_HOST);
    Node *nodes = fleet->short_nodes = pool_zeroed(hosts.count, sizeof *nodes);
    size_t count = 0;
    for (const Rows *host = hosts.at; host < hosts.at + hosts.count; host++) {
        nodes[count] = (Node){host->at[0]->host, 0};
        for (size_t i = 0; *host->at[0]->host && i < host->count; i++) {
            nodes[count].cards += is_first_of_card(inspection, host->at[i]);
        }
        if (nodes[count].cards > fleet->cards_per_node) {
            fleet->cards_per_node = nodes[count].cards;
        }
        count += nodes[count].cards > 0;
    }
    // Even the fullest may lack a card or two, unless whole nodes explain what is missing.
    size_t expected = inspection->rules->expected_cards, fullest = fleet->cards_per_node;
    if (count && expected % count == 0 && expected % fullest && expected / count > fullest &&
        expected / count <= fullest + 2) {
        fleet->cards_per_node = expected / count;
    }
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].cards < fleet->cards_per_node) {
            nodes[fleet->short_node_count++] = nodes[i];
        }
    }
}

Fleet fleet_judge(const PackedRuns *runs, const FleetRules *rules) {
    Fleet fleet = {.runs = pool_zeroed(runs->count, sizeof(RunVerdict)),
                   .unreadable_files = runs->unreadable_count};
    Inspection inspection = {runs, rules, pool_zeroed(runs->count, sizeof(size_t)),
                             pool_zeroed(runs->count, sizeof(Row))};
    size_t longest = 0;
    for (size_t run = 0; run < runs->count; run++) {
        longest = runs->runs[run].count > longest ? runs->runs[run].count : longest;
        inspection.card_of[run] = first_run_of_card(runs->heads, run);
        Pool pool;
        pool_begin(&pool);
        Rows kinds = {0};
        for (size_t i = 0; i < runs->runs[run].count; i++) {
            rows_append(&kinds, &runs->runs[run].at[i].kind->row);
        }
        inspection.machines[run] = machine_of(&runs->heads[run], kinds);
        pool_end(&pool);
    }
    Row *storage = pool_zeroed(longest, sizeof *storage);
    Rows heads = rows_of(runs->heads, runs->count);
    Groups models = group_rows(heads, BY_GPU);
    for (size_t i = 0; i < models.count; i++) {
        judge_model(&fleet, &inspection, models.at[i], storage);
    }
    fleet.missing_cards =
        fleet.cards < rules->expected_cards ? rules->expected_cards - fleet.cards : 0;
    find_short_nodes(&fleet, &inspection, heads);
    return fleet;
}
