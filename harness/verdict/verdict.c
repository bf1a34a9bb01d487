#include "harness/verdict/verdict.h"

#include "harness/answers/analyses.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/verdict/checks.h"

#include <math.h>

// The cases of a run, sorted by what can be said of them.
typedef struct {
    Rows missing, revised, contended;
    Rows sound;       // agreed with the standard, or can be judged against it
    Rows unjudged;    // should have been, but either side lacks a sound figure
    Rows extra;       // the baseline never tried them
    Rows unallocated; // skipped for lack of memory, and not among the missing
    Rows untested;    // skipped parts of the card, and cases that a neighbour left no room for
    List revised_experiments;
    Row *speeds;
    size_t speed_count;
    bool is_health; // the run is of `bench health`
} Sorting;

static bool lacked_memory(const Row *row) {
    return is_skipped(row) && has_word(row->flags, "no-memory");
}

static void sort_case(Sorting *sorting, Pair pair, const Standard *standard) {
    const Row *row = pair.row, *either = row ? row : pair.base;
    size_t runs = is_undisturbed(pair.base) ? (size_t)pair.base->samples : 0;
    if (is_undefined(either) || is_wrong(row) || is_over_limit(row) || is_unverified(row) ||
        (is_host_bound(row) && is_host_bound(pair.base) && !is_contended(row))) {
        return;
    }
    // A revision may add and drop cases.
    bool is_revised = list_has(&sorting->revised_experiments, either->experiment);
    if (row && is_skipped(row) && (is_part(row) || has_word(row->flags, "shared-card"))) {
        rows_append(&sorting->untested, row);
    } else if (!row || !is_measured(row)) {
        bool is_expected = runs >= standard->runs_to_expect || (sorting->is_health && row && runs);
        if (is_expected && !is_revised) {
            rows_append(&sorting->missing, either);
        } else if (row && lacked_memory(row)) {
            rows_append(&sorting->unallocated, row);
        }
    } else if (is_contended(row)) {
        rows_append(&sorting->contended, row);
    } else if (is_revised || (runs && !same_revision(pair))) {
        rows_append(&sorting->revised, row);
    } else if (!pair.base || !(is_measured(pair.base) || is_failed(pair.base))) {
        if (!is_part(row)) { // those are judged against each other
            rows_append(&sorting->extra, row);
        }
    } else if (runs < standard->runs_to_judge || is_host_bound(row) || is_host_bound(pair.base)) {
        // A health run's link is left to describe_link.
        if (!(sorting->is_health && standard->is_reference && crosses_host_link(row))) {
            rows_append(&sorting->unjudged, row);
        }
    } else if (!standard->is_reference || !crosses_host_link(row)) { // hosts differ
        rows_append(&sorting->sound, row);
        if (is_comparable(pair.base)) {
            sorting->speeds[sorting->speed_count++] = relative_speed(pair);
        }
    }
}

// A file without the column is known by its parts.
static bool is_health_run(Rows run, const Row *machine) {
    return isnan(machine->health_rows) ? first_where(run, is_part) != NULL
                                       : machine->health_rows > 0;
}

static Sorting sort_cases(Rows run, bool is_health, const Standard *standard) {
    Sorting sorting = {.speeds = pool_zeroed(run.count, sizeof(Row)), .is_health = is_health};
    Groups experiments = group_rows(run, BY_EXPERIMENT);
    for (const Rows *own = experiments.at; own < experiments.at + experiments.count; own++) {
        for (size_t i = 0; i < standard->experiments.count; i++) {
            const Row *other = standard->experiments.at[i];
            if (same_text(other->experiment, own->at[0]->experiment) &&
                !same_revision((Pair){other, own->at[0]})) {
                list_add(&sorting.revised_experiments, "%s", other->experiment);
            }
        }
    }
    Pairs pairs = match_cases(standard->cases, run);
    for (size_t i = 0; i < pairs.count; i++) {
        sort_case(&sorting, pairs.at[i], standard);
    }
    return sorting;
}

// A few such cases leave enough to judge their experiment by.
static bool is_an_experiment_mostly_unjudged(const Sorting *sorting) {
    Groups experiments = group_rows(sorting->unjudged, BY_EXPERIMENT);
    bool found = false;
    for (const Rows *rows = experiments.at; rows < experiments.at + experiments.count; rows++) {
        size_t sound = 0;
        for (size_t i = 0; i < sorting->sound.count; i++) {
            sound += same_text(sorting->sound.at[i]->experiment, rows->at[0]->experiment);
        }
        found |= sound < rows->count;
    }
    return found;
}

