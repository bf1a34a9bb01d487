#include "kernels/shared/atomics.h"

#include "kernels/common/collisions.h"

#include <math.h>

// The plain variants are numbered as SumType is.
enum { U32_INCREMENT = SUM_BF16 + 1, U32_COMBINED, F32_COMBINED, U64_HALVES };
enum { ADDRESSES, ROUNDS };
enum { ROUND_ADDITIONS = 8192 }; // per SM

#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum"
#define SWAPS "smsp__inst_executed_op_shared_atom_dot_cas.sum"
#define GENERIC_SWAPS "smsp__inst_executed_op_generic_atom_dot_cas.sum"

static Additions kind_of(const MbCase *c) {
    switch (mb_variant(c)) {
    case U32_INCREMENT:
        return (Additions){SUM_U32, ADD_ONE};
    case U32_COMBINED:
        return (Additions){SUM_U32, ADD_COMBINED};
    case F32_COMBINED:
        return (Additions){SUM_F32, ADD_COMBINED};
    case U64_HALVES:
        return (Additions){SUM_U64, ADD_IN_HALVES};
    default:
        return (Additions){(SumType)mb_variant(c), ADD_PLAINLY};
    }
}

static bool is_loop(const Additions *additions) {
    return additions->type != SUM_U32 && additions->method != ADD_IN_HALVES;
}

// Fewer rounds where each takes longer, so that a launch takes under a millisecond.
static size_t additions_per_block(const MbCase *c, unsigned blocks_per_sm) {
    const Additions *additions = mb_case_state(c);
    size_t rounds = mb_axis(c, ROUNDS);
    if (additions->method == ADD_COMBINED) {
        rounds /= 16;
    } else if (additions->method != ADD_ONE) {
        size_t spread = (size_t)fmin(16, 1.5 * sqrt(additions->addresses));
        rounds = rounds * spread / (is_loop(additions) ? 128 : 16);
    }
    size_t count = (rounds ? rounds : 1) * ROUND_ADDITIONS / blocks_per_sm;
    size_t most = longest_exact_walk(additions->type) * additions->addresses;
    return count < most ? count : most;
}

// A loop tries again whenever another warp has changed its sum. So on a small table it does best in
// many small blocks, each with its own copy. Returns the blocks per SM.
static unsigned choose_shapes(MbCase *c) {
    const Additions *additions = mb_case_state(c);
    uint32_t addresses = additions->addresses;
    if (additions->method == ADD_COMBINED) {
        int bits = addresses <= 32 ? 5 : addresses <= 256 ? 8 : addresses <= 2048 ? 11 : 12;
        mb_set_shapes(c, "blocks=8 threads=512,256 ballots=0,%d", bits);
    } else if (!is_loop(additions)) {
        mb_set_shapes(c, "blocks=8 threads=512");
    } else if (addresses > 256) {
        mb_set_shapes(c, "blocks=8 threads=256,128");
    } else {
        mb_set_shapes(c, "blocks=32 threads=64,32");
        return 32;
    }
    return 8;
}

static void set_up_case(MbCase *c) {
    Additions *additions = mb_case_state(c);
    *additions = kind_of(c);
    additions->addresses = (uint32_t)mb_axis(c, ADDRESSES);
    additions->spacing = 1;
    additions->has_table_per_block = true;
    unsigned blocks_per_sm = choose_shapes(c);
    additions->blocks = blocks_per_sm * mb_device(c)->sm_count;
    additions->seed = mb_seed(c);
    mb_allocate_output(c, sum_bytes(additions->type) * additions->addresses * additions->blocks);
    mb_set_work(c, (double)(additions_per_block(c, blocks_per_sm) * additions->blocks));
    mb_set_level(c, "shared");
}

static Additions additions_in_shape(MbCase *c) {
    Additions additions = *(const Additions *)mb_case_state(c);
    additions.threads = mb_shape(c, "threads");
    additions.rounds =
        (unsigned)(additions_per_block(c, mb_shape(c, "blocks")) / additions.threads);
    return additions;
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Additions additions = additions_in_shape(c);
    unsigned ballots = additions.method == ADD_COMBINED ? mb_shape(c, "ballots") : 0;
    return launch_shared_additions(additions, ballots, mb_output(c), stream);
}

static void verify(MbCase *c) {
    if (!are_sums_right(additions_in_shape(c), mb_output(c))) {
        mb_fail(c, "wrong answer: the sums differ from the additions");
    }
}

