#include "kernels/common/chase_case.h"

static void set_up_case(MbCase *c) {
    Chain *chain = set_up_chain(c, IN_TEXTURE, CHASE_LINE_BYTES);
    mb_set_footprint(c, mb_axis(c, 0));
    chain->texture = mb_linear_texture(c, chain->memory, mb_axis(c, 0), 1);
}

static void expect(MbCase *c) {
    expect_l2_traffic(c);
    mb_expect_near(c, "texture sectors per step", mb_counter(c, "texture_sectors") / chase_steps(c),
                   1, 0.01);
}

static const MbVariant variants[] = {CHASE_VARIANT("texture")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/latency",
    .question = "How long does one load from texture memory take?",
    .advice = "The texture cache saves bandwidth, but not latency.",
    .revision = 2,
    .axes = MB_LIST(chase_through_dram),
    .awkward_points = "bytes=640,1000064",
    .counters = "texture_sectors",
    .variants = MB_LIST(variants),
    .analysis = CHASE_ANALYSIS("A texture fetch", "..2Gi"),
    .set_up_case = set_up_case,
    .expect = expect,
    CHASE_FIELDS(MB_CACHES_PREPARED),
};
MB_REGISTER(experiment)