static bool is_in_dram(const Row *row) {
    return same_text(row->level, "DRAM") && is_measured(row);
}

static bool is_dram_rate(const Row *row) {
    return is_in_dram(row) && measures(row, MB_BANDWIDTH);
}

// A sweep may outgrow any card, but it should get as far as DRAM. True if the run did not.
static bool describe_untested_dram(Judgement *judgement, Rows unallocated, Rows run,
                                   bool needs_dram) {
    Rows in_dram = rows_where(run, is_in_dram), untested = {0};
    Groups tested = group_rows(in_dram, BY_EXPERIMENT);
    for (size_t i = 0; i < unallocated.count; i++) {
        size_t at = 0;
        while (at < tested.count &&
               !same_text(tested.at[at].at[0]->experiment, unallocated.at[i]->experiment)) {
            at++;
        }
        if (at == tested.count) {
            rows_append(&untested, unallocated.at[i]);
        }
    }
    bool is_open = !fastest(in_dram, is_dram_rate) && (untested.count || needs_dram);
    if (!list_cases(is_open ? &judgement->reasons : &judgement->notes,
                    is_open ? "DRAM was not tested" : "", "skipped for lack of memory", untested) &&
        is_open) {
        list_add(&judgement->reasons, "DRAM was not tested: the run has no bandwidth of it. To "
                                      "judge only a part, name it with --suite or --experiment");
    }
    return is_open;
}

static const char *why_nothing_is_judged(Rows run, const Standard *standard) {
    if (!fastest(run, is_measured)) {
        return "no case was measured";
    }
    if (standard->is_reference) {
        return "nothing to judge by: it has no figure that the reference has too, and no known "
               "share of DRAM's peak. Use a baseline or peers";
    }
    return standard->runs_to_judge == 1
               ? "nothing to compare with: the baseline has none of its cases, host-bound ones "
                 "aside"
               : "nothing to compare with: it takes a baseline of this model, three cards of it "
                 "with the same cases, or --reference";
}

static void list_revised(List *lines, Rows revised) {
    Groups experiments = group_rows(revised, BY_EXPERIMENT);
    char names[4096] = "";
    for (size_t i = 0; i < experiments.count; i++) {
        append_text(names, sizeof names, "%s%s", i ? ", " : "",
                    experiments.at[i].at[0]->experiment);
    }
    if (experiments.count) {
        list_add(lines, "not judged, as they are of another revision: %s", names);
    }
}

static bool is_region(const Row *row) {
    return is_part(row) && is_in_dram(row);
}

// A test of health must cover all of the card. True if it did not.
static bool describe_health_gaps(List *reasons, const Sorting *sorting, Rows run, bool has_link) {
    size_t earlier = reasons->count;
    if (!has_link) {
        list_add(reasons, "the host link was not judged: that takes a large transfer in each "
                          "direction that the host does not hold up");
    }
    if (!first_where(run, is_region) && !sorting->untested.count) {
        list_add(reasons, "the regions of memory were not tested");
    }
    return reasons->count > earlier;
}

// A filter may have hidden a fault, unless it kept just the part that the user has chosen.
static bool describe_lost_rows(Judgement *judgement, const Row *machine, const Standard *standard) {
    const Extent *extent = &machine->extent;
    if (extent->is_unfinished) {
        list_add(&judgement->reasons, "%s", describe_extent(machine).text);
    } else if (extent->is_excerpt && standard->is_of_a_part) {
        list_add(&judgement->notes, "%s", describe_extent(machine).text);
    } else if (extent->is_excerpt) {
        list_add(&judgement->reasons,
                 "%s. To judge only a part, name it with --suite or --experiment",
                 describe_extent(machine).text);
    }
    return extent->is_unfinished || (extent->is_excerpt && !standard->is_of_a_part);
}

// An integrated GPU has no known peak, so the hardware's limits say nothing of its DRAM.
static bool is_judged_without_figures(List *notes, Rows run, const Row *machine) {
    if (same_text(machine->level, "SoC") && first_where(run, is_dram_rate) &&
        isnan(best_dram_share(run))) {
        list_add(notes, "DRAM's rate is not judged, as an integrated GPU has no known peak");
        return true;
    }
    return best_dram_share(run) >= LOWEST_DRAM_SHARE;
}

