#include "kernels/common/chase_case.h"

static void set_up_case(MbCase *c) {
    Chain *chain = set_up_chain(c, IN_LOCAL, CHASE_LINE_BYTES);
    mb_set_footprint(c, mb_axis(c, 0));
    chain->warps = (chain->links + LOCAL_CHAIN_LINKS - 1) / LOCAL_CHAIN_LINKS;
    chain->links /= chain->warps;
    chain->timed_steps = (chain->timed_steps / chain->warps / TURN_STEPS + 1) * TURN_STEPS;
    mb_set_work(c, chain->warps * chain->timed_steps);
}

static void expect(MbCase *c) {
    const Chain *chain = mb_state(c);
    expect_l2_traffic(c);
    // The kernel also stores its chain.
    mb_expect_near(c, "local sectors per step", mb_counter(c, "local_sectors") / chase_steps(c),
                   1 + chain->warps * chain->links / chase_steps(c), 0.01);
}

static const MbAxis axes[] = {
    {"bytes", "4Ki,16Ki,32Ki,64Ki,128Ki,192Ki,224Ki,256Ki,320Ki,512Ki,768Ki,1Mi", "working set",
     MB_BYTES, .quick = "16Ki,1Mi", .min = 4 * MB_KIB, .max = 2 * MB_MIB,
     .multiple_of = 4 * MB_KIB},
};

static const MbVariant variants[] = {CHASE_VARIANT("local")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/latency",
    .question = "How long does one load from local memory take?",
    .advice = "Local memory is as slow as DRAM.",
    .revision = 3,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=68Ki",
    .counters = "local_sectors",
    .variants = MB_LIST(variants),
    .analysis = CHASE_ANALYSIS("A local load", "..2Gi"),
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS(MB_CACHES_WARM), // only a launch can bring its local memory into L2
};
MB_REGISTER(experiment)
