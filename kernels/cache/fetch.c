#include "kernels/cache/fetch.h"

enum { L1, TEXTURE, CONSTANT, L2, L2_STORE };
enum { PAIRS = 256 };

static void set_up_point(MbCase *c) {
    Source *source = mb_state(c);
    size_t bytes = (size_t)PAIRS * PAIR_STRIDE_BYTES;
    source->seed = mb_seed(c);
    source->words = mb_allocate_words(c, bytes, mb_seed(c));
    source->texture = mb_linear_texture(c, source->words, bytes, 1);
    if (source->words) {
        set_pair_constants(source->words);
    }
}

static Pairs pairs_of(const MbCase *c) {
    const LoadPath paths[] = {BY_LOAD, BY_TEXTURE, BY_CONSTANT, BY_L2_LOAD, BY_L2_LOAD};
    Pairs pairs = {
        .source = *(const Source *)mb_state(c),
        .count = mb_variant(c) == CONSTANT ? CONSTANT_BANK_BYTES / PAIR_STRIDE_BYTES : PAIRS,
        .offset_bytes = (unsigned)mb_axis(c, 0),
        .stores_first = mb_variant(c) == L2_STORE,
    };
    pairs.source.path = paths[mb_variant(c)];
    return pairs;
}

static void set_up_case(MbCase *c) {
    mb_set_work(c, pairs_of(c).count);
    mb_allocate_output(c, sizeof(PairsResult));
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) <= TEXTURE) {
        launch_l2_fill(pairs_of(c), stream);
    }
    return launch_pairs(pairs_of(c), mb_output(c), stream);
}

static PairsResult checked_result(MbCase *c) {
    Pairs pairs = pairs_of(c);
    PairsResult result = {0};
    cudaMemcpy(&result, mb_output(c), sizeof result, cudaMemcpyDeviceToHost);
    uint32_t expected = 0;
    for (size_t at = 0; at < (size_t)pairs.count * PAIR_STRIDE_BYTES; at += PAIR_STRIDE_BYTES) {
        expected += mb_input_word(mb_seed(c), at / 4);
        expected +=
            pairs.stores_first ? 0 : mb_input_word(mb_seed(c), (at + pairs.offset_bytes) / 4);
    }
    if (result.sum != expected) {
        mb_fail(c, "wrong answer: the words sum to %08x, not %08x", result.sum, expected);
    }
    return result;
}

static void verify(MbCase *c) {
    checked_result(c);
}

static double read_value(MbCase *c) {
    PairsResult *last_sample = mb_case_state(c);
    *last_sample = checked_result(c);
    return last_sample->second_cycles / mb_work(c);
}

// Sectors and constant lines are alike on all GPUs that have been described. How much comes from
// DRAM is not, so there the counters must agree with the times.
static void expect(MbCase *c) {
    const PairsResult *sample = mb_case_state(c);
    size_t offset = mb_axis(c, 0);
    bool hits = mb_variant(c) == L2 ? sample->second_cycles < 0.75 * sample->first_cycles
                                    : offset >= MB_SECTOR_BYTES;
    switch (mb_variant(c)) {
    case CONSTANT:
        mb_expect_near(c, "misses per pair", mb_counter(c, "constant_misses") / mb_work(c),
                       offset < 64 ? 1 : 2, 0.15);
        break;
    case L2:
        mb_expect_between(c, "percent of L2 hits", mb_counter(c, "l2_hit_pct"), hits ? 25 : 0,
                          hits ? 55 : 5);
        break;
    case L2_STORE:
        mb_expect_between(c, "percent of L2 hits", mb_counter(c, "l2_hit_pct"), hits ? 95 : 0,
                          hits ? 100 : 55);
        break;
    default: // filling L2 takes two sectors more
        mb_expect_near(c, "misses per pair", mb_counter(c, "l2_sectors") / mb_work(c) - 2,
                       offset < MB_SECTOR_BYTES ? 1 : 2, 0.05);
    }
}

static const MbAxis axes[] = {
    {"offset", "8,16,32,64,128,256,512", "distance from the first access", MB_BYTES,
     .quick = "16,32,64", .min = 4, .max = PAIR_STRIDE_BYTES / 2, .multiple_of = 4},
};

static const MbVariant variants[] = {
    [L1] = {"l1", "a plain load after one that missed L1"},
    [TEXTURE] = {"texture", "the same with tex1Dfetch"},
    [CONSTANT] = {"constant", "a constant load after one that missed both constant caches"},
    [L2] = {"l2", "a load that bypasses L1, after one that went to DRAM"},
    [L2_STORE] = {"l2-store", "a load from a cold line, after a store of so many bytes to it"},
};

static const char analysis[] =
    "step l1 margin 50% as l1.sector_bytes\n"
    "  found: A miss in L1 fetches {size}.\n"
    "step l2 margin 50% as dram.fetch_bytes\n"
    "  found: A miss in L2 fetches {size} from DRAM.\n"
    "else values\n"
    "detail drop l2-store margin 30% as l2.sector_bytes\n"
    "  found: L2 can hold a stored {size} without reading the rest of the line.\n"
    "advice step l1 margin 50% where offset=..64\n"
    "  found: no-longer\n"
    "  flat: holds\n"
    "map step constant margin 50% where offset=..128 as constant.l1.fetch_bytes\n"
    "map step constant margin 50% where offset=64.. as constant.l1_5.fetch_bytes\n"
    "map step texture margin 50% as texture.l1.sector_bytes";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "cache/fetch",
    .question = "How much does a cache fetch when a load misses?",
    .advice = "Every miss fetches a line of 128 bytes.",
    .quantity = MB_LATENCY,
    .work_name = "pairs",
    .value_label = "latency of the second access",
    .axes = MB_LIST(axes),
    .awkward_points = "offset=4,36",
    .counters = "constant_misses",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .caches = MB_CACHES_COLD,
    .state_bytes = sizeof(Source),
    .case_state_bytes = sizeof(PairsResult),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .read_value = read_value,
    .expect = expect,
};
MB_REGISTER(experiment)
