#include "kernels/common/sweep_case.h"

static void set_up_case(MbCase *c) {
    Sweep *sweep = set_up_sweep(c, (SweepPath)(FETCH_FLOAT + mb_variant(c)));
    sweep->texture = mb_linear_texture(c, sweep->memory, mb_footprint(c), 1 << mb_variant(c));
}

static const MbVariant variants[] = {
    {"float", "4-byte texels", .space = "texture"},
    {"float2", "8-byte texels", .space = "texture"},
    {"float4", "16-byte texels", .space = "texture"},
};

static const char analysis[] =
    "levels\n"
    "  measured: Fetches reach {rates}.\n"
    "else values\n"
    "detail duel float4 float margin 10%\n"
    "  better,mixed: 16-byte texels are up to {most_gain} times as fast as 4-byte ones, at {a:x}.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/bandwidth",
    .question = "How fast is tex1Dfetch from L1, L2 and DRAM?",
    .revision = 2,
    .counters = "texture_sectors",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    SWEEP_FIELDS,
};
MB_REGISTER(experiment)
