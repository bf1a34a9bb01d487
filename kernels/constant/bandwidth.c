#include "kernels/constant/level.h"
#include "kernels/constant/reads_case.h"

enum { LINE_BYTES = 64 };

static void set_up_case(MbCase *c) {
    TableReads reads = {.row_words = 1, .addresses = 1, .from_constant = true};
    mb_set_work(c, set_up_reads(c, reads, mb_axis(c, 0)) * sizeof(uint32_t));
    guess_constant_level(c, mb_axis(c, 0));
}

// An SM's warps stay together, so it needs each line once a lap.
static void expect(MbCase *c) {
    double lines = mb_work(c) / CONSTANT_THREADS / LINE_BYTES;
    count_constant_level(c, mb_counter(c, "constant_misses") / lines);
    expect_requests(c);
}

static const MbAxis axes[] = {
    {"bytes", "512,1Ki,2Ki,4Ki,8Ki,16Ki,32Ki,64Ki", "size of the table", MB_BYTES,
     .quick = "1Ki,16Ki", .min = LINE_BYTES, .max = CONSTANT_BYTES, .multiple_of = LINE_BYTES},
};

static const MbVariant variants[] = {
    {"broadcast", "one word for the whole warp", .space = "constant"}};

static const char analysis[] = "levels\n"
                               "  measured: Indexed at run time, it gives {rates}.\n"
                               "else values";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "constant/bandwidth",
    .question = "How fast does constant memory feed threads that all read the same word?",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes delivered, counting each thread's copy",
    .counters = "constant_requests,constant_misses",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=192,64Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    .expect = expect,
    READS_FIELDS,
};
MB_REGISTER(experiment)
