#include "kernels/common/chase_case.h"

static void set_up_case(MbCase *c) {
    set_up_chain(c, IN_SHARED, CHASE_LINE_BYTES);
    mb_set_level(c, "shared");
    mb_require_shared_bytes(c, mb_axis(c, 0));
}

static void expect(MbCase *c) {
    mb_expect_near(c, "shared loads per step", mb_counter(c, "shared_requests") / chase_steps(c), 1,
                   0.01);
}

static const MbAxis axes[] = {
    {"bytes", "4Ki,16Ki,48Ki,64Ki,96Ki,160Ki,224Ki", "working set", MB_BYTES, .quick = "16Ki",
     .min = 256, .max = MB_MIB, .multiple_of = CHASE_LINE_BYTES},
};

static const MbVariant variants[] = {CHASE_VARIANT("shared")};

static const char analysis[] = "plateaus\n"
                               "  measured: A load from shared memory takes {a:value} cycles.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "shared/latency",
    .question = "How long does one load from shared memory take?",
    .revision = 1,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=640",
    .counters = "shared_requests",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS(MB_CACHES_PREPARED),
};
MB_REGISTER(experiment)
