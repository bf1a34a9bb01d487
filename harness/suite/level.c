#include "harness/suite/case.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <string.h>

// A level is named if it served this share of the sectors. A latency run also counts its warm-up.
static double named_share(MbQuantity quantity) {
    return quantity == MB_LATENCY ? 0.1 : 0.04;
}

// The profiler's own writes reach DRAM too, and can outnumber those of a small kernel.
static const double PROFILER_WRITE_BYTES = 1 << 20;

// Where L2 has two halves, a miss in the near one is served by the far one or by DRAM. Both send 64
// bytes for a 32-byte miss, so their counts only say how the misses divide.
static double sectors_from_dram(const Row *row) {
    double misses = row->l2_sectors * (1 - row->l2_hit_pct / 100);
    double fetched = row->dram_read_bytes / MB_SECTOR_BYTES;
    double read = fetched * fmin(1, misses / (fetched + fmax(row->l2_far_hit_sectors, 0)));
    double written = fmax(row->dram_write_bytes - PROFILER_WRITE_BYTES, 0) / MB_SECTOR_BYTES;
    return fmin(read + written, row->l2_sectors);
}

// An integrated GPU counts no DRAM traffic. Its read misses go there, but so do stores, which L2
// counts as hits. Where the data is larger than L2, the size must decide about those.
static double estimate_sectors_from_dram(const MbCase *c) {
    const Row *row = &c->measurement->row;
    const MbDevice *device = c->point->device;
    double hits = row->l2_sectors * row->l2_hit_pct / 100;
    double evicted = mb_is_far_beyond_l2(device, c->footprint_bytes) ? 1
                     : c->footprint_bytes > device->l2_bytes         ? 0.5
                                                                     : 0;
    return row->l2_sectors - hits * (1 - evicted);
}

// Each level passes on what it cannot serve, so it served the difference to the next one. Between
// L1 and L2, recent GPUs merge reads of one line by neighbouring SMs: the L2 request coalescer, or
// LRC.
static void name_counted_level(Measurement *measurement, MbQuantity quantity, double dram) {
    const Row *row = &measurement->row;
    double all = fmax(row->l1_sectors, row->l2_sectors);
    double before_l2 = all - row->l2_sectors;
    double in_l1 = fmin(before_l2, row->l1_sectors * row->l1_hit_pct / 100);
    const struct {
        const char *name;
        double sectors;
    } levels[] = {
        {"L1", in_l1}, {"LRC", before_l2 - in_l1}, {"L2", row->l2_sectors - dram}, {"DRAM", dram}};
    measurement->text.level[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (levels[i].sectors >= fmax(named_share(quantity) * all, 1)) {
            ADD_TEXT(measurement, level, "+", "%s", levels[i].name);
        }
    }
}

// Sizes near a cache's capacity could be served by either side, and are named as mixed.
static const char *inferred_level(size_t footprint_bytes, const MbDevice *device,
                                  MbQuantity quantity) {
    // L1 and shared memory are one array, so this is a little under the size of L1.
    size_t l1_bytes = device->shared_bytes_per_block;
    if (footprint_bytes <= l1_bytes * 3 / 4) {
        return "L1";
    }
    // A chase misses L1 at every step sooner than the blocks of a sweep do.
    size_t past_l1_bytes = l1_bytes * (quantity == MB_LATENCY ? 4 : 8);
    if (footprint_bytes < past_l1_bytes && footprint_bytes <= device->l2_bytes / 2) {
        return "L1+L2";
    }
    if (footprint_bytes <= device->l2_bytes / 2) {
        return "L2";
    }
    return mb_is_far_beyond_l2(device, footprint_bytes) ? "DRAM" : "L2+DRAM";
}

