#include "kernels/shared/tensor-copy.h"

enum { ASYNC, TENSOR, MULTICAST, ASYNC_UNSWIZZLED, TENSOR_UNSWIZZLED, PACED };
enum { READERS, SPAN, ROW, READ };

typedef struct {
    TileCopies copies;
    uint32_t checksum;
} State;

static TileCopyMethod method_of(const MbCase *c) {
    switch (mb_variant(c)) {
    case ASYNC:
    case ASYNC_UNSWIZZLED:
        return TILES_BY_ASYNC_COPY;
    case MULTICAST:
        return TILES_BY_MULTICAST;
    case PACED:
        return TILES_BY_PACED_COPY;
    default:
        return TILES_BY_TENSOR_COPY;
    }
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    size_t span = mb_axis(c, SPAN), readers = mb_axis(c, READERS);
    state->copies = (TileCopies){
        .matrix = mb_allocate_words(c, span, mb_seed(c)),
        .matrix_rows = (unsigned)(span / COPIED_MATRIX_ROW_BYTES),
        .tile_row_bytes = (unsigned)mb_axis(c, ROW),
        .readers = (unsigned)readers,
        .laps = (unsigned)(mb_axis(c, READ) / span) | 1,
    };
    state->checksum = expected_tile_checksum(state->copies, mb_seed(c));
    mb_set_work(c, (double)(span * readers * state->copies.laps));
}

static void set_up_case(MbCase *c) {
    if (mb_variant(c) == MULTICAST && mb_device(c)->sm_version / 10 == 12) {
        mb_skip(c, "needs a multicast instruction, which compute capability 12 lacks");
    } else if (mb_variant(c) == PACED && mb_axis(c, READERS) == 1) {
        mb_omit(c, "needs several readers");
    }
    if (mb_device(c)->sm_version < 90 || mb_device(c)->code_version < 90) {
        mb_set_shapes(c, "stages=4,3,2 clustered=0 tiles=0");
    } else if (mb_axis(c, READERS) >= 4 && mb_variant(c) != MULTICAST && mb_variant(c) != PACED) {
        // Blocks that stay to the end drift apart, sooner in one launch than in the next.
        mb_set_shapes(c, "stages=4 clustered=1 tiles=64,48");
    }
    // With several readers, more is delivered than any one level of memory serves.
    if (mb_axis(c, READERS) == 1) {
        mb_set_footprint(c, mb_axis(c, SPAN));
    }
    mb_allocate_checksum(c);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    TileCopies copies = ((const State *)mb_state(c))->copies;
    copies.is_swizzled = mb_variant(c) != ASYNC_UNSWIZZLED && mb_variant(c) != TENSOR_UNSWIZZLED;
    copies.stages = mb_shape(c, "stages");
    copies.is_clustered = mb_shape(c, "clustered");
    copies.tiles = mb_shape(c, "tiles");
    MbKernel kernel = launch_tile_copies(copies, method_of(c), mb_output(c), stream);
    if (!kernel) {
        mb_fail(c, "the driver refused the tensor map");
    }
    return kernel;
}

static void verify(MbCase *c) {
    mb_require_checksum(c, ((const State *)mb_state(c))->checksum);
}

static void expect(MbCase *c) {
    const TileCopies *copies = &((const State *)mb_state(c))->copies;
    TileCopyMethod method = method_of(c);
    size_t span = mb_axis(c, SPAN);
    double sectors = mb_work(c) / MB_SECTOR_BYTES;
    // Hopper's multicast moves at least 64 bytes of each row.
    double excess = method == TILES_BY_MULTICAST && copies->tile_row_bytes == 32 ? 2 : 1;
    // Tensor copies also fetch the zeros beyond the matrix's last row.
    unsigned rows_beyond = (0 - copies->matrix_rows) % COPIED_TILE_ROWS;
    double slack = 1.01 + 2.0 * rows_beyond / copies->matrix_rows;
    // Reads that happen to meet are merged before L2, and in a small matrix those of two laps do.
    double fewest = span < 16 * MB_MIB ? 0 : 0.85 / copies->readers;
    double most = method == TILES_BY_MULTICAST ? excess / copies->readers : 1;
    mb_expect_between(c, "L2 sectors per sector delivered", mb_counter(c, "l2_sectors") / sectors,
                      fewest, slack * most);
    double in_bulk = method != TILES_BY_ASYNC_COPY;
    mb_expect_between(c, "share copied in bulk", mb_counter(c, "bulk_sectors") / sectors,
                      0.99 * in_bulk, slack * excess * in_bulk);
    mb_expect_near(c, "share loaded by threads", mb_counter(c, "load_sectors") / sectors,
                   1 - in_bulk, 0.01);
    if (mb_is_far_beyond_l2(mb_device(c), span)) {
        double kept = 0.03 + (double)mb_device(c)->l2_bytes / (double)span;
        double bytes = (double)span * copies->laps;
        mb_expect_between(c, "DRAM reads per lap, divided by the matrix's size",
                          mb_counter(c, "dram_read_bytes") / bytes, 1 - kept,
                          mb_most_dram_bytes(c, (excess + kept) * bytes, MB_SCATTERED) / bytes);
    }
}

