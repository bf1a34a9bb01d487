#include "kernels/shared/cluster.h"

// A variant's number is also how many blocks away it reads.
enum { OWN_BLOCK, OTHER_BLOCK };
enum { BLOCKS, ROUNDS };

static ClusterReads reads_of(MbCase *c) {
    unsigned cluster_blocks = (unsigned)mb_axis(c, BLOCKS);
    return (ClusterReads){
        .cluster_blocks = cluster_blocks,
        .blocks = 32 * mb_device(c)->sm_count / cluster_blocks * cluster_blocks,
        .threads = mb_shape(c, "threads"),
        .distance = (unsigned)mb_variant(c),
        // Fewer where each takes longer. Odd, so that the checksum loses no bits.
        .rounds = (unsigned)mb_axis(c, ROUNDS) / (mb_variant(c) == OWN_BLOCK ? 1 : 4) | 1,
        .seed = mb_seed(c),
    };
}

static void set_up_case(MbCase *c) {
    ClusterReads reads = reads_of(c);
    mb_set_work(c, (double)reads.blocks * reads.rounds * CLUSTER_TILE_BYTES);
    mb_set_level(c, mb_variant(c) == OWN_BLOCK ? "shared" : "cluster");
    mb_allocate_checksum(c);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_cluster_reads(reads_of(c), mb_output(c), stream);
}

static void verify(MbCase *c) {
    mb_require_checksum(c, expected_cluster_checksum(reads_of(c)));
}

static void expect(MbCase *c) {
    mb_expect_near(c, "share of the bytes from other blocks",
                   mb_counter(c, "cluster_sectors") * MB_SECTOR_BYTES / mb_work(c), mb_variant(c),
                   0.01);
}

static const MbAxis axes[] = {
    [BLOCKS] = {"blocks", "2,4,8", "blocks per cluster", "blocks", .min = 2, .max = 8},
    [ROUNDS] = {"rounds", "512", .min = 1, .max = 16 * MB_KIB, .omit_default = true},
};

#define SHAPES "threads=256,512,1024"

static const MbVariant variants[] = {
    [OWN_BLOCK] = {"own-block", "the block's own shared memory", SHAPES, .min_sm_version = 90},
    [OTHER_BLOCK] = {"other-block", "the next block's shared memory", SHAPES, .space = "shared",
                     .min_sm_version = 90},
};

static const char analysis[] =
    "duel other-block own-block where blocks=2\n"
    "  worse: Keep what you read often in your own block. Within a pair, the other block's memory "
    "gives {a:value} GB/s, and your own {b:value}.\n"
    "  tie,better: As fast as its own: {a:value} against {b:value} GB/s.\n"
    "else duel other-block own-block\n"
    "  worse,mixed: In clusters of {a:number}, it gives {a:value} GB/s, against {b:value} from its "
    "own.\n"
    "  tie,better: As fast as its own: {a:value} against {b:value} GB/s.\n"
    "  missing: Not answered: it takes both variants, and compute capability 9.0.\n"
    "detail cost other-block margin 10%\n"
    "  costs: Clusters of {a:number} are {ratio} times slower than clusters of {b:number}.\n"
    "advice values other-block\n"
    "  measured: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/cluster",
    .question = "How fast can a block read the shared memory of another in its cluster?",
    .advice = "Blocks can share data only through global memory.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .counters = "cluster_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "blocks=3",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