static double share_of_limit(const MbCase *c) {
    const Row *row = &c->measurement->row;
    const MbDevice *device = c->point->device;
    if (strcmp(row->level, "DRAM") == 0) {
        // Bytes that a cache served are not credited to DRAM. Without counters, fmin gives 1.
        double from_dram = fmin(1, (row->dram_read_bytes + row->dram_write_bytes) / row->work);
        return row->value * from_dram / device->dram_peak_gbs;
    }
    // An L1 that the experiment named itself is another cache, whose limit is not published.
    bool is_data_l1 = c->footprint_bytes && strcmp(row->level, "L1") == 0;
    if (is_data_l1 || strcmp(row->level, "shared") == 0) {
        double bytes_per_cycle = device->sm_version < 80 ? 64 : 128;
        return row->value / (bytes_per_cycle * device->sm_count * row->clock_mhz / 1000);
    }
    return row->value / pcie_limit_gbs(row);
}

// Either the declared work, the timing or the limit is then wrong.
static void flag_if_over_limit(MbCase *c) {
    const Row *row = &c->measurement->row;
    const double clock_error = 0.01;
    // Caches may have served a little of what is called DRAM.
    double declared_pct = 100 * row->value / c->point->device->dram_peak_gbs;
    bool is_dram_too_fast =
        same_text(row->level, "DRAM") && declared_pct * (1 - 2 * named_share(MB_BANDWIDTH)) > 100;
    if (is_dram_too_fast || row->peak_pct > 100 * (1 + clock_error)) {
        Phrase reason = phrase("%.0f%% of the limit of %s",
                               is_dram_too_fast ? declared_pct : row->peak_pct, row->level);
        measurement_flag(c->measurement, "over-limit", reason.text);
    }
}

// This holds for any quantity. Half of the count may be the profiler's, or come of colder caches.
static void flag_if_traffic_is_over_limit(MbCase *c) {
    const Row *row = &c->measurement->row;
    const MbDevice *device = c->point->device;
    double bytes = sectors_from_dram(row) * MB_SECTOR_BYTES;
    double most_bytes = device->dram_peak_gbs * 1000 * row->time_us;
    if (!c->point->experiment->read_value && !is_over_limit(row) &&
        bytes > 2 * most_bytes + (double)device->l2_bytes) {
        Phrase reason = phrase("the %s that were counted in DRAM cannot move in %s us",
                               format_bytes(bytes).text, format_figure(row->time_us).text);
        measurement_flag(c->measurement, "over-limit", reason.text);
    }
}

void case_may_reuse(MbCase *c, double requested_bytes) {
    c->requested_bytes = requested_bytes;
}

void attribute_level(MbCase *c) {
    MbQuantity quantity = c->point->experiment->quantity;
    Row *row = &c->measurement->row;
    bool counts_caches = !isnan(row->l2_sectors + row->l1_sectors);
    bool counts_dram = !isnan(row->dram_read_bytes);
    if (c->footprint_bytes && counts_caches) {
        name_counted_level(c->measurement, quantity,
                           counts_dram ? sectors_from_dram(row) : estimate_sectors_from_dram(c));
    } else if (c->footprint_bytes && !row->level[0]) {
        mb_set_level(c, inferred_level(c->footprint_bytes, c->point->device, quantity));
        bool outruns_dram =
            c->requested_bytes > c->point->device->dram_peak_gbs * 1000 * row->time_us;
        if (outruns_dram && same_text(row->level, "DRAM")) {
            mb_set_level(c, "caches+DRAM");
        }
    }
    // A level that the experiment named in place of a footprint needs no counters.
    bool size_decides =
        !counts_caches || (!counts_dram && c->footprint_bytes > c->point->device->l2_bytes);
    if (c->footprint_bytes && size_decides) {
        measurement_flag(c->measurement, "inferred", NULL);
    }
    if (quantity == MB_BANDWIDTH && !c->requested_bytes) {
        row->peak_pct = 100 * share_of_limit(c);
        flag_if_over_limit(c);
    }
    if (counts_caches && counts_dram) {
        flag_if_traffic_is_over_limit(c);
    }
}
