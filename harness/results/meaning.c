#include "harness/results/meaning.h"

#include "harness/support/memory.h"

#include <math.h>
#include <string.h>

// What a row's status, role and quantity mean, and when one figure beats another.

const Quantity quantities[] = {
    [MB_BANDWIDTH] = {"bandwidth", "GB/s", MB_HIGHER},
    [MB_RATE] = {"rate", "G/s", MB_HIGHER},
    [MB_TIME] = {"time", "us", MB_LOWER},
    [MB_LATENCY] = {"latency", "cycles", MB_LOWER},
    [MB_ERROR_RATE] = {"error-rate", "%", MB_LOWER},
    [MB_SCORE] = {"score", "", MB_LOWER},
};

bool measures(const Row *row, MbQuantity quantity) {
    return same_text(row->quantity, quantities[quantity].name);
}

bool has_word(const char *words, const char *word) {
    return has_item(words, " ", word);
}

void add_names(List *names, const char *settings) {
    List words = list_split(settings, " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        list_add_once(names, phrase("%.*s", (int)strcspn(word, "="), word).text);
    }
    list_free(&words);
}

List row_settings(const Row *row) {
    List settings = list_split(row->params, " ");
    list_add_split(&settings, row->default_params, " ");
    return settings;
}

bool is_measured(const Row *row) {
    return row && same_text(row->status, "ok") && isfinite(row->value);
}

bool is_failed(const Row *row) {
    return row && same_text(row->status, "failed");
}

bool is_skipped(const Row *row) {
    return row && same_text(row->status, "skipped");
}

bool is_unfinished_case(const Row *row) {
    return row && has_word(row->flags, "unfinished");
}

bool is_refuted(const Row *row) {
    return row && same_text(row->evidence, "refuted");
}

bool is_over_limit(const Row *row) {
    return row && has_word(row->flags, "over-limit");
}

bool is_unverified(const Row *row) {
    return is_measured(row) && has_word(row->flags, "unverified");
}

bool is_wrong(const Row *row) {
    return !is_undefined(row) &&
           (is_failed(row) || (is_measured(row) && measures(row, MB_ERROR_RATE) && row->value > 0));
}

bool is_undefined(const Row *row) {
    return row && same_text(row->role, "undefined");
}

bool is_reference(const Row *row) {
    return row && same_text(row->role, "reference");
}

bool is_comparable(const Row *row) {
    return is_measured(row) && (row->value > 0 || measures(row, MB_SCORE)) && !is_undefined(row) &&
           !measures(row, MB_ERROR_RATE) && !is_over_limit(row);
}

bool is_rankable(const Row *row) {
    return is_comparable(row) && !is_reference(row) && !is_unverified(row);
}

List barred_variants(Rows experiment) {
    List names = {0};
    for (size_t i = 0; i < experiment.count; i++) {
        if (is_failed(experiment.at[i]) || is_over_limit(experiment.at[i])) {
            list_add_once(&names, experiment.at[i]->variant);
        }
    }
    return names;
}

bool is_slowed_by_hardware(const Row *row) {
    return has_item(POWER_BRAKE "," THERMAL_SLOWDOWN "," HARDWARE_SLOWDOWN, ",", row->throttle);
}

bool crosses_host_link(const Row *row) {
    return has_word("PCIe NVLink SoC", row->level);
}

// A GPU with another link to its host may report a single lane.
double pcie_limit_gbs(const Row *row) {
    bool is_known =
        same_text(row->level, "PCIe") && row->pcie_generation >= 3 && row->pcie_width > 1;
    return is_known ? row->pcie_width * exp2(row->pcie_generation - 3) * 128 / 130 : NAN;
}

void drop_placeholder_link(Row *row, const char *host_link) {
    if (!same_text(host_link, "PCIe")) {
        row->pcie_generation = row->pcie_width = NAN;
        row->pcie_max_generation = row->pcie_max_width = NAN;
    }
}

bool is_higher_better(const Row *row) {
    return same_text(row->better, "higher");
}

double speedup(const Row *row, const Row *other) {
    if (row->value == other->value) { // two scores may be 0
        return 1;
    }
    return is_higher_better(row) ? row->value / other->value : other->value / row->value;
}

bool is_tie(const Row *a, const Row *b, double fraction) {
    bool overlap = a->low <= b->high && b->low <= a->high;
    return overlap || fmax(a->value, b->value) <= fmin(a->value, b->value) * (1 + fraction);
}

bool clearly_beats(const Row *row, const Row *rival, double fraction) {
    return speedup(row, rival) > 1 && !is_tie(row, rival, fraction);
}

const Row *fastest(Rows rows, bool (*eligible)(const Row *)) {
    const Row *best = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        if (eligible(rows.at[i]) && (!best || speedup(rows.at[i], best) > 1)) {
            best = rows.at[i];
        }
    }
    return best;
}

bool is_contended(const Row *row) {
    return has_word(row->flags, "contended");
}

bool is_host_bound(const Row *row) {
    return row && has_word(row->flags, "host-bound");
}

bool is_undisturbed(const Row *row) {
    return is_measured(row) && !is_contended(row) && !is_over_limit(row) && !is_unverified(row);
}

// Which rows speak for a memory level, and its best bandwidth.

bool has_pure_level(const Row *row) {
    return is_comparable(row) && *row->level && !strchr(row->level, '+');
}

bool is_latency(const Row *row) {
    return is_comparable(row) && measures(row, MB_LATENCY) && x_is_bytes(row);
}

double served_rate(const Row *row) {
    if (same_text(row->level, "L2")) { // without counters, fmin gives the value
        double bytes = row->l2_sectors * MB_SECTOR_BYTES - row->dram_read_bytes;
        return fmin(row->value, row->value * bytes / row->work);
    }
    // Constant memory has an L1 of its own, which these counters do not see.
    bool is_data_l1 =
        same_text(row->level, "L1") && row->l1_sectors * MB_SECTOR_BYTES > row->work / 2;
    return is_data_l1 ? fmin(row->value, row->value * row->l1_hit_pct / 100) : row->value;
}

// A rate above what DRAM was counted to deliver owes the rest to a cache.
static double rate_from_own_level(const Row *row) {
    double delivered = row->peak_pct / 100 * row->dram_peak_gbs;
    return same_text(row->level, "DRAM") ? fmin(row->value, delivered) : served_rate(row);
}

bool is_bandwidth(const Row *row) {
    return has_pure_level(row) && measures(row, MB_BANDWIDTH) &&
           served_rate(row) <= rate_from_own_level(row) * (1 + TIE_FRACTION);
}

// Equal rates go by their intervals, so that the order of the rows does not matter.
static bool serves_more(const Row *row, const Row *other) {
    double rate = rate_from_own_level(row), other_rate = rate_from_own_level(other);
    return rate != other_rate       ? rate > other_rate
           : row->low != other->low ? row->low > other->low
                                    : row->high > other->high;
}

const Row *best_bandwidth(Rows rows) {
    Rows served = {0};
    double largest = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (is_bandwidth(rows.at[i])) {
            rows_append(&served, rows.at[i]);
            largest = fmax(largest, rows.at[i]->x);
        }
    }
    const Row *best = NULL;
    for (size_t i = 0; i < served.count; i++) {
        const Row *row = served.at[i];
        // Without counters, L1 hits pass for L2's. The largest working set has fewest of them.
        bool doubtful =
            same_text(row->level, "L2") && has_word(row->flags, "inferred") && row->x < largest;
        if (!doubtful && (!best || serves_more(row, best))) {
            best = row;
        }
    }
    return best;
}
