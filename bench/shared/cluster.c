#include "kernels/shared/cluster.h"
#include "bench/common/checks.h"

// A variant's number is also how many blocks away it reads.
enum { OWN_BLOCK, OTHER_BLOCK };
enum { BLOCKS, ROUNDS };

static ClusterReads reads_of(const Case *trial) {
    unsigned cluster_blocks = (unsigned)trial->point->axis[BLOCKS];
    return (ClusterReads){
        .cluster_blocks = cluster_blocks,
        .blocks = 32 * trial->point->device->sm_count / cluster_blocks * cluster_blocks,
        .distance = (unsigned)trial->variant,
        // Fewer where each takes longer. Odd, so that the checksum loses no bits.
        .rounds = (unsigned)trial->point->axis[ROUNDS] / (trial->variant == OWN_BLOCK ? 1 : 4) | 1,
        .seed = trial->point->seed,
    };
}

static void describe(Case *trial) {
    ClusterReads reads = reads_of(trial);
    trial->row->work = (double)reads.blocks * reads.rounds * CLUSTER_TILE_BYTES;
    trial->row->level = trial->variant == OWN_BLOCK ? "shared" : "cluster";
    declare_checksum(trial);
}

static Kernel launch(Case *trial) {
    return launch_cluster_reads(reads_of(trial), trial->output);
}

static void verify(Case *trial) {
    require_checksum(trial, expected_cluster_checksum(reads_of(trial)));
}

static void expect(Case *trial, const Row *counted) {
    expect_near(trial, "share of the bytes from other blocks",
                counted->cluster_sectors * SECTOR_BYTES / counted->work, trial->variant, 0.01);
}

const Experiment shared_cluster = {
    .name = "shared/cluster",
    .question = "How fast can a block read the shared memory of another in its cluster?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "cluster_sectors",
    .axes = {{"blocks", "2,4,8", .min = 2, .max = 8},
             {"rounds", "512", .min = 1, .max = 16 * KIB, .omit_default = true}},
    .awkward_points = "blocks=3",
    .variants =
        {
            [OWN_BLOCK] = {"own-block", "the block's own shared memory", .min_sm_version = 90},
            [OTHER_BLOCK] = {"other-block", "the next block's shared memory", .space = "shared",
                             .min_sm_version = 90},
        },
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
