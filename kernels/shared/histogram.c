#include "kernels/shared/histogram.h"

#include "kernels/common/collisions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// After CUB, the variants are in the order of BinPlace.
enum { CUB, GLOBAL, SHARED, PER_LANE, CACHED, SLICED, CLUSTER, NARROW };
enum { BINS, DIST, BYTES };
enum { MOST_SLICES = 24, MOST_CLUSTER_BLOCKS = 8 };

#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum"

// Each case starts from a copy of its point's.
typedef struct {
    Histogram histogram;
    uint32_t weight; // of the keys
    void *scratch;
    size_t scratch_bytes;
} State;

static size_t key_bytes(const MbCase *c) {
    return mb_axis(c, BINS) <= MOST_BYTE_BINS ? sizeof(uint8_t) : sizeof(uint32_t);
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    uint32_t bins = (uint32_t)mb_axis(c, BINS);
    // Fewer keys for more bins, where some variants take milliseconds even so.
    size_t key_count = mb_axis(c, BYTES) / (bins <= MOST_BYTE_BINS ? 1 : 4) / key_bytes(c);
    void *keys = mb_allocate(c, key_count * key_bytes(c));
    uint32_t *counts = mb_allocate_output(c, (bins + 1) * sizeof *counts);
    state->histogram = (Histogram){keys, key_count, bins, counts, NULL};
    if (mb_fits(c)) {
        make_histogram_keys(keys, key_count, bins, (KeyDistribution)mb_axis(c, DIST), mb_seed(c));
        state->weight = weigh_histogram_keys(state->histogram);
    }
}

static void set_up_cub(MbCase *c, State *state) {
    state->scratch_bytes = launch_cub_histogram(state->histogram, NULL, 0, NULL);
    if (state->scratch_bytes / sizeof(uint32_t) > INT32_MAX) { // it takes an int for the offset
        mb_skip(c, "CUB would need over 8 GiB of scratch memory");
        return;
    }
    state->scratch = mb_allocate(c, state->scratch_bytes);
    mb_set_figure(c, "scratch_bytes", (double)state->scratch_bytes);
}

// Under contention, global atomics would take up to a second, so they count only the first keys.
static void shorten_input(const MbCase *c, State *state) {
    bool is_uniform = mb_axis(c, DIST) == KEYS_UNIFORM;
    size_t most = is_uniform ? 4 * MB_KIB * state->histogram.bins : MB_MIB;
    most = most < MB_MIB ? MB_MIB : most;
    if (state->histogram.key_count > most) {
        state->histogram.key_count = most;
        state->weight = weigh_histogram_keys(state->histogram);
    }
}

// Narrow counters have a spare word for each lane.
static size_t room_bytes(const MbCase *c) {
    size_t spare_bytes = mb_variant(c) == NARROW ? MB_WARP_THREADS * sizeof(uint32_t) : 0;
    return mb_device(c)->shared_bytes_per_block - HISTOGRAM_STATIC_SHARED_BYTES - spare_bytes;
}

// How many blocks it takes to hold the bins, in counters of that width.
static size_t fewest_parts(const MbCase *c, size_t bits) {
    return (mb_axis(c, BINS) - 1) / (32 / bits * (room_bytes(c) / sizeof(uint32_t))) + 1;
}

static size_t most_parts(const MbCase *c) {
    size_t most = mb_variant(c) == CLUSTER ? MOST_CLUSTER_BLOCKS : MOST_SLICES;
    return most < mb_device(c)->sm_count ? most : mb_device(c)->sm_count;
}

// Wider counters carry less often, but take more slices.
static void set_up_narrow_counters(MbCase *c, State *state) {
    char shapes[256] = "";
    int length = 0;
    for (size_t bits = fewest_parts(c, 3) < fewest_parts(c, 4) ? 3 : 4;
         bits <= 16 && fewest_parts(c, bits) <= most_parts(c); bits = bits == 3 ? 4 : 2 * bits) {
        size_t parts = fewest_parts(c, bits);
        length += snprintf(shapes + length, sizeof shapes - (size_t)length,
                           "%sthreads=1024 bits=%zu blocks=%zu dynamic=%s", length ? "; " : "",
                           bits, parts, parts == 1 ? "0,1" : "0");
    }
    mb_set_shapes(c, "%s", shapes);
    size_t bytes = mb_device(c)->sm_count * mb_device(c)->shared_bytes_per_sm;
    state->histogram.copies = mb_allocate(c, bytes);
    mb_set_figure(c, "scratch_bytes", (double)bytes);
}

