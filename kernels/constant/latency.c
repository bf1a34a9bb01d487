#include "kernels/common/chase_case.h"
#include "kernels/constant/level.h"

static void set_up_case(MbCase *c) {
    set_up_chain(c, IN_CONSTANT, CONSTANT_LINE_BYTES);
    guess_constant_level(c, mb_axis(c, 0));
}

static void expect(MbCase *c) {
    count_constant_level(c, mb_counter(c, "constant_misses") / chase_steps(c));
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
    .revision = 1,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=320,64Ki",
    .counters = "constant_requests,constant_misses",
    .variants = MB_LIST(variants),
    .analysis = chase_analysis,
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS,
};
MB_REGISTER(experiment)
