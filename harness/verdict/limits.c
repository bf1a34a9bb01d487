// Holds a run against its own hardware's limits, which finds a fault that all cards share.
#include "harness/verdict/checks.h"

#include "harness/answers/analyses.h"
#include "harness/results/meaning.h"

#include <math.h>

// Sound cards reach 68% of the link on a shared host, and less from the far socket's memory.
static const double LOWEST_LINK_SHARE = 0.3;
static const double FULL_SPEED_TRANSFER_BYTES = 16 << 20;

// A link at its maximum may lie behind a slower switch, which NVML does not show. Eight lanes of
// generation 3 there give a little more.
static const double LOWEST_SWITCH_GBS = 6;

// For links of unknown rate. Four lanes of generation 3 give three times as much.
static const double LOWEST_LINK_GBS = 1;

// Writes and copies get less of the peak than reads, above all with ECC on GDDR.
static const double LOWEST_CASE_SHARE = 0.5;

// Cards of 70 W run at their power cap by design, well below their peak clock.
static const double LOWEST_CLOCK_SHARE = 0.5;

static bool is_dram_bandwidth(const Row *row) {
    return same_text(row->level, "DRAM") && is_bandwidth(row);
}

double best_dram_share(Rows run) {
    double best = NAN;
    for (size_t i = 0; i < run.count; i++) {
        if (is_dram_bandwidth(run.at[i])) {
            best = fmax(best, run.at[i]->value / run.at[i]->dram_peak_gbs);
        }
    }
    return best;
}

bool describe_slow_dram(List *reasons, Rows run) {
    // Only the rows of the memory map aim at the peak.
    bool aims_at_peak = false;
    for (size_t i = 0; i < run.count && !aims_at_peak; i++) {
        const Row *row = run.at[i];
        aims_at_peak = same_text(row->space, "global") && is_dram_bandwidth(row);
    }
    double share = best_dram_share(run);
    if (aims_at_peak && share < LOWEST_DRAM_SHARE) {
        list_add(reasons,
                 "DRAM reaches %s of its hardware limit, where a sound card reaches at least %s",
                 format_percent(share).text, format_percent(LOWEST_DRAM_SHARE).text);
        return true;
    }
    return false;
}

static double best_sample(const Row *row) {
    return fmax(row->value, row->high);
}

static bool is_slow_region(const Row *row) {
    return is_part(row) && is_dram_bandwidth(row) &&
           best_sample(row) < LOWEST_DRAM_SHARE * row->dram_peak_gbs;
}

static bool is_slow_dram_case(const Row *row) {
    return !is_part(row) && is_dram_bandwidth(row) &&
           best_sample(row) < LOWEST_CASE_SHARE * row->dram_peak_gbs;
}

static bool list_under(List *reasons, Rows run, bool (*is_slow)(const Row *), double share) {
    Phrase what = phrase("under %s of DRAM's hardware limit", format_percent(share).text);
    return list_cases_where(reasons, "", what.text, run, is_slow);
}

bool describe_slow_dram_cases(List *reasons, Rows run, bool is_health) {
    bool found = is_health && list_under(reasons, run, is_slow_dram_case, LOWEST_CASE_SHARE);
    return list_under(reasons, run, is_slow_region, LOWEST_DRAM_SHARE) || found;
}

static bool is_large_transfer(const Row *row) {
    return crosses_host_link(row) && is_bandwidth(row) && x_is_bytes(row) &&
           row->x >= FULL_SPEED_TRANSFER_BYTES;
}

static bool is_bound_by_link(const Row *row) {
    return !is_host_bound(row);
}

// NaN if it is unknown, or the link is not PCIe.
static double link_limit_gbs(Row link, const Row *machine, bool needs_maximum) {
    // Every supported GPU can do generation 3, so a link that stays below it is at fault.
    link.pcie_generation = link.pcie_generation < 3 ? 3 : link.pcie_generation;
    // A single lane stands for another kind of link only if there can be no more.
    if (needs_maximum || link.pcie_width == 1) {
        link.pcie_generation = fmax(link.pcie_generation, machine->pcie_max_generation);
        link.pcie_width = fmax(link.pcie_width, machine->pcie_max_width);
    }
    return pcie_limit_gbs(&link);
}

