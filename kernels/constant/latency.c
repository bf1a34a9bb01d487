#include "kernels/common/chase_case.h"
#include "kernels/constant/level.h"

static void set_up_case(MbCase *c) {
    set_up_chain(c, IN_CONSTANT, CONSTANT_LINE_BYTES);
    set_constant_level(c, mb_axis(c, 0), CONSTANT_L1_BYTES * 3 / 2 - 1);
}

static void expect(MbCase *c) {
    size_t bytes = mb_axis(c, 0);
    if (bytes <= CONSTANT_L1_BYTES || bytes >= CONSTANT_L1_BYTES * 3 / 2) {
        double misses = bytes > CONSTANT_L1_BYTES;
        mb_expect_between(c, "constant L1 misses per step",
                          mb_counter(c, "constant_misses") / chase_steps(c), 0.95 * misses,
                          misses + 0.01);
    }
    mb_expect_near(c, "constant requests per step",
                   mb_counter(c, "constant_requests") / chase_steps(c), 1, 0.05);
}

static const MbAxis axes[] = {
    {"bytes", "512,1Ki,1536,2Ki,3Ki,4Ki,8Ki,16Ki,24Ki,32Ki,48Ki,64Ki", "working set", MB_BYTES,
     .quick = "1Ki,16Ki", .min = 128, .max = CONSTANT_CHAIN_BYTES,
     .multiple_of = CONSTANT_LINE_BYTES},
};

static const MbVariant variants[] = {CHASE_VARIANT("constant")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "constant/latency",
    .question = "How long does one load from constant memory take?",
    .advice = "Constant memory has a cache of 8 KiB.",
    .revision = 1,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=320,64Ki",
    .counters = "constant_requests,constant_misses",
    .variants = MB_LIST(variants),
    .analysis = CHASE_ANALYSIS("A constant load", "..8Ki"),
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS(MB_CACHES_PREPARED),
};
MB_REGISTER(experiment)