// True if they leave the verdict open.
static bool describe_gaps(Judgement *judgement, const Sorting *sorting, Rows run, bool has_link,
                          const Row *machine, const Standard *standard) {
    List *reasons = &judgement->reasons, *notes = &judgement->notes;
    const Row *unfinished = first_where(run, is_unfinished_case);
    if (unfinished) { // which explains all that is lacking
        list_add(reasons, "the card's test did not finish: %s", unfinished->note);
        return true;
    }
    bool incomplete = describe_lost_rows(judgement, machine, standard);
    incomplete |= list_cases(reasons, "", "missing or skipped", sorting->missing);
    incomplete |= list_cases(reasons, "", "contended by another process", sorting->contended);
    bool has_untrusted =
        list_cases_where(reasons, "", "faster than the hardware allows", run, is_over_limit);
    has_untrusted |= list_cases_where(reasons, "", "unverified", run, is_unverified);
    incomplete |= has_untrusted;
    incomplete |= list_cases(reasons, "", "not tested", sorting->untested);
    bool needs_whole_card = standard->is_reference && !standard->is_of_a_part;
    incomplete |= describe_untested_dram(judgement, sorting->unallocated, run, needs_whole_card);
    if (sorting->is_health && needs_whole_card) {
        incomplete |= describe_health_gaps(reasons, sorting, run, has_link);
    }
    if (sorting->sound.count == 0 &&
        !(standard->is_reference && is_judged_without_figures(notes, run, machine))) {
        list_revised(reasons, sorting->revised);
        if (!has_untrusted) {
            list_add(reasons, "%s", why_nothing_is_judged(run, standard));
        }
        return true;
    }
    bool matters = is_an_experiment_mostly_unjudged(sorting);
    list_revised(notes, sorting->revised);
    list_cases(matters ? reasons : notes, "", "not judged, for want of sound figures to compare",
               sorting->unjudged);
    if (standard->cases.count) {
        list_cases(notes, "",
                   standard->is_reference ? "not judged, as the reference lacks them"
                                          : "not judged, as the baseline lacks them",
                   sorting->extra);
    }
    return incomplete || matters;
}

Judgement judge_run(Rows run, const Row *machine, const Standard *standard) {
    Judgement judgement = {0};
    List *reasons = &judgement.reasons, *notes = &judgement.notes;
    Sorting sorting = sort_cases(run, is_health_run(run, machine), standard);
    bool fails = list_wrong_cases(reasons, "", run);
    if (machine->pcie_width < standard->machine.pcie_width) {
        list_add(reasons, "its PCIe link has %g lanes, not %g", machine->pcie_width,
                 standard->machine.pcie_width);
        fails = true;
    }
    fails |= describe_card_status(reasons, notes, machine);
    bool is_braked = describe_hardware_slowdown(reasons, run);
    fails |= is_braked;

    Rows speeds = rows_of(sorting.speeds, sorting.speed_count);
    bool is_slow = describe_slow_dram(reasons, run);
    is_slow = is_slow || describe_slow_dram_cases(reasons, run, sorting.is_health);
    is_slow |= !is_braked && describe_slow_clock(reasons, notes, run);
    // A baseline or peers may well sit in the same narrow slots.
    LinkFinding link = describe_link(reasons, notes, run, machine, standard->is_reference);
    is_slow |= link == LINK_SLOW;
    is_slow |= describe_slowness(reasons, notes, speeds, standard->tolerance, sorting.is_health);
    is_slow |= describe_odd_parts(reasons, notes, run);
    // Another process slows more cases than it is caught at, and may show only by its memory.
    bool is_shared = sorting.contended.count || machine->other_processes > 0 ||
                     first_where(sorting.untested, lacked_memory);
    fails |= is_slow && !is_shared;
    if (machine->other_processes > 0) {
        list_add(is_slow ? reasons : notes, "other processes on the GPU: %.0f",
                 machine->other_processes);
    }

    bool incomplete =
        describe_gaps(&judgement, &sorting, run, link != LINK_UNJUDGED, machine, standard) ||
        is_slow;
    if (standard->is_reference && first_where(run, is_measured)) {
        note_unknown_status(notes, machine);
    }
    note_differences(notes, machine, &standard->machine, standard->name);
    judgement.verdict = fails ? VERDICT_FAIL : incomplete ? VERDICT_INCOMPLETE : VERDICT_PASS;
    return judgement;
}
