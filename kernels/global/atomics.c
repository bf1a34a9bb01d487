#include "kernels/global/atomics.h"

#include "kernels/common/collisions.h"

#include <math.h>

// The plain variants are numbered as SumType is.
enum { F32_COMBINED = SUM_FLOAT4 + 1, F32_PADDED, HALF2_RED, BF16_PAIRED };
enum { LINE_BYTES = 128 };

// Addresses are hashed to L2's slices, so the speed of a small table depends on where it lies.
enum { SMALL_TABLE_ADDRESSES = 32 << 10, PLACEMENTS = 16 };
enum { TABLE_ALIGNMENT = 4 << 10, PLACEMENT_STEP = (2 << 20) + TABLE_ALIGNMENT };

#define SWAPS "lts__t_sectors_srcunit_tex_op_atom_dot_cas.sum"
#define FETCHES "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum"

typedef struct {
    void *room; // for the tables of all variants
} State;

static Additions kind_of(const MbCase *c) {
    switch (mb_variant(c)) {
    case F32_COMBINED:
        return (Additions){SUM_F32, ADD_COMBINED, .spacing = 1};
    case F32_PADDED:
        return (Additions){SUM_F32, ADD_PLAINLY, .spacing = LINE_BYTES / sizeof(float)};
    case HALF2_RED:
        return (Additions){SUM_HALF2, ADD_BY_RED, .spacing = 1};
    case BF16_PAIRED:
        return (Additions){SUM_BF16, ADD_BY_RED, .spacing = 1};
    default:
        return (Additions){(SumType)mb_variant(c), ADD_PLAINLY, .spacing = 1};
    }
}

// A power of two. Fewer where each takes longer, so that a launch takes under a millisecond. In a
// compare-and-swap loop, each success makes all others on its address try again, so the time grows
// with the square of their number.
static size_t count_additions(const MbCase *c) {
    size_t addresses = mb_axis(c, 0);
    int bits = ilogb((double)addresses);
    if (addresses >= 256 * MB_KIB) {
        return addresses >= 8 * MB_MIB ? 8 * MB_MIB : 16 * MB_MIB;
    }
    if (mb_variant(c) == SUM_BF16) {
        return longest_exact_walk(SUM_BF16) << bits * 3 / 4;
    }
    size_t count = 256 * MB_KIB << bits * 2 / 5;
    bool is_faster = mb_variant(c) == F32_COMBINED || (mb_variant(c) == F32_PADDED && bits > 5);
    return is_faster && count < 4 * MB_MIB ? 4 * MB_MIB : count;
}

// Whole words, because a 2-byte sum changes together with its neighbour.
static size_t table_bytes(const Additions *additions) {
    return (sum_bytes(additions->type) * additions->addresses * additions->spacing + 3) / 4 * 4;
}

static size_t room_bytes(size_t addresses, size_t bytes) {
    size_t steps = addresses <= SMALL_TABLE_ADDRESSES ? PLACEMENTS - 1 : 0;
    return TABLE_ALIGNMENT + steps * PLACEMENT_STEP + bytes;
}

static void set_up_point(MbCase *c) {
    size_t addresses = mb_axis(c, 0);
    size_t widest_bytes = addresses <= SMALL_TABLE_ADDRESSES ? LINE_BYTES : sum_bytes(SUM_FLOAT4);
    ((State *)mb_state(c))->room = mb_allocate(c, room_bytes(addresses, addresses * widest_bytes));
}

static void set_up_case(MbCase *c) {
    Additions *additions = mb_case_state(c);
    *additions = kind_of(c);
    additions->addresses = (uint32_t)mb_axis(c, 0);
    additions->seed = mb_seed(c);
    if (additions->spacing > 1 && additions->addresses > SMALL_TABLE_ADDRESSES) {
        mb_omit(c, "padding is for at most 32Ki addresses");
        return;
    }
    size_t count = count_additions(c), per_address = count / additions->addresses;
    while (per_address / (additions->zero_mask + 1) > longest_exact_walk(additions->type)) {
        additions->zero_mask = 2 * additions->zero_mask + 1;
    }
    if (count < 16 * MB_KIB) { // a few large blocks would measure only where their SMs lie
        mb_set_shapes(c, "threads=32 additions=1");
    }
    size_t bytes = table_bytes(additions);
    if (additions->addresses <= SMALL_TABLE_ADDRESSES &&
        (bytes > LINE_BYTES || mb_variant(c) == SUM_BF16)) {
        mb_set_placements(c, PLACEMENTS);
    }
    mb_set_output(c, ((State *)mb_state(c))->room, room_bytes(additions->addresses, bytes));
    mb_set_footprint(c, bytes);
    mb_set_work(c, (double)count);
}

static Additions additions_in_shape(MbCase *c) {
    Additions additions = *(const Additions *)mb_case_state(c);
    additions.threads = mb_shape(c, "threads");
    additions.rounds = mb_shape(c, "additions");
    additions.blocks = (unsigned)(count_additions(c) / additions.threads / additions.rounds);
    return additions;
}

