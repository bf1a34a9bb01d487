#include "kernels/global/reach.h"

enum { DIRECT, WINDOWED };

// Each pass through a window begins by filling the TLB, so a larger table needs more reads for that
// to be negligible. Direct reads find the TLB as the last launch left it.
static const size_t BYTES_PER_SHARE = 32 * MB_GIB;
enum { MOST_READS_PER_SM = 8 << 20 };

static void set_up_point(MbCase *c) {
    size_t bytes = mb_axis(c, 0);
    *(RandomReads *)mb_state(c) = (RandomReads){.table = mb_allocate_words(c, bytes, mb_seed(c)),
                                                .words = bytes / sizeof(uint32_t),
                                                .seed = mb_seed(c)};
    mb_set_footprint(c, bytes);
    mb_allocate_checksum(c);
}

static RandomReads reads_of(const MbCase *c) {
    size_t shares = mb_variant(c) == WINDOWED ? (mb_axis(c, 0) - 1) / BYTES_PER_SHARE + 1 : 1;
    size_t per_sm = mb_axis(c, 1) * shares;
    per_sm = per_sm < MOST_READS_PER_SM ? per_sm : MOST_READS_PER_SM;
    RandomReads reads = *(const RandomReads *)mb_state(c);
    reads.reads = mb_device(c)->sm_count * (uint32_t)per_sm;
    return reads;
}

static void set_up_case(MbCase *c) {
    mb_set_work(c, reads_of(c).reads);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_random_reads(reads_of(c), mb_variant(c) == WINDOWED ? mb_shape(c, "windows") : 1,
                               mb_output(c), stream);
}

static void verify(MbCase *c) {
    mb_require_checksum(c, expected_random_sum(reads_of(c)));
}

// Both forms move as much per read, so any difference between them lies in the addresses' order.
static void expect(MbCase *c) {
    if (mb_footprint(c) >= 64 * mb_device(c)->l2_bytes) {
        mb_expect_between(c, "DRAM bytes per read", mb_counter(c, "dram_read_bytes") / mb_work(c),
                          30, mb_most_dram_bytes(c, 72 * mb_work(c), MB_SCATTERED) / mb_work(c));
    }
    mb_expect_near(c, "sectors per read", mb_counter(c, "load_sectors") / mb_work(c), 1, 0.01);
}

// A little under the memory of common cards, and both sides of 64 GiB.
static const MbAxis axes[] = {
    {"bytes", "4Gi,10Gi,20Gi,36Gi,64Gi,76Gi,128Gi,172Gi", "size of the table", MB_BYTES,
     .min = MB_MIB, .max = 1024 * MB_GIB, .multiple_of = 4},
    {"reads", "256Ki", "reads per SM, and with windows for each 32 GiB", .min = MB_KIB,
     .max = MOST_READS_PER_SM, .multiple_of = MB_KIB, .omit_default = true},
};

static const MbVariant variants[] = {
    [DIRECT] = {"direct", "random 4-byte reads of the whole table"},
    [WINDOWED] = {"windowed", "such reads in passes, each through one part of the table",
                  "windows=2,3,4"},
};

static const char analysis[] = "drop direct margin 15% where bytes=2Gi..\n"
                               "  found: Keep tables within {b:x}: beyond that, random reads fall "
                               "from {b:value} to {a:value} G/s.\n"
                               "  flat: Not up to {a:x}, where they run at {a:value} G/s.\n"
                               "else values\n"
                               "detail duel windowed direct margin 15%\n"
                               "  better,mixed: Passes through one window at a time are up to "
                               "{most_gain} times as fast: {figures}.\n"
                               "advice drop direct margin 15% where bytes=2Gi..\n"
                               "  found: depends\n"
                               "  flat: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/reach",
    .question = "Do random reads slow down when a table fills the GPU's memory?",
    .advice = "Once a table is too large for the caches, its size does not matter.",
    .revision = 3,
    .quantity = MB_RATE,
    .work_name = "reads",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=1048580",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(RandomReads),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