static void set_up_large_bins(MbCase *c, State *state) {
    size_t parts = fewest_parts(c, mb_variant(c) == NARROW ? 3 : 32), most = most_parts(c);
    if (fewest_parts(c, 32) == 1) {
        mb_omit(c, "it is for more bins than fit a block's shared memory");
    } else if (mb_variant(c) == CACHED) { // a slot takes 8 bytes, and L1 keeps some room for loads
        size_t slots = room_bytes(c) / 9 / 1024 * 1024;
        mb_set_shapes(c, "threads=1024 slots=%zu dynamic=0,1; threads=1024 slots=2048 dynamic=1",
                      slots);
    } else if (parts > most) {
        mb_skip(c, "the bins would take the shared memory of more than %zu blocks", most);
    } else if (mb_variant(c) == NARROW) {
        set_up_narrow_counters(c, state);
    } else if (mb_variant(c) == SLICED) {
        mb_set_shapes(c, "threads=1024 blocks=%zu dynamic=0", parts);
    } else {
        mb_set_shapes(c, "threads=1024 blocks=%zu,%zu dynamic=1", parts, most);
    }
}

static void set_up_case(MbCase *c) {
    State *state = mb_case_state(c);
    *state = *(const State *)mb_state(c);
    if (mb_variant(c) == CUB) {
        set_up_cub(c, state);
    } else if (mb_variant(c) == GLOBAL) {
        shorten_input(c, state);
    } else if (mb_variant(c) == SHARED || mb_variant(c) == PER_LANE) {
        size_t copies = mb_variant(c) == PER_LANE ? MB_WARP_THREADS : 1;
        mb_require_shared_bytes(c, copies * state->histogram.bins * sizeof(uint32_t) +
                                       HISTOGRAM_STATIC_SHARED_BYTES);
    } else {
        set_up_large_bins(c, state);
    }
    mb_set_footprint(c, state->histogram.key_count * key_bytes(c));
    mb_set_work(c, (double)mb_footprint(c));
}

static HistogramShape shape_of(MbCase *c) {
    return (HistogramShape){
        .threads = mb_shape(c, "threads"),
        .parts = mb_variant(c) >= SLICED ? mb_shape(c, "blocks") : 1,
        .slots = mb_variant(c) == CACHED ? mb_shape(c, "slots") : 0,
        .bits = mb_variant(c) == NARROW ? mb_shape(c, "bits") : 32,
        .is_dynamic = mb_shape(c, "dynamic"),
    };
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_case_state(c);
    if (mb_variant(c) == CUB) {
        launch_cub_histogram(state->histogram, state->scratch, state->scratch_bytes, stream);
        return NULL;
    }
    return launch_histogram(state->histogram, (BinPlace)(mb_variant(c) - GLOBAL), shape_of(c),
                            stream);
}

static void verify(MbCase *c) {
    const State *state = mb_case_state(c);
    if (weigh_histogram_counts(state->histogram) != state->weight) {
        mb_fail(c, "wrong answer: the counts differ from the keys");
    }
}

static uint32_t key_at(const MbCase *c, size_t index) {
    return histogram_key((uint32_t)mb_axis(c, BINS), (KeyDistribution)mb_axis(c, DIST), mb_seed(c),
                         index);
}

static size_t byte_of(MbCase *c, size_t index) {
    return sizeof(uint32_t) * key_at(c, index);
}

