#include "kernels/shared/staging.h"

enum { TILE, SPAN, STAGES };

static void set_up_point(MbCase *c) {
    Staging *staging = mb_state(c);
    if (mb_axis(c, TILE) * mb_axis(c, STAGES) > MOST_STAGED_BYTES) {
        mb_skip(c, "the stages would hold more than 128 KiB");
        return;
    }
    staging->stages = (unsigned)mb_axis(c, STAGES);
    staging->memory = mb_allocate_words(c, mb_axis(c, SPAN), mb_seed(c));
    staging->tile_bytes = (unsigned)mb_axis(c, TILE);
    staging->tile_count = (unsigned)(mb_axis(c, SPAN) / mb_axis(c, TILE));
    unsigned sm_count = mb_device(c)->sm_count;
    staging->blocks = sm_count < staging->tile_count ? sm_count : staging->tile_count;
}

static bool copies_in_bulk(const MbCase *c) {
    return mb_variant(c) >= STAGE_BY_BULK_COPY;
}

static void set_up_case(MbCase *c) {
    mb_set_shapes(c, "threads=256,%d%s", mb_axis(c, TILE) > 4 * MB_KIB ? 512 : 128,
                  mb_variant(c) == STAGE_BY_BULK_COPY ? " producers=1,2" : "");
    mb_set_footprint(c, mb_axis(c, SPAN));
    mb_set_work(c, (double)mb_footprint(c));
    mb_allocate_checksum(c);
    size_t barrier_bytes = copies_in_bulk(c) ? 256 : 0;
    size_t buffers = mb_variant(c) == STAGE_BY_REGISTERS ? 2 : mb_axis(c, STAGES);
    mb_require_shared_bytes(c, buffers * mb_axis(c, TILE) + barrier_bytes);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Staging staging = *(const Staging *)mb_state(c);
    staging.producers =
        mb_variant(c) == STAGE_BY_BULK_COPY ? mb_shape(c, "producers") : copies_in_bulk(c);
    return launch_staging(staging, (StagingMethod)mb_variant(c), mb_output(c),
                          mb_shape(c, "threads"), stream);
}

static void verify(MbCase *c) {
    size_t words = mb_footprint(c) / sizeof(uint32_t);
    mb_require_checksum(c, mb_sum_input_words(mb_seed(c), 0, words, 1));
}

static void expect(MbCase *c) {
    // Copies past the last tile are predicated off, but still count as instructions.
    const Staging *staging = mb_state(c);
    double share = mb_variant(c) == STAGE_BY_ASYNC_COPY;
    double tail = (double)staging->blocks * staging->stages / staging->tile_count;
    mb_expect_between(c, "share copied by cp.async",
                      mb_counter(c, "async_copies") * MB_WARP_THREADS * 16 / mb_work(c),
                      0.99 * share, (1.01 + tail) * share);
    mb_expect_near(c, "share copied in bulk",
                   mb_counter(c, "bulk_sectors") * MB_SECTOR_BYTES / mb_work(c), copies_in_bulk(c),
                   0.01);
    mb_expect_dram_traffic(c, mb_footprint(c));
}

static const MbAxis axes[] = {
    [TILE] = {"tile", "4Ki,8Ki,32Ki", "tile size", MB_BYTES, .quick = "4Ki",
              .choices = "4Ki,8Ki,16Ki,32Ki,64Ki"},
    [SPAN] = {"span", "1Gi", "size of the array", MB_BYTES, .min = 64 * MB_KIB, .max = 64 * MB_GIB,
              .multiple_of = 64 * MB_KIB},
    [STAGES] = {"stages", "2,4,8,16", "tiles in flight per block", .quick = "2,8",
                .choices = "2,4,8,16", .omit_default = true},
};

static const MbVariant variants[] = {
    [STAGE_BY_REGISTERS] = {"registers", "loads, then shared stores"},
    [STAGE_BY_ASYNC_COPY] = {"cp.async", "asynchronous 16-byte copies", .min_sm_version = 80},
    [STAGE_BY_BULK_COPY] = {"bulk", "one bulk copy (TMA) per tile, with full and empty barriers",
                            .min_sm_version = 90},
    [STAGE_BY_SYNCED_BULK_COPY] = {"bulk-synced", "the same with a __syncthreads per tile",
                                   .versus = "bulk", .min_sm_version = 90},
};

static const char analysis[] =
    "duel cp.async registers margin 5% where tile=4Ki stages=8\n"
    "  better: With eight small tiles in flight, use cp.async: it is {gain} times as fast as "
    "loads.\n"
    "  tie,worse: Even with eight small tiles in flight, cp.async does not beat loads.\n"
    "else values registers where tile=4Ki stages=8\n"
    "  measured: With 8 tiles of {a:x} in flight, loads give {a:value} GB/s.\n"
    "else ranking margin 5%\n"
    "and ranking registers cp.async bulk margin 5% where tile=32Ki.. stages=2\n"
    "  tie: With two large tiles, any method gives {a:value} GB/s.\n"
    "  baseline: With two large tiles, nothing beats loads: {a:value} GB/s.\n"
    "  winner,varies: With two large tiles, use {a:name}: {a:value} GB/s.\n"
    "detail duel bulk cp.async margin 3% where tile=4Ki stages=8..\n"
    "  tie: Bulk copies tie with cp.async: {a:value} against {b:value} GB/s[, or "
    "{bulk-synced:value} with a __syncthreads per tile].\n"
    "  better,mixed,worse: Bulk copies give {a:value} GB/s and cp.async {b:value}[; with a "
    "__syncthreads per tile, bulk copies give {bulk-synced:value}].\n"
    "advice duel cp.async registers margin 5%\n"
    "  better: no-longer\n"
    "  mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/staging",
    .question = "What is the best way to bring tiles into shared memory, with one block per SM?",
    .advice = "Bring tiles into shared memory with plain loads.",
    .revision = 3,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .caches = MB_CACHES_COLD,
    .counters = "async_copies,bulk_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "tile=4Ki,64Ki span=64Ki,19264Ki stages=2,16; tile=16Ki span=19264Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Staging),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
