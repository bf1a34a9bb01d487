#include "kernels/shared/staging.h"

enum { TILE, SPAN };

static void set_up_point(MbCase *c) {
    Staging *staging = mb_state(c);
    staging->memory = mb_allocate_words(c, mb_axis(c, SPAN), mb_seed(c));
    staging->tile_bytes = (unsigned)mb_axis(c, TILE);
    staging->tile_count = (unsigned)(mb_axis(c, SPAN) / mb_axis(c, TILE));
    unsigned sm_count = mb_device(c)->sm_count;
    staging->blocks = sm_count < staging->tile_count ? sm_count : staging->tile_count;
}

static void set_up_case(MbCase *c) {
    mb_set_footprint(c, mb_axis(c, SPAN));
    mb_set_work(c, (double)mb_footprint(c));
    mb_allocate_checksum(c);
    size_t barrier_bytes = mb_variant(c) == STAGE_BY_BULK_COPY ? 128 : 0;
    mb_require_shared_bytes(c, 2 * mb_axis(c, TILE) + barrier_bytes);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_staging(*(const Staging *)mb_state(c), (StagingMethod)mb_variant(c), mb_output(c),
                          stream);
}

static void verify(MbCase *c) {
    size_t words = mb_footprint(c) / sizeof(uint32_t);
    mb_require_checksum(c, mb_sum_input_words(mb_seed(c), 0, words, 1));
}

static void expect(MbCase *c) {
    mb_explain_by(c, "instructions per KiB", mb_counter(c, "instructions") * MB_KIB / mb_work(c));
    mb_expect_near(c, "share copied by cp.async",
                   mb_counter(c, "async_copies") * MB_WARP_THREADS * 16 / mb_work(c),
                   mb_variant(c) == STAGE_BY_ASYNC_COPY, 0.01);
    mb_expect_near(c, "share copied in bulk",
                   mb_counter(c, "bulk_sectors") * MB_SECTOR_BYTES / mb_work(c),
                   mb_variant(c) == STAGE_BY_BULK_COPY, 0.01);
    mb_expect_dram_traffic(c, mb_footprint(c));
}

static const MbAxis axes[] = {
    [TILE] = {"tile", "4Ki,8Ki,16Ki,32Ki,64Ki", "tile size", MB_BYTES, .quick = "16Ki",
              .choices = "4Ki,8Ki,16Ki,32Ki,64Ki"},
    [SPAN] = {"span", "1Gi", "size of the array", MB_BYTES, .min = 64 * MB_KIB, .max = 64 * MB_GIB,
              .multiple_of = 64 * MB_KIB},
};

static const MbVariant variants[] = {
    [STAGE_BY_REGISTERS] = {"registers", "loads, then shared stores"},
    [STAGE_BY_ASYNC_COPY] = {"cp.async", "asynchronous 16-byte copies", .min_sm_version = 80},
    [STAGE_BY_BULK_COPY] = {"bulk", "one bulk copy (TMA) per tile", .min_sm_version = 90},
};

static const char analysis[] =
    "ranking margin 10%\n"
    "  tie: With one tile in flight, the ways are within 10% of each other.\n"
    "  baseline: With one tile in flight, nothing beats {a:name}.\n"
    "  winner: With one tile in flight, {a:name} is {ratio} times as fast as {b:name}.\n"
    "  varies: With one tile in flight, the best is {leaders}.\n"
    "and cost margin 10%\n"
    "  costs: The tile's size decides: {a:value} GB/s at {a:x}, and {b:value} at {b:x}.\n"
    "  flat: The tile's size does not matter.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/staging",
    .question = "What is the best way to bring tiles into shared memory, with one block per SM?",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .caches = MB_CACHES_COLD,
    .counters = "async_copies,bulk_sectors,instructions",
    .axes = MB_LIST(axes),
    .awkward_points = "tile=4Ki,64Ki span=64Ki,19264Ki",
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