// One block's cache on the host. A key goes to global memory if it misses, and a slot once at the
// end.
static size_t count_global_atomics(MbCase *c, size_t keys, unsigned slots) {
    size_t *owners = calloc(slots, sizeof *owners), atomics = 0; // each is a key plus 1
    for (size_t i = 0; owners && i < keys; i++) {
        uint32_t key = key_at(c, i);
        size_t *owner = &owners[cache_slot_of(key, slots)];
        atomics += *owner != key + 1;
        *owner = *owner ? *owner : key + 1;
    }
    free(owners);
    return atomics;
}

static void expect_cache_misses(MbCase *c, double sectors) {
    unsigned threads = mb_shape(c, "threads"), slots = mb_shape(c, "slots");
    double keys = mb_work(c) / sizeof(uint32_t);
    double tile_keys = (double)threads * TILE_BYTES_PER_THREAD / sizeof(uint32_t);
    size_t block_keys = (size_t)fmax(tile_keys, keys / mb_counter(c, "blocks"));
    double share = (double)count_global_atomics(c, block_keys, slots) / (double)block_keys;
    double rest = tile_keys / keys; // the keys after the last whole tile are spread over the blocks
    mb_expect_between(c, "global atomic sectors per warp", sectors,
                      MB_WARP_THREADS * fmax(0, 0.6 * share - rest),
                      MB_WARP_THREADS * (1.3 * share + rest));
}

// A counter carries at most once in 2^bits additions, and a carry takes two atomics. Adding up the
// copies takes one per sector of the counts.
static void expect_carries(MbCase *c, double warps, double sectors) {
    double merged = ceil((double)mb_axis(c, BINS) * sizeof(uint32_t) / MB_SECTOR_BYTES) / warps;
    double carries = ldexp(MB_WARP_THREADS, -(int)mb_shape(c, "bits"));
    mb_expect_between(c, "global atomic sectors per warp", sectors, 0,
                      2.3 * carries + 1.01 * merged);
}

static void expect(MbCase *c) {
    WarpCollisions collisions = count_collisions(c, byte_of);
    double warps = mb_work(c) / (double)key_bytes(c) / MB_WARP_THREADS;
    double sectors = mb_counter(c, "atomic_sectors") / warps;
    double parts = mb_variant(c) == CUB ? 1 : shape_of(c).parts;
    if (mb_variant(c) == GLOBAL) {
        mb_expect_near(c, "global atomic sectors per warp", sectors, collisions.sector_passes,
                       0.05);
    } else if (mb_variant(c) == SHARED || mb_variant(c) == PER_LANE) {
        // From Ampere on, lanes that add 1 to the same address count as one.
        bool merges = mb_device(c)->sm_version >= 80;
        double turns = mb_variant(c) == PER_LANE ? 1
                       : merges                  ? collisions.distinct_on_bank
                                                 : collisions.most_on_bank;
        mb_expect_between(c, "wavefronts per warp", mb_counter(c, WAVEFRONTS) / warps, 0.95 * turns,
                          1.05 * turns + 0.2);
    } else if (mb_variant(c) == CACHED) {
        expect_cache_misses(c, sectors);
    } else if (mb_variant(c) == NARROW) {
        expect_carries(c, warps, sectors);
    } else if (mb_variant(c) == CLUSTER) {
        // A block that owns a frequent bin is faster, and takes more of the tiles.
        double remote = MB_WARP_THREADS * (1 - 1 / parts);
        mb_expect_between(c, "sectors per warp to other blocks",
                          mb_counter(c, "cluster_sectors") / warps, 0.4 * remote, 1.05 * remote);
    }
    double reads = mb_counter(c, "load_sectors") * MB_SECTOR_BYTES / mb_work(c);
    if (mb_variant(c) == CUB) { // it also reads its blocks' counts
        mb_expect_at_least(c, "reads of each key", reads, 0.99);
    } else if (mb_variant(c) == NARROW) { // and so does this, with rows that may straddle sectors
        double copy_bytes = (double)mb_axis(c, BINS) * mb_shape(c, "bits") / 8;
        double most_copies =
            (double)mb_device(c)->sm_count * (double)mb_device(c)->shared_bytes_per_sm;
        mb_expect_between(c, "reads of each key", reads, 0.99 * parts + copy_bytes / mb_work(c),
                          1.01 * parts + 1.3 * most_copies / mb_work(c));
    } else {
        double readers = mb_variant(c) == CLUSTER ? 1 : parts;
        mb_expect_near(c, "reads of each key", reads, readers, 0.01 + MB_SECTOR_BYTES / mb_work(c));
    }
}