static bool is_below_maximum(const Row *link, const Row *machine) {
    return link->pcie_generation < fmax(3, machine->pcie_max_generation) ||
           link->pcie_width < machine->pcie_max_width;
}

// The host can only slow a transfer, so one that it held up may clear the link but not blame it.
static LinkFinding describe_direction(List *reasons, List *notes, Rows transfers,
                                      const Row *machine, bool needs_maximum) {
    Rows unhindered = rows_where(transfers, is_bound_by_link);
    Rows rows = unhindered.count ? unhindered : transfers;
    rows_sort_by_value(rows);
    const Row *usual = rows.at[rows.count / 2];
    double gbs = best_sample(usual), share = gbs / link_limit_gbs(*usual, machine, needs_maximum);
    bool is_far_below = share < LOWEST_LINK_SHARE;
    if (!is_far_below && gbs >= LOWEST_LINK_GBS) {
        return LINK_SOUND;
    }
    bool is_excused = gbs >= LOWEST_SWITCH_GBS && !is_below_maximum(usual, machine);
    if (!is_excused && is_host_bound(usual)) {
        return LINK_UNJUDGED;
    }
    Phrase limit = is_far_below
                       ? phrase("only %s of the link's hardware limit", format_percent(share).text)
                       : phrase("where any sound link reaches %g GB/s", LOWEST_LINK_GBS);
    list_add(is_excused ? notes : reasons, "%s %s reaches %s GB/s, %s%s", usual->experiment,
             usual->params, format_figure(gbs).text, limit.text,
             is_excused ? ": a slower switch or a busy host may lie behind the link" : "");
    return is_excused ? LINK_SOUND : LINK_SLOW;
}

LinkFinding describe_link(List *reasons, List *notes, Rows run, const Row *machine,
                          bool needs_maximum) {
    Rows transfers = rows_where(run, is_large_transfer);
    Groups directions = group_rows(transfers, BY_EXPERIMENT | BY_PARAMS);
    size_t found[LINK_UNJUDGED + 1] = {0};
    for (size_t i = 0; i < directions.count; i++) {
        found[describe_direction(reasons, notes, directions.at[i], machine, needs_maximum)]++;
    }
    return found[LINK_SLOW] ? LINK_SLOW : found[LINK_SOUND] >= 2 ? LINK_SOUND : LINK_UNJUDGED;
}

// NVML may also report a slowdown for a moment while the clock changes.
bool describe_hardware_slowdown(List *reasons, Rows run) {
    size_t measured = 0, slowed = 0;
    const Row *slowest = NULL;
    for (size_t i = 0; i < run.count; i++) {
        const Row *row = run.at[i];
        measured += is_measured(row);
        if (is_measured(row) && is_slowed_by_hardware(row)) {
            slowed++;
            slowest = !slowest || row->clock_mhz < slowest->clock_mhz ? row : slowest;
        }
    }
    if (!slowest || 2 * slowed <= measured) {
        return false;
    }
    list_add(reasons,
             "the hardware held the clock down in %zu of %zu cases, so check power and cooling; "
             "worst is %s: %.0f of %.0f MHz",
             slowed, measured, slowest->throttle, slowest->clock_mhz, slowest->peak_clock_mhz);
    return true;
}

bool describe_slow_clock(List *reasons, List *notes, Rows run) {
    size_t measured = 0, throttled = 0, slow = 0;
    const Row *slowest = NULL;
    for (size_t i = 0; i < run.count; i++) {
        const Row *row = run.at[i];
        measured += is_measured(row);
        if (is_measured(row) && has_word(row->flags, "throttled")) {
            throttled++;
            slow += row->clock_mhz < LOWEST_CLOCK_SHARE * row->peak_clock_mhz;
            slowest = !slowest || row->clock_mhz < slowest->clock_mhz ? row : slowest;
        }
    }
    bool is_slow = 2 * slow > measured;
    if (slowest) {
        list_add(is_slow ? reasons : notes, "%zu of %zu cases were throttled%s%s%s",
                 is_slow ? slow : throttled, measured,
                 is_slow ? " to under half of the hardware's clock limit" : "",
                 *slowest->note ? "; worst is " : "", slowest->note);
    }
    return is_slow;
}