static const MbAxis axes[] = {
    [READERS] = {"readers", "1,2,4", "blocks that need each tile", "readers", .quick = "2",
                 .choices = "1,2,4,8"},
    [SPAN] = {"span", "16Mi", "size of the matrix", MB_BYTES, .min = MB_MIB, .max = 16 * MB_GIB,
              .multiple_of = COPIED_MATRIX_ROW_BYTES},
    [ROW] = {"row", "128", "size of a tile's row", MB_BYTES, .choices = "32,64,128"},
    [READ] = {"read", "512Mi", "bytes to read, in laps over the matrix", MB_BYTES, .min = 1,
              .max = 16 * MB_GIB, .omit_default = true},
};

// The fewer stages a block has, the more blocks an SM holds.
#define SHAPES "stages=4,3,2 clustered=0 tiles=0; stages=4 clustered=1 tiles=0"
#define CLUSTER_SHAPES "stages=4,3,2 clustered=1 tiles=0"

static const MbVariant variants[] = {
    [ASYNC] = {"cp.async", "16-byte copies by all threads, into a swizzled tile", SHAPES,
               .min_sm_version = 80},
    [TENSOR] = {"tensor", "one tensor copy (TMA) per swizzled tile", SHAPES, .min_sm_version = 90},
    [MULTICAST] = {"tensor-multicast", "tensor copies that deliver to all blocks of a cluster",
                   CLUSTER_SHAPES, "tensor", .min_sm_version = 90},
    [ASYNC_UNSWIZZLED] = {"cp.async-unswizzled", "cp.async into a plain tile", SHAPES,
                          .min_sm_version = 80},
    [TENSOR_UNSWIZZLED] = {"tensor-unswizzled", "a tensor copy into a plain tile", SHAPES, "tensor",
                           .min_sm_version = 90},
    [PACED] = {"tensor-paced",
               "separate tensor copies, by blocks that wait for each other as in a multicast",
               CLUSTER_SHAPES, "tensor", .min_sm_version = 90},
};

static const char analysis[] =
    "duel tensor cp.async margin 5% where readers=..2 row=128\n"
    "  tie: With one or two readers, cp.async and tensor copies tie.\n"
    "  mixed: With one or two readers, tensor copies are faster {ahead}.\n"
    "  better: With one or two readers, use tensor copies, which gain up to {most_gain} times.\n"
    "  worse: With one or two readers, use cp.async, which gains up to {most_loss} times.\n"
    "else duel tensor cp.async margin 5%\n"
    "else values cp.async where row=128\n"
    "  measured: With {a:at}, cp.async gives {a:value} GB/s. Tensor copies, which need compute "
    "capability 9.0, were not run.\n"
    "  missing: Not answered: it takes cp.async, and compute capability 8.0.\n"
    "and duel tensor-multicast tensor margin 5% where readers=4 row=128\n"
    "  better,mixed: With four, use multicast: {a:value} GB/s, against {b:value} by separate "
    "tensor copies[ and {cp.async:value} by cp.async].\n"
    "  tie,worse: With four, tensor copies in short-lived clusters give {b:value} GB/s[ and "
    "cp.async {cp.async:value}]; multicast adds little or nothing.\n"
    "else duel tensor-multicast tensor margin 5% where readers=2.. row=128\n"
    "  better,mixed,tie,worse: With {a:x}, multicast gives {a:value} GB/s, and separate tensor "
    "copies {b:value}.\n"
    "else duel tensor cp.async margin 5% where readers=4.. row=128\n"
    "  better,mixed,tie,worse: Multicast was not run. With {a:x}, tensor copies give {a:value} "
    "GB/s, and cp.async {b:value}.\n"
    "detail values tensor tensor-paced tensor-multicast where readers=4 span=..16Mi row=128\n"
    "  measured: With {a:x}, L2 serves {tensor:why} sectors per sector delivered by "
    "short-lived clusters, {tensor-paced:why} by paced ones, and {tensor-multicast:why} by "
    "multicast.\n"
    "advice duel tensor-multicast cp.async margin 5% where readers=2.. row=128\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/tensor-copy",
    .question = "Should 2D tiles come by cp.async or by tensor copies, and does multicast pay?",
    .advice = "Use TMA, and multicast the tiles that blocks share.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes delivered to shared memory",
    .counters = "bulk_sectors",
    .axes = MB_LIST(axes),
    // From DRAM, 4 readers can take the GPU to its power limit.
    .extra_points = "readers=1 span=16Mi,512Mi row=32,128",
    .awkward_points = "readers=1,8 span=19272Ki row=32,64",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars cp.async tensor tensor-paced tensor-multicast where span=16Mi row=128",
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
