#include "kernels/shared/transpose.h"
#include "kernels/common/copy.h"

enum { COPY = TRANSPOSE_GATHERING + 1 };

// The yardstick is the best copy there is, which moves 16 bytes at a time.
static void set_up_point(MbCase *c) {
    size_t bytes = mb_axis(c, 0) * mb_axis(c, 0) * sizeof(uint32_t),
           padded_bytes = (bytes + 15) / 16 * 16;
    *(void **)mb_state(c) = mb_allocate_words(c, padded_bytes, mb_seed(c));
    mb_allocate_output(c, padded_bytes);
    mb_set_footprint(c, 2 * bytes);
    mb_set_work(c, 2 * (double)bytes);
}

static void set_up_case(MbCase *c) {
    if (mb_variant(c) != COPY) {
        mb_set_shapes(c, "rows=8,4,16");
    }
    if (mb_variant(c) == TRANSPOSE_IN_REGISTERS && mb_axis(c, 0) % 4) {
        mb_skip(c, "needs a width that is a multiple of 4");
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const void *in = *(void **)mb_state(c);
    return mb_variant(c) == COPY
               ? launch_copy(mb_output(c), in, mb_output_bytes(c), stream_shape(c), stream)
               : launch_transpose((TransposeMethod)mb_variant(c), mb_output(c), in,
                                  (unsigned)mb_axis(c, 0), mb_shape(c, "rows"), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(
        c, mb_variant(c) == COPY
               ? mb_compare_words(mb_output(c), *(void **)mb_state(c),
                                  mb_output_bytes(c) / sizeof(uint32_t))
               : check_transpose(mb_output(c), (unsigned)mb_axis(c, 0), mb_seed(c)));
}

// The wavefront counter also sees loads that had to wait for global data on its way into the same
// array, so a conflict-free tile shows a little over 1.
static void expect(MbCase *c) {
    double wavefronts = mb_counter(c, "shared_wavefronts") / mb_counter(c, "shared_requests");
    bool has_edge = mb_axis(c, 0) % 64;
    // Before Hopper, loads beyond the edge are predicated off: requests with no wavefront.
    double fewest = has_edge && mb_device(c)->sm_version < 90 ? 0 : 0.99;
    if (mb_variant(c) == TRANSPOSE_TILE) {
        mb_expect_between(c, "wavefronts per shared load", wavefronts, has_edge ? fewest : 31, 34);
    } else if (mb_variant(c) == TRANSPOSE_PADDED || mb_variant(c) == TRANSPOSE_SWIZZLED) {
        mb_expect_between(c, "wavefronts per shared load", wavefronts, fewest, 1.5);
    }
    if (mb_axis(c, 0) % MB_WARP_THREADS == 0) {
        double sectors = mb_variant(c) == TRANSPOSE_NAIVE                                   ? 32
                         : mb_variant(c) == TRANSPOSE_IN_REGISTERS || mb_variant(c) == COPY ? 16
                                                                                            : 4;
        mb_expect_near(c, "sectors per store",
                       mb_counter(c, "store_sectors") / mb_counter(c, "store_requests"), sectors,
                       0.01);
    } else { // rows start inside sectors
        mb_expect_at_least(c, "sector bytes stored per byte",
                           mb_counter(c, "store_sectors") * MB_SECTOR_BYTES / (mb_work(c) / 2), 1);
    }
}

static const MbAxis axes[] = {
    {"width", "1Ki,2Ki,4Ki,8Ki,16Ki", .quick = "8Ki", .min = 1, .max = 256 * MB_KIB},
};

static const MbVariant variants[] = {
    [TRANSPOSE_NAIVE] = {"naive", "scattered writes, with no tile"},
    [TRANSPOSE_TILE] = {"tile", "a tile in shared memory"},
    [TRANSPOSE_PADDED] = {"padded", "a tile with one word of padding per row", .versus = "tile"},
    [TRANSPOSE_SWIZZLED] = {"swizzled", "a tile with XOR-swizzled columns"},
    [TRANSPOSE_IN_REGISTERS] = {"naive-vector",
                                "4 by 4 words turned in registers, with no shared memory"},
    [TRANSPOSE_GATHERING] = {"naive-reads", "scattered reads, with no tile"},
    [COPY] = {"copy", "a plain copy", STREAM_SHAPES, .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel padded copy margin 10% where width=4Ki..\n"
    "  tie,better,mixed: A padded tile keeps up with a copy: {a:value} against "
    "{b:value} GB/s on a large array.\n"
    "  worse: A padded tile falls behind a copy: {a:value} against {b:value} GB/s on a large "
    "array.\n"
    "else duel padded copy\n"
    "  better,mixed,tie,worse: A padded tile reaches {share} of a copy's speed.\n"
    "and duel naive-vector padded margin 5% where width=4Ki..\n"
    "  better,mixed,tie: Vectors that are transposed in registers do as well, with no shared "
    "memory.\n"
    "  worse: Vectors that are transposed in registers are up to {most_loss} times slower.\n"
    "detail duel padded naive margin 5% where width=4Ki..\n"
    "  better,mixed: Scattered writes are up to {most_gain} times slower.\n"
    "  tie,worse: Scattered writes are no slower.\n"
    "advice duel padded naive-vector margin 5%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/transpose",
    .question = "Can a transpose through shared memory be as fast as a copy?",
    .advice = "A transpose needs a padded tile in shared memory.",
    .revision = 3,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written",
    .is_timed_as_graph = true,
    .counters = "store_requests,store_sectors,shared_requests,shared_wavefronts,shared_conflicts",
    .axes = MB_LIST(axes),
    .awkward_points = "width=1,65,1001,1004",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(void *),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
