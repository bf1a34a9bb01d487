// A cache holds a fixed number of lines. While links share lines, the largest working set that fits
// is the same at every stride. Once each link has a line to itself, it grows with the stride.
#include "kernels/cache/probe_case.h"

#include <math.h>

enum { L1, TEXTURE, CONSTANT_L1, CONSTANT_L1_5, L2_NEAR, L2 };

enum { MAP_STRIDE = 64, L2_PLACES = 32 };

static size_t largest_set(const MbCase *c) {
    return mb_device(c)->l2_bytes * (mb_axis(c, 0) > 128 ? 4 : 2);
}

static void set_up_point(MbCase *c) {
    set_up_source(c, largest_set(c) +
                         (mb_axis(c, 0) == MAP_STRIDE) * L2_PLACES * mb_device(c)->l2_bytes / 2);
}

static void set_up_case(MbCase *c) {
    if ((mb_variant(c) == L2 || mb_variant(c) == CONSTANT_L1_5) && mb_axis(c, 0) != MAP_STRIDE) {
        mb_omit(c, "needs stride=64: at other strides, the steps before it blur its own");
        return;
    }
    size_t l2_bytes = mb_device(c)->l2_bytes;
    size_t largest_l1_set = (mb_axis(c, 0) > 128 ? 768 : 384) * MB_KIB;
    const struct {
        LoadPath path;
        size_t first_bytes, last_bytes;
    } caches[] = {
        [L1] = {BY_LOAD, 32 * MB_KIB, largest_l1_set},
        [TEXTURE] = {BY_TEXTURE, 32 * MB_KIB, largest_l1_set},
        [CONSTANT_L1] = {BY_CONSTANT, 512, 16 * MB_KIB},
        [CONSTANT_L1_5] = {BY_CONSTANT, 16 * MB_KIB, CONSTANT_BANK_BYTES},
        [L2_NEAR] = {BY_L2_LOAD, l2_bytes / 4, largest_set(c)},
        [L2] = {BY_L2_LOAD, l2_bytes / 4, largest_set(c)},
    };
    int cache = mb_variant(c);
    Search search = {
        .probe = {*(const Source *)mb_state(c), mb_axis(c, 0)},
        .curve = {NULL, caches[cache].first_bytes, caches[cache].last_bytes},
        .takes_last_step = cache == L2,
        .unit_bytes = MB_KIB,
    };
    search.probe.source.path = caches[cache].path;
    if (cache >= L2_NEAR && mb_axis(c, 0) == MAP_STRIDE) {
        search.places = L2_PLACES;
        search.place_bytes = l2_bytes / 2;
    }
    set_up_search(c, search);
}

// On a mixed plateau, the smaller set gets half of its lines from DRAM too. Some cards without one
// fetch only half of a stride.
static void expect_dram_above_size(MbCase *c) {
    double bytes = MAP_STRIDE * loads_on_side(c, ABOVE);
    mb_expect_between(c, "DRAM bytes divided by those of the larger set",
                      mb_counter(c, "dram_read_bytes") / bytes,
                      isnan(mb_counter(c, "l2_far_hit_sectors")) ? 0.3 : 0.6,
                      mb_most_dram_bytes(c, 1.35 * bytes, MB_SCATTERED) / bytes);
}

static void expect(MbCase *c) {
    switch (mb_variant(c)) {
    case CONSTANT_L1:
        expect_misses_above_size(c, mb_counter(c, "constant_misses"));
        break;
    case CONSTANT_L1_5: // no counter sees its hits
        mb_expect_near(c, "constant L1 misses per load",
                       mb_counter(c, "constant_misses") /
                           (loads_on_side(c, BELOW) + loads_on_side(c, ABOVE)),
                       1, 0.5);
        break;
    case L2_NEAR: // a third of the loads are in the smaller set, and a miss may be looked up twice
        mb_expect_between(c, "percent of hits in the nearest partition",
                          mb_counter(c, "l2_hit_pct"), 15, 70);
        break;
    case L2:
        expect_dram_above_size(c);
        break;
    default:
        expect_misses_above_size(c, mb_counter(c, "l2_sectors"));
    }
}

static const MbAxis axes[] = {
    {"stride", "32,64,128,256", "distance between the words that are read", MB_BYTES, .quick = "64",
     .choices = "32,64,128,256"},
};

static const MbVariant variants[] = {
    [L1] = {"l1", "plain loads"},
    [TEXTURE] = {"texture", "tex1Dfetch"},
    [CONSTANT_L1] = {"constant-l1", "constant memory, up to its first step"},
    [CONSTANT_L1_5] = {"constant-l1.5", "constant memory, from 16 KiB to the end of its bank"},
    [L2_NEAR] = {"l2-near", "loads that bypass L1, up to their first step"},
    [L2] = {"l2", "loads that bypass L1, up to their last step, which leads to DRAM"},
};

static const char analysis[] =
    "size l1 of resolution_bytes where stride=64\n"
    "  found: L1 holds {size}.\n"
    "size l2-near of resolution_bytes where stride=64 as l2.near_bytes\n"
    "  found: One SM gets {size} at L2's best latency.\n"
    "else values\n"
    "detail edge l1 margin 25% as l1.line_bytes\n"
    "  found: L1 has lines of {size}.\n"
    "advice duel l2-near l2 margin 20% where stride=64\n"
    "  tie: holds\n"
    "  better,worse: no-longer\n"
    "map size l2 of resolution_bytes where stride=64 as l2.bytes\n"
    "map size constant-l1 of resolution_bytes where stride=64 as constant.l1.bytes\n"
    "map edge constant-l1 margin 25% as constant.l1.line_bytes\n"
    "map edge l2-near margin 25% as l2.line_bytes\n"
    "map edge texture margin 25% as texture.l1.line_bytes\n"
    "map size constant-l1.5 of resolution_bytes where stride=64 as constant.l1_5.bytes";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "cache/capacity",
    .question = "How much does each cache hold, and how long are its lines?",
    .advice = "A working set stays fast as long as it is smaller than L2.",
    .unit = "KiB",
    .value_label = "largest working set that fits",
    .axes = MB_LIST(axes),
    .counters = "constant_misses",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .expect = expect,
    SEARCH_FIELDS,
};
MB_REGISTER(experiment)