static void *placed_table(const MbCase *c) {
    char *room = mb_output(c);
    return room + -(uintptr_t)room % TABLE_ALIGNMENT + (size_t)mb_placement(c) * PLACEMENT_STEP;
}

static void prepare(MbCase *c, cudaStream_t stream) {
    cudaMemsetAsync(placed_table(c), 0, table_bytes(mb_case_state(c)), stream);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_global_additions(additions_in_shape(c), placed_table(c), stream);
}

static void verify(MbCase *c) {
    if (!are_sums_right(additions_in_shape(c), placed_table(c))) {
        mb_fail(c, "wrong answer: the sums differ from the additions");
    }
}

// Lanes collide if they have the same word, even in different halves of it.
static size_t byte_of(MbCase *c, size_t thread) {
    return first_byte_of(*(const Additions *)mb_case_state(c), thread) / 4 * 4;
}

static void expect(MbCase *c) {
    const Additions *additions = mb_case_state(c);
    WarpCollisions collisions = count_collisions(c, byte_of);
    double warps = mb_work(c) / MB_WARP_THREADS, swaps = mb_counter(c, SWAPS) / warps;
    if (mb_variant(c) == SUM_BF16) {
        // In a large table, few lanes have to try again.
        double most = additions->addresses >= MB_MIB ? 1.5 * collisions.sector_passes : INFINITY;
        mb_expect_between(c, "compare-and-swap sectors per warp", swaps,
                          0.95 * collisions.sector_passes, most);
        return;
    }
    mb_expect_near(
        c, "atomic sectors per warp", mb_counter(c, "atomic_sectors") / warps,
        additions->method == ADD_COMBINED ? collisions.sectors : collisions.sector_passes, 0.05);
    mb_expect_near(c, "compare-and-swap sectors per warp", swaps, 0, 0);
    // Whether atomicAdd fetches for a 16-bit pair depends on the toolkit's headers.
    if (mb_variant(c) != SUM_HALF2 && mb_variant(c) != SUM_BF16X2) {
        mb_expect_near(c, "fetches of old values per warp", mb_counter(c, FETCHES) / warps, 0, 0);
    }
}

static const MbAxis axes[] = {
    {"addresses", "1,32,1Ki,1Mi,64Mi", "addresses in the table", "addresses", .quick = "1,1Mi",
     .min = 1, .max = MB_GIB},
};

#define SHAPES "threads=256 additions=4,1,32"

static const MbVariant variants[] = {
    [SUM_U32] = {"u32", "32-bit integers", SHAPES},
    [SUM_U64] = {"u64", "64-bit integers", SHAPES},
    [SUM_F32] = {"f32", "floats", SHAPES},
    [SUM_F64] = {"f64", "doubles", SHAPES},
    [SUM_HALF2] = {"half2", "pairs of halves", SHAPES},
    [SUM_BF16] = {"bf16", "single bfloat16 numbers", SHAPES, .min_sm_version = 80},
    [SUM_BF16X2] = {"bf16x2", "pairs of bfloat16 numbers", SHAPES, .versus = "bf16",
                    .min_sm_version = 90},
    [SUM_FLOAT2] = {"float2", "two floats per atomic", SHAPES, .versus = "f32",
                    .min_sm_version = 90},
    [SUM_FLOAT4] = {"float4", "four floats per atomic", SHAPES, .versus = "f32",
                    .min_sm_version = 90},
    [F32_COMBINED] = {"f32-combined", "one atomic per warp and address", SHAPES, .versus = "f32"},
    [F32_PADDED] = {"f32-padded", "a 128-byte line for each float", SHAPES, .versus = "f32"},
    [HALF2_RED] = {"half2-red", "an instruction that fetches no old value", SHAPES,
                   .versus = "half2"},
    [BF16_PAIRED] = {"bf16-paired", "an addition to a pair, with zero for the neighbour", SHAPES,
                     .versus = "bf16", .min_sm_version = 90},
};

static const char analysis[] =
    "cost f32 margin 10% where addresses=..1Mi\n"
    "  costs: Spread the additions over many addresses: contention makes floats up to {ratio} "
    "times slower.\n"
    "  flat: Floats give {b:value} G/s on every table that was measured.\n"
    "else values\n"
    "and duel f32-combined f32 margin 20%\n"
    "  better,mixed: Combining within the warp pays {ahead}.\n"
    "  tie,worse: Combining within the warp does not pay.\n"
    "detail duel f32-padded f32 margin 20%\n"
    "  better,mixed: Neighbours contend too: with a line for each float, {a:x} give {a:value} G/s "
    "instead of {b:value}.\n"
    "advice duel f32-combined f32 margin 20%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/atomics",
    .question = "What does contention cost an atomicAdd in global memory?",
    .advice = "Atomics are slow, so combine them within the warp.",
    .quantity = MB_RATE,
    .work_name = "additions",
    .caches = MB_CACHES_PREPARED,
    .counters = "atomic_sectors," SWAPS "," FETCHES,
    .axes = MB_LIST(axes),
    .awkward_points = "addresses=3,1001",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "u32 f32 half2 bf16 float4 f32-combined f32-padded",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Additions),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
