#include "harness/measure/level.h"

#include "harness/measure/evidence.h"
#include "harness/measure/measurement.h"

#include <math.h>
#include <string.h>

// A level is named if it served this share of the sectors.
static const double NAMED_SHARE = 0.1;

// Each level passes on what it cannot serve, so it served the difference to the next one.
static const char *counted_level(const Row *row) {
    static const char *const names[] = {
        "", "L1", "L2", "L1+L2", "DRAM", "L1+DRAM", "L2+DRAM", "L1+L2+DRAM",
    };
    double dram = (row->dram_read_bytes + row->dram_write_bytes) / SECTOR_BYTES;
    double l2 = fmax(row->l2_sectors, 0);
    double all = fmax(row->l1_sectors, l2);
    dram = fmin(dram, l2);
    double least = fmax(NAMED_SHARE * all, 1);
    return names[(all - l2 >= least) | (l2 - dram >= least) << 1 | (dram >= least) << 2];
}

// Sizes near a cache's capacity could be served by either side, and are named as mixed.
static const char *inferred_level(size_t footprint_bytes, const Device *device) {
    // L1 and shared memory are one array, so this is a little under the size of L1.
    size_t l1_bytes = device->shared_bytes_per_block;
    if (footprint_bytes <= l1_bytes * 3 / 4) {
        return "L1";
    }
    if (footprint_bytes < l1_bytes * 8 && footprint_bytes <= device->l2_bytes / 2) {
        return "L1+L2";
    }
    if (footprint_bytes <= device->l2_bytes / 2) {
        return "L2";
    }
    return footprint_bytes < device->l2_bytes * 4 ? "L2+DRAM" : "DRAM";
}

static double share_of_limit(const Case *trial) {
    const Row *row = trial->row;
    const Device *device = trial->point->device;
    if (strcmp(row->level, "DRAM") == 0) {
        // Bytes that a cache served are not credited to DRAM. Without counters, fmin gives 1.
        double from_dram = fmin(1, (row->dram_read_bytes + row->dram_write_bytes) / row->work);
        return row->value * from_dram / device->dram_peak_gbs;
    }
    // An L1 that the experiment named itself is another cache, whose limit is not published.
    bool is_data_l1 = trial->footprint_bytes && strcmp(row->level, "L1") == 0;
    if (is_data_l1 || strcmp(row->level, "shared") == 0) {
        double bytes_per_cycle = device->sm_version < 80 ? 64 : 128;
        return row->value / (bytes_per_cycle * device->sm_count * row->clock_mhz / 1000);
    }
    return NAN;
}

void attribute_level(Case *trial, Unit unit) {
    Row *row = trial->row;
    bool counted = !isnan(row->dram_read_bytes + row->l2_sectors + row->l1_sectors);
    if (trial->footprint_bytes && counted) {
        row->level = counted_level(row);
    } else if (trial->footprint_bytes && !row->level[0]) {
        row->level = inferred_level(trial->footprint_bytes, trial->point->device);
    }
    if (row->level[0] && !counted) {
        measurement_flag(trial->measurement, "inferred", NULL);
    }
    if (unit == UNIT_GB_PER_S) {
        row->peak_pct = 100 * share_of_limit(trial);
    }
}
