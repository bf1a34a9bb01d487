#include "kernels/common/chase_case.h"

static void set_up_case(MbCase *c) {
    set_up_chain(c, IN_GLOBAL, CHASE_LINE_BYTES);
    mb_set_footprint(c, mb_axis(c, 0));
}

static void expect(MbCase *c) {
    expect_l2_traffic(c);
    mb_expect_near(c, "global sectors per step", mb_counter(c, "load_sectors") / chase_steps(c), 1,
                   0.01);
}

static const MbVariant variants[] = {CHASE_VARIANT("global")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/latency",
    .question = "How long does one load from global memory take?",
    .advice = "Every global load takes 400 to 600 cycles.",
    .revision = 2,
    .axes = MB_LIST(chase_through_dram),
    .awkward_points = "bytes=640,1000064",
    .variants = MB_LIST(variants),
    .analysis = CHASE_ANALYSIS("A global load", "..2Gi"),
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS(MB_CACHES_PREPARED),
    .health_cases = "bytes=16Ki,64Ki,1Mi,8Mi,256Mi,512Mi",
};
MB_REGISTER(experiment)
