#include "kernels/shared/reduce.h"

// After CUB, the variants are in the order of ReduceMethod.
enum { CUB, TREE, SHUFFLE, REDUX, ATOMIC, SHUFFLE_ATOMIC };
enum { BYTES, TYPE, WORDS };
enum { U32, F32 };
enum { MANY_WORDS, ONE_WORD };
enum { WARP_STEPS = 5 }; // of halving, from 32 lanes to one

#define SHARED_ATOMICS "smsp__inst_executed_op_shared_atom.sum"
#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"

typedef struct {
    Reduction reduction;
    uint32_t sum_bits;
} State;

typedef struct {
    void *memory;
    size_t bytes;
} Scratch;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    size_t bytes = mb_axis(c, BYTES), count = bytes / sizeof(uint32_t);
    bool is_float = mb_axis(c, TYPE) == F32;
    void *words = mb_allocate(c, bytes);
    state->reduction = (Reduction){words, count, is_float, mb_allocate_output(c, sizeof(uint32_t))};
    if (mb_fits(c)) {
        state->sum_bits = make_reduction_input(words, count, is_float, mb_seed(c));
    }
    mb_set_work(c, (double)bytes);
    mb_set_footprint(c, bytes);
}

static const char *shapes_of(const MbCase *c) {
    // Atomics add floats one lane at a time, so they do best in the smallest blocks.
    bool takes_turns = mb_variant(c) == ATOMIC && mb_axis(c, TYPE) == F32;
    if (mb_axis(c, WORDS) == ONE_WORD) {
        return takes_turns ? "threads=32 words=1" : "threads=256,512 words=1";
    }
    // On large arrays each shape takes long to try, and the others gain nothing.
    if (mb_axis(c, BYTES) >= MB_GIB) {
        return takes_turns ? "threads=32 words=64" : "threads=512 words=8; threads=128 words=64";
    }
    return takes_turns ? "threads=32 words=64,16" : "threads=256,512,128 words=16";
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    Scratch *scratch = mb_case_state(c);
    if (mb_variant(c) == REDUX && state->reduction.is_float) {
        mb_skip(c, "redux adds only integers");
        return;
    }
    if (mb_variant(c) == CUB) {
        scratch->bytes = launch_cub_reduction(state->reduction, NULL, 0, NULL);
    } else {
        mb_set_shapes(c, "%s", shapes_of(c));
        unsigned least_words = MB_WARP_THREADS * (mb_axis(c, WORDS) == ONE_WORD ? 1 : 16);
        scratch->bytes = reduce_scratch_bytes(state->reduction.count, least_words);
    }
    scratch->memory = mb_allocate(c, scratch->bytes);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    const Scratch *scratch = mb_case_state(c);
    if (mb_variant(c) == CUB) {
        launch_cub_reduction(state->reduction, scratch->memory, scratch->bytes, stream);
        return NULL;
    }
    return launch_reduction(state->reduction, (ReduceMethod)(mb_variant(c) - TREE),
                            (ReduceShape){mb_shape(c, "threads"), mb_shape(c, "words")},
                            scratch->memory, stream);
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    uint32_t bits = 0;
    cudaMemcpy(&bits, mb_output(c), sizeof bits, cudaMemcpyDeviceToHost);
    if (bits != state->sum_bits) {
        mb_fail(c, "wrong answer: the sum's bits are %08x, and not %08x", bits, state->sum_bits);
    }
}

