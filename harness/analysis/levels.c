#include "harness/analysis/levels.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double FLAT = 0.08;     // how far a plateau's points may lie from its first
static const double DISTINCT = 0.25; // how far apart two plateaus of one level must be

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

const Row *best_bandwidth(Rows rows, const char *level) {
    Rows served = {0};
    double largest = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (is_bandwidth(rows.at[i]) && same_text(rows.at[i]->level, level)) {
            rows_append(&served, rows.at[i]);
            largest = fmax(largest, rows.at[i]->x);
        }
    }
    const Row *best = NULL;
    for (size_t i = 0; i < served.count; i++) {
        const Row *row = served.at[i];
        // Without counters, L1 hits pass for L2's. The largest working set has fewest of them.
        bool doubtful =
            same_text(level, "L2") && has_word(row->flags, "inferred") && row->x < largest;
        if (!doubtful && (!best || rate_from_own_level(row) > rate_from_own_level(best))) {
            best = row;
        }
    }
    free(served.at);
    return best;
}

static const Row *median_row(Rows rows) {
    Rows sorted = {0};
    rows_extend(&sorted, rows);
    rows_sort_by_value(sorted);
    const Row *median = sorted.at[(sorted.count - 1) / 2];
    free(sorted.at);
    return median;
}

static Rows flat_stretch(Rows curve, size_t first) {
    Rows stretch = {curve.at + first, 1};
    while (first + stretch.count < curve.count) {
        const Row *next = stretch.at[stretch.count];
        if (!same_text(next->level, stretch.at[0]->level) ||
            fabs(next->value / stretch.at[0]->value - 1) > FLAT) {
            break;
        }
        stretch.count++;
    }
    return stretch;
}

static Plateaus plateaus_of_curve(Rows curve) {
    Plateaus found = {0};
    size_t previous_points = 0;
    for (size_t first = 0, end = 0; first < curve.count; first = end) {
        Rows stretch = flat_stretch(curve, first);
        end = first + stretch.count;
        if (!has_pure_level(stretch.at[0])) {
            continue;
        }
        Plateau plateau = {median_row(stretch), curve.at[first], curve.at[end - 1], false};
        plateau.steps = curve.at[curve.count - 1]->value > plateau.typical->value * (1 + DISTINCT);
        Plateau *previous = found.count ? &found.at[found.count - 1] : NULL;
        bool same_level = previous && same_text(previous->typical->level, plateau.typical->level);
        // A lone point is on the way between plateaus, unless it is all that its level has.
        bool distinct = same_level && stretch.count > 1 && previous_points > 1 &&
                        plateau.typical->value > previous->typical->value * (1 + DISTINCT);
        if ((!same_level || distinct) && found.count < MAX_PLATEAUS) {
            found.at[found.count++] = plateau;
            previous_points = stretch.count;
        } else if (same_level && stretch.count > previous_points) {
            *previous = plateau;
            previous_points = stretch.count;
        }
    }
    return found;
}

Plateaus find_plateaus(Rows rows) {
    Rows latencies = rows_where(rows, is_latency);
    Groups curves = group_rows(latencies, BY_EXPERIMENT | BY_VARIANT | BY_PARAMS);
    Plateaus found = {0};
    if (curves.count) {
        rows_sort_by_x(curves.at[0]);
        found = plateaus_of_curve(curves.at[0]);
    }
    free(curves.at);
    free(latencies.at);
    return found;
}