static size_t byte_of(MbCase *c, size_t thread) {
    return first_byte_of(*(const Additions *)mb_case_state(c), thread);
}

static void expect(MbCase *c) {
    const Additions *additions = mb_case_state(c);
    WarpCollisions collisions = count_collisions(c, byte_of);
    double warps = mb_work(c) / MB_WARP_THREADS;
    double swaps = (mb_counter(c, SWAPS) + mb_counter(c, GENERIC_SWAPS)) / warps;
    const char *what = "compare-and-swaps per warp";
    if (!is_loop(additions)) {
        mb_expect_near(c, what, swaps, 0, 0);
    } else if (additions->method == ADD_COMBINED) { // other warps can still make a lane try again
        mb_expect_between(c, what, swaps, 1, 2 * collisions.distinct_on_bank + 2);
    } else {
        // One lane per address succeeds in each try. In a large table, other warps seldom
        // interfere.
        bool is_large = additions->addresses >= 4 * mb_shape(c, "threads");
        mb_expect_between(c, what, swaps, 0.95 * collisions.most_on_address,
                          is_large ? 1.3 * collisions.most_on_bank : INFINITY);
    }
    // A bank takes one lane at a time. From Ampere on, lanes that add 1 to an address count as one.
    bool merges = additions->method == ADD_COMBINED ||
                  (additions->method == ADD_ONE && mb_device(c)->sm_version >= 80);
    double turns = merges ? collisions.distinct_on_bank : collisions.most_on_bank;
    if (!is_loop(additions)) {
        bool has_more = additions->method == ADD_COMBINED || additions->method == ADD_IN_HALVES;
        mb_expect_between(c, "wavefronts per warp", mb_counter(c, WAVEFRONTS) / warps, 0.95 * turns,
                          1.05 * turns + has_more);
    }
}

static const MbAxis axes[] = {
    [ADDRESSES] = {"addresses", "1,4,32,256,2Ki", "addresses per block", "addresses",
                   .quick = "1,2Ki", .min = 1, .max = 4 * MB_KIB},
    [ROUNDS] = {"rounds", "512", .min = 1, .max = 16 * MB_KIB, .omit_default = true},
};

static const MbVariant variants[] = {
    [SUM_U32] = {"u32", "32-bit integers"},
    [SUM_U64] = {"u64", "64-bit integers"},
    [SUM_F32] = {"f32", "floats"},
    [SUM_F64] = {"f64", "doubles"},
    [SUM_HALF2] = {"half2", "pairs of halves"},
    [SUM_BF16] = {"bf16", "single bfloat16 numbers", .min_sm_version = 80},
    [U32_INCREMENT] = {"u32-increment", "additions of the constant 1"},
    [U32_COMBINED] = {"u32-combined", "one atomic per warp and address"},
    [F32_COMBINED] = {"f32-combined", "one atomic per warp and address", .versus = "f32"},
    [U64_HALVES] = {"u64-halves", "32-bit atomics with a carry", .versus = "u64"},
};

static const char analysis[] =
    "duel f32 u32 margin 10%\n"
    "  worse: Add integers where you can: floats are up to {most_loss} times slower.\n"
    "  tie: Floats are as fast as integers.\n"
    "  better,mixed: Floats are up to {most_gain} times as fast as integers.\n"
    "and cost u32 margin 10%\n"
    "  costs: Contention makes integers up to {ratio} times slower.\n"
    "  flat: Integers give {b:value} G/s on every table that was measured.\n"
    "else values\n"
    "detail duel f32-combined f32 margin 10%\n"
    "  better,mixed: Combining floats within the warp pays {ahead}[, and is up to {most_loss} "
    "times slower elsewhere].\n"
    "  tie,worse: Combining floats within the warp does not pay.\n"
    "advice duel f32 u32 margin 50%\n"
    "  tie,better: holds\n"
    "  mixed,worse: depends";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/atomics",
    .question = "What does contention cost an atomicAdd in shared memory?",
    .advice = "Atomics in shared memory are fast.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "additions",
    .caches =
        MB_CACHES_COLD, // nothing is read, so a launch to warm the caches would only take time
    .counters = WAVEFRONTS "," SWAPS "," GENERIC_SWAPS,
    .axes = MB_LIST(axes),
    .awkward_points = "addresses=3,1001",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "u32 u64 f32 bf16 u32-increment f32-combined u64-halves",
    .case_state_bytes = sizeof(Additions),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
