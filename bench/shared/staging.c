#include "kernels/shared/staging.h"
#include "bench/common/checks.h"

enum { TILE, SPAN };

static void set_up(Point *point) {
    Staging *staging = point->state;
    staging->memory = allocate_input(point, point->axis[SPAN], point->seed);
    staging->tile_bytes = (unsigned)point->axis[TILE];
    staging->tile_count = (unsigned)(point->axis[SPAN] / point->axis[TILE]);
    unsigned sm_count = point->device->sm_count;
    staging->blocks = sm_count < staging->tile_count ? sm_count : staging->tile_count;
}

static void describe(Case *trial) {
    trial->footprint_bytes = trial->point->axis[SPAN];
    trial->row->work = (double)trial->footprint_bytes;
    declare_checksum(trial);
    size_t barrier_bytes = trial->variant == STAGE_BY_BULK_COPY ? 128 : 0;
    require_shared_bytes(trial, 2 * trial->point->axis[TILE] + barrier_bytes);
}

static Kernel launch(Case *trial) {
    return launch_staging(*(const Staging *)trial->state, (StagingMethod)trial->variant,
                          trial->output);
}

static void verify(Case *trial) {
    size_t words = trial->footprint_bytes / sizeof(uint32_t);
    require_checksum(trial, sum_input_words(trial->point->seed, 0, words, 1));
}

static void expect(Case *trial, const Row *counted) {
    explain_by(trial, "instructions a KiB", counted->instructions * KIB / counted->work);
    expect_near(trial, "share copied by cp.async",
                counted->async_copies * WARP_THREADS * 16 / counted->work,
                trial->variant == STAGE_BY_ASYNC_COPY, 0.01);
    expect_near(trial, "share copied in bulk", counted->bulk_sectors * SECTOR_BYTES / counted->work,
                trial->variant == STAGE_BY_BULK_COPY, 0.01);
    expect_dram_traffic(trial, counted, trial->footprint_bytes);
}

const Experiment shared_staging = {
    .name = "shared/staging",
    .question = "What is the best way for one block an SM to bring tiles into shared memory?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .caches = CACHES_COLD,
    .counters = "async_copies,bulk_sectors,instructions",
    .axes =
        {
            [TILE] = {"tile", "4Ki,8Ki,16Ki,32Ki,64Ki", .quick = "16Ki",
                      .choices = "4Ki,8Ki,16Ki,32Ki,64Ki"},
            [SPAN] = {"span", "1Gi", .min = 64 * KIB, .max = 64 * GIB, .multiple_of = 64 * KIB},
        },
    .awkward_points = "tile=4Ki,64Ki span=64Ki,19264Ki",
    .variants =
        {
            [STAGE_BY_REGISTERS] = {"registers", "loads, then shared stores"},
            [STAGE_BY_ASYNC_COPY] = {"cp.async", "asynchronous 16-byte copies",
                                     .min_sm_version = 80},
            [STAGE_BY_BULK_COPY] = {"bulk", "one bulk copy (TMA) a tile", .min_sm_version = 90},
        },
    .state_bytes = sizeof(Staging),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
