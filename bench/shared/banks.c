#include "kernels/shared/banks.h"
#include "bench/common/checks.h"

enum { STRIDE, ROUNDS };
enum { BANKS = 32, WARPS_A_BLOCK = BANKS_THREADS / WARP_THREADS };

// Wide reads are served half or a quarter of a warp at a time. Within such a group, threads meet in
// a bank as often as the stride and the group's size have in common.
static unsigned wavefronts_a_read(unsigned words, unsigned stride) {
    unsigned group = BANKS / words, ways = 1;
    while (ways < group && stride % (2 * ways) == 0) {
        ways *= 2;
    }
    return words * ways;
}

static BankReads reads_of(const Case *trial) {
    unsigned words = 1U << trial->variant, stride = (unsigned)trial->point->axis[STRIDE];
    return (BankReads){
        .access_bytes = words * sizeof(uint32_t),
        .stride = stride,
        // Fewer where each takes longer. Odd, so that the checksum loses no bits.
        .rounds = (unsigned)trial->point->axis[ROUNDS] / wavefronts_a_read(words, stride) | 1,
        .blocks = trial->point->device->sm_count,
        .seed = trial->point->seed,
    };
}

static void describe(Case *trial) {
    BankReads reads = reads_of(trial);
    trial->row->work = (double)reads.blocks * BANKS_THREADS * reads.rounds * BANKS_READS_A_ROUND *
                       reads.access_bytes;
    trial->row->level = "shared";
    declare_checksum(trial);
}

static Kernel launch(Case *trial) {
    return launch_bank_reads(reads_of(trial), trial->output);
}

static void verify(Case *trial) {
    BankReads reads = reads_of(trial);
    uint32_t sum = 0;
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        for (unsigned i = 0; i < BANKS_READS_A_ROUND; i++) {
            unsigned first =
                lane * reads.stride * reads.access_bytes + i * BANKS_READ_SPACING_BYTES;
            for (unsigned byte = first; byte < first + reads.access_bytes; byte += sizeof sum) {
                sum += input_word(reads.seed, byte / sizeof sum);
            }
        }
    }
    require_checksum(trial, sum * reads.rounds * WARPS_A_BLOCK * reads.blocks);
}

static void expect(Case *trial, const Row *counted) {
    BankReads reads = reads_of(trial);
    expect_near(trial, "wavefronts a request",
                counted->shared_wavefronts / counted->shared_requests,
                wavefronts_a_read(reads.access_bytes / sizeof(uint32_t), reads.stride), 0.02);
    expect_near(trial, "bytes a request", counted->work / counted->shared_requests,
                WARP_THREADS * reads.access_bytes, 0.01);
}

const Experiment shared_banks = {
    .name = "shared/banks",
    .question = "What do shared-memory bank conflicts cost?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "shared_requests,shared_wavefronts,shared_conflicts",
    .axes = {{"stride",
              "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,"
              "32,33",
              .quick = "1,2,32", .min = 1, .max = 64},
             {"rounds", "2048", .min = 1, .max = 64 * KIB, .omit_default = true}},
    .awkward_points = "stride=33,64",
    .variants =
        {
            {"4-byte", "reads of one word", .space = "shared"},
            {"8-byte", "reads of two words", .space = "shared"},
            {"16-byte", "reads of four words", .space = "shared"},
        },
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
