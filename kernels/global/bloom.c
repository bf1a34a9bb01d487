#include "kernels/global/bloom.h"

#include <math.h>

// The queries are numbered as BloomPath is.
enum { INSERT = QUERY_SHARED + 1 };
// Ten bits per item is the usual fill. A large filter gets only as many as are inserted.
enum { BITS_PER_ITEM = 10, INSERTS = 4 << 20, QUERIES = 16 << 20 };

// Addresses are hashed to L2's slices, and each slice does one atomic sector per cycle. A small
// table may have twice the lines in one slice that it would have a few KiB further on.
enum { PLACEMENTS = 16, PLACEMENT_STEP = 2 * MB_KIB, PLACEMENT_SPAN = PLACEMENTS * PLACEMENT_STEP };
#define BUSIEST_SLICE "lts__t_sectors_op_red.max"
#define L2_CYCLES "lts__cycles_elapsed.max"

typedef struct {
    Bloom bloom;
    size_t table_bytes;
    uint32_t *table;     // filled by the insert kernel, for the queries
    uint32_t *reference; // filled without atomics
    cudaTextureObject_t texture;
} State;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    uint32_t bits = (uint32_t)mb_axis(c, 0);
    uint32_t members = bits / BITS_PER_ITEM < INSERTS ? bits / BITS_PER_ITEM : INSERTS;
    state->bloom = (Bloom){bits, members, mb_seed(c)};
    state->table_bytes = bits / 8;
    state->table = mb_allocate(c, state->table_bytes);
    state->reference = mb_allocate(c, state->table_bytes);
    uint8_t *flags = mb_allocate(c, bits < MOST_REFERENCE_FLAGS ? bits : MOST_REFERENCE_FLAGS);
    if (mb_fits(c)) {
        cudaMemset(state->table, 0, state->table_bytes);
        launch_bloom_insert(state->bloom, state->table, members, NULL);
        build_reference_filter(state->bloom, flags, state->reference);
    }
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);
    bool inserts = mb_variant(c) == INSERT;
    size_t output_bytes = inserts ? state->table_bytes + 2 * (size_t)PLACEMENT_SPAN : QUERIES;
    mb_set_placements(c, inserts ? PLACEMENTS : 0);
    mb_allocate_output(c, output_bytes);
    mb_set_work(c, inserts ? INSERTS : QUERIES);
    if (mb_variant(c) == QUERY_SHARED) {
        mb_set_level(c, "shared");
        mb_require_shared_bytes(c, state->table_bytes);
        return;
    }
    mb_set_footprint(c, state->table_bytes);
    if (mb_variant(c) == QUERY_TEXTURE) {
        state->texture = mb_linear_texture(c, state->table, state->table_bytes, 1);
    }
}

static uint32_t *placed_table(const MbCase *c) {
    char *room = mb_output(c);
    return (uint32_t *)(room + -(uintptr_t)room % PLACEMENT_SPAN +
                        (size_t)mb_placement(c) * PLACEMENT_STEP);
}

static void prepare(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) == INSERT) {
        cudaMemsetAsync(mb_output(c), 0, mb_output_bytes(c), stream);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    if (mb_variant(c) == INSERT) {
        return launch_bloom_insert(state->bloom, placed_table(c), INSERTS, stream);
    }
    return launch_bloom_query(
        state->bloom, (BloomPath)mb_variant(c), state->table, state->texture, mb_output(c), QUERIES,
        (QueryShape){mb_shape(c, "threads"), mb_shape(c, "queries"), mb_shape(c, "stops")}, stream);
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    mb_require_no_mismatch(
        c, mb_variant(c) == INSERT
               ? mb_compare_words(placed_table(c), state->reference, state->bloom.bits / 32)
               : check_bloom_answers(state->bloom, state->reference, mb_output(c), QUERIES));
}

// Half of the queries are for members. The others go on while they find bits set.
static double probes_per_operation(MbCase *c) {
    Bloom bloom = ((const State *)mb_state(c))->bloom;
    double set = 1 - exp(-(double)BLOOM_PROBES * bloom.members / bloom.bits);
    bool stops = mb_variant(c) != INSERT && mb_shape(c, "stops");
    return stops ? (BLOOM_PROBES + (1 - pow(set, BLOOM_PROBES)) / (1 - set)) / 2 : BLOOM_PROBES;
}

