#include "harness/analysis/levels.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    free(served.at);
    return best;
}
