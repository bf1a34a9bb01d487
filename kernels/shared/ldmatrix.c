#include "kernels/shared/ldmatrix.h"

#define LDMATRIX_INSTRUCTIONS "smsp__inst_executed_op_ldsm.sum"
// Turing counts ldmatrix only here, and not among the wavefronts of loads.
#define ALL_WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"

enum { ROW, FORM, WAVEFRONTS };
enum { NORMAL, TRANSPOSED };
enum { MATRICES = 4, WARPS_PER_BLOCK = FRAGMENT_THREADS / MB_WARP_THREADS };

// In a plain tile, as many of a matrix's 8 rows meet in a bank as a row's chunks and 8 have in
// common.
static unsigned wavefronts_per_load(const MbCase *c) {
    unsigned ways = 1;
    while (mb_variant(c) == TILE_PLAIN && ways < 8 &&
           mb_axis(c, ROW) / FRAGMENT_CHUNK_BYTES % (2 * ways) == 0) {
        ways *= 2;
    }
    return MATRICES * ways;
}

static unsigned loads_per_round(const MbCase *c) {
    return FRAGMENT_TILE_ROWS * (unsigned)mb_axis(c, ROW) / FRAGMENT_BYTES;
}

static FragmentLoads loads_of(const MbCase *c) {
    unsigned wavefronts_per_round = loads_per_round(c) * wavefronts_per_load(c);
    return (FragmentLoads){
        .layout = (TileLayout)mb_variant(c),
        .row_bytes = (unsigned)mb_axis(c, ROW),
        .is_transposed = mb_axis(c, FORM) == TRANSPOSED,
        // Fewer where each takes longer. Odd, so that the sum of the hashes loses no bits.
        .rounds = (unsigned)mb_axis(c, WAVEFRONTS) / wavefronts_per_round | 1,
        .blocks = mb_device(c)->sm_count,
        .seed = mb_seed(c),
    };
}

static void set_up_case(MbCase *c) {
    FragmentLoads loads = loads_of(c);
    mb_set_work(c, (double)loads.blocks * WARPS_PER_BLOCK * loads.rounds * loads_per_round(c) *
                       FRAGMENT_BYTES);
    mb_set_level(c, "shared");
    mb_set_figure(c, "tile_bytes", fragment_tile_bytes(loads));
    mb_allocate_output(c, loads.blocks * FRAGMENT_THREADS * sizeof(uint32_t));
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_fragment_loads(loads_of(c), mb_output(c), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_fragment_loads(loads_of(c), mb_output(c)));
}

static void expect(MbCase *c) {
    double loads = mb_counter(c, LDMATRIX_INSTRUCTIONS);
    double expected = wavefronts_per_load(c);
    const double most_for_fill = 32; // per warp, for its part of the tile and the barrier
    double fill = most_for_fill / (loads_of(c).rounds * loads_per_round(c));
    mb_expect_between(c, "wavefronts per ldmatrix", mb_counter(c, ALL_WAVEFRONTS) / loads,
                      0.98 * expected, 1.02 * expected + fill);
    mb_expect_near(c, "bytes per ldmatrix", mb_work(c) / loads, FRAGMENT_BYTES, 0.01);
}

static const MbAxis axes[] = {
    [ROW] = {"row", "32,64,128,160,192,256", "size of a row", MB_BYTES, .quick = "128", .min = 32,
             .max = 512, .multiple_of = 32},
    [FORM] = {"form", "normal", .categories = "normal,transposed"},
    [WAVEFRONTS] = {"wavefronts", "32Ki", "wavefronts per warp", .min = 1, .max = MB_MIB,
                    .omit_default = true},
};

static const MbVariant variants[] = {
    [TILE_PLAIN] = {"plain", "one row after another"},
    [TILE_PADDED] = {"padded", "16 more bytes per row"},
    [TILE_SWIZZLED] = {"swizzled", "a row's 16-byte chunks exchanged by XOR with the row's number"},
};

static const char analysis[] =
    "duel swizzled padded margin 3%\n"
    "  tie: Pad or swizzle: both give about {a:value} GB/s.\n"
    "  better: Swizzle: that is up to {most_gain} times as fast as padding.\n"
    "  mixed: Swizzling beats padding {ahead}[, and loses {behind}].\n"
    "  worse: Pad: that is up to {most_loss} times as fast as swizzling.\n"
    "and duel swizzled plain margin 3%\n"
    "  better,mixed: A plain tile is up to {most_gain} times slower, with rows of {a:x}.\n"
    "  tie,worse: A plain tile is no slower.\n"
    "else values\n"
    "detail values padded swizzled where row=64\n"
    "  measured: With rows of {a:x}, a padded tile takes {padded:tile_bytes}, and a swizzled one "
    "{swizzled:tile_bytes}.\n"
    "advice duel swizzled plain margin 3% where row=64,128,256\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/ldmatrix",
    .question = "Which tile layout feeds ldmatrix without conflicts: plain, padded or swizzled?",
    .advice = "Swizzle the tiles of a tensor-core kernel.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .figures = "tile_bytes",
    .counters = "shared_wavefronts," ALL_WAVEFRONTS "," LDMATRIX_INSTRUCTIONS,
    .axes = MB_LIST(axes),
    .extra_points = "row=128 form=transposed",
    .awkward_points = "row=64,96,512 form=normal,transposed",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars where form=normal",
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