static const MbAxis axes[] = {
    [BINS] = {"bins", "256,16Ki,256Ki,1Mi", "bins", "bins", .quick = "256,256Ki", .min = 1,
              .max = 256 * MB_MIB},
    [DIST] = {"dist", .label = "distribution of the keys", .categories = "uniform,skewed,equal"},
    [BYTES] = {"bytes", "1Gi", "size of the input, of which over 256 bins take a quarter", MB_BYTES,
               .min = 16, .max = MB_GIB, .omit_default = true},
};

#define SHAPES "threads=1024 dynamic=0,1; threads=512 dynamic=1"

static const MbVariant variants[] = {
    [CUB] = {"cub", "cub::DeviceHistogram::HistogramEven"},
    [GLOBAL] = {"global", "an atomic in global memory for each key", "threads=256 dynamic=0"},
    [SHARED] = {"shared", "a copy of the bins for each block", SHAPES},
    [PER_LANE] = {"shared-lanes", "a copy of the bins for each lane", SHAPES, .versus = "shared"},
    [CACHED] = {"global-cached", "a cache of frequent bins in shared memory", .versus = "global"},
    [SLICED] = {"shared-sliced", "a slice of the bins for each block"},
    [CLUSTER] = {"cluster", "a copy of the bins for each cluster", .min_sm_version = 90},
    [NARROW] = {"shared-narrow",
                "slices with counters of 3 to 16 bits, which carry to global memory",
                .versus = "shared-sliced"},
};

static const char analysis[] =
    "ranking shared-narrow shared-sliced global-cached cluster global cub margin 3% where "
    "dist=uniform bins=64Ki..\n"
    "  baseline: If the bins outgrow shared memory, use narrow counters for uniform keys: "
    "{a:value} GB/s at {a:x}.\n"
    "  winner: If the bins outgrow shared memory, use the {a:name} variant for uniform keys: "
    "{a:value} GB/s at {a:x}.\n"
    "  varies: For uniform keys in many bins, nothing beats {leaders}.\n"
    "  tie: For uniform keys in many bins, the methods tie, at {a:value} GB/s.\n"
    "else ranking margin 3% where dist=uniform\n"
    "and ranking global-cached shared-narrow shared-sliced cluster global cub margin 3% where "
    "dist=skewed bins=64Ki..\n"
    "  baseline: For skewed keys, cache the frequent bins.\n"
    "  winner: For skewed keys, use the {a:name} variant.\n"
    "  varies: For skewed keys, nothing beats {leaders}.\n"
    "  tie: For skewed keys, the methods tie.\n"
    "else ranking margin 3% where dist=skewed\n"
    "else ranking margin 3% where dist=equal bins=64Ki..\n"
    "detail duel shared-lanes shared margin 5% where bins=..256\n"
    "  better,mixed: For bytes, give each lane a copy of the bins: {a:value} GB/s, against "
    "{b:value} with a copy per block[ and {cub:value} by CUB].\n"
    "  tie,worse: For bytes, a copy of the bins per block is enough: {b:value} GB/s[, against "
    "{cub:value} by CUB].\n"
    "advice duel shared global margin 10%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/histogram",
    .question = "Where should a histogram's bins live?",
    .advice = "Give each block a copy of the bins in shared memory.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes of keys",
    .caches = MB_CACHES_COLD,
    .figures = "scratch_bytes",
    .counters = "atomic_sectors,cluster_sectors,blocks," WAVEFRONTS,
    .axes = MB_LIST(axes),
    // Uniform keys seldom fill a narrow counter, and one of 16 bits takes many equal keys.
    .awkward_points =
        "bins=3,257,100003 dist=skewed,equal bytes=16000063; "
        "bins=100003 dist=equal bytes=256000063; bins=1000003 dist=uniform,skewed bytes=16000063",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
