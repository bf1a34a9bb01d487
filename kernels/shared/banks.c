#include "kernels/shared/banks.h"

enum { STRIDE, ROUNDS };
enum { BANKS = 32, WARPS_PER_BLOCK = BANKS_THREADS / MB_WARP_THREADS };

// Wide reads are served half or a quarter of a warp at a time. Within such a group, threads meet in
// a bank as often as the stride and the group's size have in common.
static unsigned wavefronts_per_read(unsigned words, unsigned stride) {
    unsigned group = BANKS / words, ways = 1;
    while (ways < group && stride % (2 * ways) == 0) {
        ways *= 2;
    }
    return words * ways;
}

static BankReads reads_of(const MbCase *c) {
    unsigned words = 1U << mb_variant(c), stride = (unsigned)mb_axis(c, STRIDE);
    return (BankReads){
        .access_bytes = words * sizeof(uint32_t),
        .stride = stride,
        // Fewer where each takes longer. Odd, so that the checksum loses no bits.
        .rounds = (unsigned)mb_axis(c, ROUNDS) / wavefronts_per_read(words, stride) | 1,
        .blocks = mb_device(c)->sm_count,
        .seed = mb_seed(c),
    };
}

static void set_up_case(MbCase *c) {
    BankReads reads = reads_of(c);
    mb_set_work(c, (double)reads.blocks * BANKS_THREADS * reads.rounds * BANKS_READS_PER_ROUND *
                       reads.access_bytes);
    mb_set_level(c, "shared");
    mb_allocate_checksum(c);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_bank_reads(reads_of(c), mb_output(c), stream);
}

static void verify(MbCase *c) {
    BankReads reads = reads_of(c);
    uint32_t sum = 0;
    for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
        for (unsigned i = 0; i < BANKS_READS_PER_ROUND; i++) {
            unsigned first =
                lane * reads.stride * reads.access_bytes + i * BANKS_READ_SPACING_BYTES;
            for (unsigned byte = first; byte < first + reads.access_bytes; byte += sizeof sum) {
                sum += mb_input_word(reads.seed, byte / sizeof sum);
            }
        }
    }
    mb_require_checksum(c, sum * reads.rounds * WARPS_PER_BLOCK * reads.blocks);
}

static void expect(MbCase *c) {
    BankReads reads = reads_of(c);
    mb_expect_near(c, "wavefronts per request",
                   mb_counter(c, "shared_wavefronts") / mb_counter(c, "shared_requests"),
                   wavefronts_per_read(reads.access_bytes / sizeof(uint32_t), reads.stride), 0.02);
    mb_expect_near(c, "bytes per request", mb_work(c) / mb_counter(c, "shared_requests"),
                   MB_WARP_THREADS * reads.access_bytes, 0.01);
}

static const MbAxis axes[] = {
    [STRIDE] = {"stride", "1,2,3,4,6,8,12,16,17,24,31,32,33", .quick = "1,32", .min = 1, .max = 64},
    [ROUNDS] = {"rounds", "2048", .min = 1, .max = 64 * MB_KIB, .omit_default = true},
};

static const MbVariant variants[] = {
    {"4-byte", "reads of one word", .space = "shared"},
    {"8-byte", "reads of two words", .space = "shared"},
    {"16-byte", "reads of four words", .space = "shared"},
};

static const char analysis[] =
    "cost 4-byte\n"
    "  costs: Keep a warp's lanes in different banks: conflicts make reads up to {ratio} times "
    "slower, at {a:x}.\n"
    "  flat: Nothing: 4-byte reads give {b:value} GB/s at every stride.\n"
    "else values\n"
    "detail cost 4-byte where stride=32,33\n"
    "  costs: One word of padding, from stride {a:number} to {b:number}, is {ratio} times as "
    "fast[, with {b:why} wavefronts per request instead of {a:why}].\n"
    "advice step 4-byte margin 10% where stride=32,33\n"
    "  found: holds\n"
    "  flat: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/banks",
    .question = "What do shared-memory bank conflicts cost?",
    .advice = "Pad shared arrays by one word.",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read",
    .counters = "shared_requests,shared_wavefronts,shared_conflicts",
    .axes = MB_LIST(axes),
    .awkward_points = "stride=2,33,64",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
    .health_cases = "stride=1",
};
MB_REGISTER(experiment)