// Shuffles pass through the same pipe as shared memory, and count as its wavefronts.
static void expect_block_sum(MbCase *c) {
    double clearing_blocks = mb_variant(c) == SHUFFLE_ATOMIC;
    double blocks = mb_counter(c, "blocks") - clearing_blocks;
    double warps_per_block = (double)mb_shape(c, "threads") / MB_WARP_THREADS;
    double loads = mb_counter(c, "shared_requests") / blocks;
    double wavefronts = mb_counter(c, WAVEFRONTS) / blocks / warps_per_block;
    double atomics = mb_counter(c, SHARED_ATOMICS) / blocks / warps_per_block;
    // Each launch's last block has more, if its tile is not whole.
    double ends = 3 * mb_shape(c, "words") / blocks;
    if (mb_variant(c) == TREE) {
        mb_expect_at_least(c, "shared loads per block", loads, warps_per_block - 1 + WARP_STEPS);
    } else if (mb_variant(c) == REDUX) {
        mb_expect_between(c, "wavefronts per warp", wavefronts, 1, WARP_STEPS + ends);
    } else if (mb_variant(c) != ATOMIC) {
        mb_expect_between(c, "wavefronts per warp", wavefronts, WARP_STEPS + 1,
                          2.5 * WARP_STEPS + ends);
    }
    if (mb_variant(c) == ATOMIC && mb_axis(c, TYPE) == F32) { // a loop, with one lane per try
        mb_expect_at_least(c, "shared atomics per warp", atomics, 0.99 * MB_WARP_THREADS);
    } else if (mb_variant(c) == ATOMIC && mb_device(c)->sm_version < 80) {
        // Without redux there is a second atomic, which counts even while it is predicated off.
        mb_expect_between(c, "shared atomics per warp", atomics, 0.99, 2.02);
    } else {
        mb_expect_near(c, "shared atomics per warp", atomics, mb_variant(c) == ATOMIC, 0.01);
    }
    mb_expect_near(c, "global atomics per block", mb_counter(c, "atomic_sectors") / blocks,
                   mb_variant(c) == SHUFFLE_ATOMIC, 0.01);
}

static void expect(MbCase *c) {
    double block_sums = 0; // per word. Further launches read them
    if (mb_variant(c) != CUB) {
        expect_block_sum(c);
        block_sums = 1.0 / (mb_shape(c, "threads") * mb_shape(c, "words"));
    }
    mb_expect_between(c, "reads of each word",
                      mb_counter(c, "load_sectors") * MB_SECTOR_BYTES / mb_work(c), 0.999,
                      1.02 + block_sums + 4 * MB_SECTOR_BYTES / mb_work(c));
    mb_expect_dram_traffic(c, mb_footprint(c));
}

static const MbAxis axes[] = {
    [BYTES] = {"bytes", "1Mi,16Mi,256Mi,4Gi", "size of the array", MB_BYTES, .quick = "256Mi",
               .min = 4, .max = 64 * MB_GIB, .multiple_of = 4},
    [TYPE] = {"type", .categories = "u32,f32"},
    [WORDS] = {"words", "many", "words per thread", .categories = "many,one"},
};

static const MbVariant variants[] = {
    [CUB] = {"cub", "cub::DeviceReduce::Sum"},
    [TREE] = {"tree", "a tree in shared memory"},
    [SHUFFLE] = {"shuffle", "shuffles within each warp"},
    [REDUX] = {"redux", "one redux instruction per warp", .min_sm_version = 80},
    [ATOMIC] = {"atomic", "an atomic in shared memory by each thread"},
    [SHUFFLE_ATOMIC] = {"shuffle-atomic", "shuffles, and a global atomic by each block"},
};

static const char analysis[] =
    "ranking tree shuffle redux atomic where bytes=256Mi.. type=u32 words=many\n"
    "  tie: Let each thread first sum many words: on a large array of integers, every method then "
    "gives about {a:value} GB/s.\n"
    "  baseline: On a large array of integers, nothing beats the tree, at {a:value} GB/s.\n"
    "  winner,varies: On a large array of integers, use the {a:name} variant: {a:value} GB/s, "
    "against {b:value} for the {b:name} variant.\n"
    "else ranking\n"
    "and duel atomic shuffle margin 10% where type=f32 words=many\n"
    "  worse,mixed: For floats, atomics are up to {most_loss} times slower.\n"
    "detail duel shuffle-atomic shuffle margin 5% where words=many\n"
    "  better,mixed: One global atomic per block is up to {most_gain} times as fast as further "
    "launches.\n"
    "advice duel shuffle tree margin 10% where type=u32\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/reduce",
    .question = "Should a sum use a tree in shared memory, shuffles, redux or atomics?",
    .advice = "Replace the tree in shared memory with shuffles.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .is_timed_as_graph = true,
    .counters = "blocks,shared_requests,atomic_sectors," SHARED_ATOMICS "," WAVEFRONTS,
    .axes = MB_LIST(axes),
    .extra_points = "bytes=256Mi type=u32,f32 words=one",
    .awkward_points = "bytes=4,4000004 type=u32,f32 words=many,one",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Scratch),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
