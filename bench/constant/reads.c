// constant/broadcast and constant/bandwidth.
#include "kernels/constant/reads.h"
#include "bench/common/checks.h"
#include "bench/common/constant_level.h"

enum { GLOBAL, CONSTANT };
enum { BROADCAST_TABLE_BYTES = 1024, LINE_BYTES = 64, ROUNDS = 4096 };

static TableReads *reads_of(const Case *trial) {
    return (TableReads *)trial->state + trial->variant;
}

// Returns how many words the threads read in all.
static double describe_reads(Case *trial, TableReads reads, size_t table_bytes) {
    reads.table = allocate_input(trial->point, table_bytes, trial->point->seed);
    reads.table_words = (unsigned)(table_bytes / sizeof(uint32_t));
    reads.rounds = ROUNDS / (reads.from_constant ? reads.addresses : 1) | 1;
    reads.blocks = trial->point->device->sm_count;
    *reads_of(trial) = reads;
    declare_checksum(trial);
    return (double)reads.blocks * CONSTANT_THREADS * reads.rounds * CONSTANT_READS_A_ROUND;
}

static void describe_broadcast(Case *trial) {
    TableReads reads = {.row_words = WARP_THREADS,
                        .addresses = (unsigned)trial->point->axis[0],
                        .from_constant = trial->variant == CONSTANT};
    trial->row->work = describe_reads(trial, reads, BROADCAST_TABLE_BYTES);
}

static void describe_bandwidth(Case *trial) {
    TableReads reads = {.row_words = 1, .addresses = 1, .from_constant = true};
    trial->row->work = describe_reads(trial, reads, trial->point->axis[0]) * sizeof(uint32_t);
    guess_constant_level(trial, trial->point->axis[0]);
}

static void prepare(Case *trial) {
    copy_table_to_constant(*reads_of(trial));
}

static Kernel launch(Case *trial) {
    return launch_table_reads(*reads_of(trial), trial->output);
}

static void verify(Case *trial) {
    const TableReads *reads = reads_of(trial);
    uint32_t warp_sum = 0;
    for (unsigned read = 0; read < reads->rounds * CONSTANT_READS_A_ROUND; read++) {
        unsigned row = read * reads->row_words % reads->table_words;
        for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
            warp_sum += input_word(trial->point->seed, row + lane % reads->addresses);
        }
    }
    require_checksum(trial, warp_sum * (CONSTANT_THREADS / WARP_THREADS) * reads->blocks);
}

static void expect_requests(Case *trial, const Row *counted) {
    const TableReads *reads = reads_of(trial);
    double warp_reads = (double)reads->blocks * CONSTANT_THREADS / WARP_THREADS * reads->rounds *
                        CONSTANT_READS_A_ROUND;
    double requests = reads->from_constant ? counted->constant_requests : counted->load_requests;
    expect_near(trial, "cache requests a warp's read", requests / warp_reads,
                reads->from_constant ? reads->addresses : 1, 0.02);
}

// An SM's warps stay together, so it needs each line once a lap.
static void expect_bandwidth(Case *trial, const Row *counted) {
    double lines = counted->work / CONSTANT_THREADS / LINE_BYTES;
    count_constant_level(trial, counted->constant_misses / lines);
    expect_requests(trial, counted);
}

const Experiment constant_broadcast = {
    .name = "constant/broadcast",
    .question = "How does constant memory fare when a warp's threads read different addresses?",
    .revision = 1,
    .unit = UNIT_G_PER_S,
    .work_name = "reads",
    .counters = "constant_requests",
    .axes = {{"addresses", "1,2,4,8,16,32", .quick = "1,32", .min = 1, .max = WARP_THREADS}},
    .awkward_points = "addresses=3,31",
    .variants =
        {
            [GLOBAL] = {"global", "plain loads that hit L1"},
            [CONSTANT] = {"constant", "indexed loads from __constant__"},
        },
    .state_bytes = 2 * sizeof(TableReads),
    .describe = describe_broadcast,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect_requests,
};

const Experiment constant_bandwidth = {
    .name = "constant/bandwidth",
    .question = "How fast does constant memory feed threads that all read the same word?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "constant_requests,constant_misses",
    .axes = {{"bytes", "512,1Ki,2Ki,4Ki,8Ki,16Ki,32Ki,64Ki", .quick = "1Ki,16Ki", .min = LINE_BYTES,
              .max = CONSTANT_BYTES, .multiple_of = LINE_BYTES}},
    .awkward_points = "bytes=192,64Ki",
    .variants = {{"broadcast", "one word for the whole warp", .space = "constant"}},
    .state_bytes = sizeof(TableReads),
    .describe = describe_bandwidth,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect_bandwidth,
};