static void expect(MbCase *c) {
    double warps = mb_work(c) / MB_WARP_THREADS;
    // Each probe misses L1 unless the table fits there. In between, it depends on the replacement.
    size_t l1_bytes = mb_device(c)->shared_bytes_per_block,
           table_bytes = ((State *)mb_state(c))->table_bytes;
    double sectors = mb_counter(c, "l2_sectors") / mb_work(c);
    if (mb_variant(c) == INSERT || table_bytes >= 8 * l1_bytes) {
        mb_expect_between(c, "L2 sectors per operation", sectors,
                          table_bytes < 8 * MB_KIB ? 0 : 0.85 * probes_per_operation(c),
                          1.03 * probes_per_operation(c));
    } else if (table_bytes <= l1_bytes * 3 / 4) {
        mb_expect_between(c, "L2 sectors per operation", sectors, 1.0 / MB_SECTOR_BYTES,
                          0.05 * BLOOM_PROBES);
    }
    mb_expect_only_if(c, mb_variant(c) == QUERY_TEXTURE, "texture sectors per warp",
                      mb_counter(c, "texture_sectors") / warps, BLOOM_PROBES);
    if (mb_variant(c) == INSERT) {
        mb_expect_at_least(c, "atomic sectors per warp", mb_counter(c, "atomic_sectors") / warps,
                           BLOOM_PROBES);
        if (table_bytes >= 8 * MB_KIB && table_bytes <= 32 * MB_KIB) {
            mb_expect_between(c, "cycles per sector in L2's busiest slice",
                              mb_counter(c, L2_CYCLES) / mb_counter(c, BUSIEST_SLICE), 0.9, 2.3);
        }
    } else if (mb_variant(c) != QUERY_TEXTURE) {
        double loads = mb_variant(c) == QUERY_SHARED ? mb_counter(c, "shared_requests")
                                                     : mb_counter(c, "load_requests");
        mb_expect_near(c, "loads per warp", loads / warps, BLOOM_PROBES, 0.01);
    }
}

static const MbAxis axes[] = {
    {"bits", "64Ki,256Ki,1Mi,4Mi,16Mi,64Mi,256Mi,1Gi", "bits in the filter", "bits",
     .quick = "256Ki,16Mi", .min = 128, .max = 2 * MB_GIB, .multiple_of = 128},
};

#define SHAPES "threads=1024,256 queries=1,4 stops=0,1"

static const MbVariant variants[] = {
    [QUERY_GLOBAL] = {"global", "queries by read-only global loads", SHAPES},
    [QUERY_TEXTURE] = {"texture", "queries by tex1Dfetch", SHAPES},
    [QUERY_SHARED] = {"shared", "queries of a copy in each block's shared memory", SHAPES},
    [INSERT] = {"insert", "inserts by atomicOr, with the table at 16 addresses in turn",
                .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel shared global\n"
    "  better,mixed: Use shared memory while the filter fits: up to {most_gain} times as fast as "
    "plain loads.\n"
    "  tie,worse: Use plain loads: shared memory does not beat them.\n"
    "else values global\n"
    "  measured: Plain loads give {a:value} G/s at {a:x}.\n"
    "else ranking\n"
    "and duel texture global\n"
    "  tie: A texture gains nothing over plain loads.\n"
    "  worse: A texture never beats them, and is up to {most_loss} times slower.\n"
    "  better,mixed: A texture gains up to {most_gain} times over plain loads.\n"
    "detail cost global margin 50%\n"
    "  costs: Plain loads fall from {b:value} G/s at {b:x} to {a:value} at {a:x}.\n"
    "advice duel texture global margin 5%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/bloom",
    .question =
        "Through which memory should a kernel query a Bloom filter that another has filled?",
    .advice = "Read a randomly accessed table through a texture.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "operations",
    .counters = "texture_sectors,atomic_sectors,shared_requests," BUSIEST_SLICE "," L2_CYCLES,
    .axes = MB_LIST(axes),
    .awkward_points = "bits=128,100096",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
