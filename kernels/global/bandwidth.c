#include "kernels/common/sweep_case.h"

static void set_up_case(MbCase *c) {
    set_up_sweep(c, (SweepPath)mb_variant(c));
}

static const MbVariant variants[] = {
    [LOAD_16_BYTES] = {"16-byte", "plain 16-byte loads", .space = "global"},
    [LOAD_8_BYTES] = {"8-byte", "plain 8-byte loads", .space = "global"},
    [LOAD_4_BYTES] = {"4-byte", "plain 4-byte loads", .space = "global"},
    [LOAD_READ_ONLY] = {"ldg", "16-byte loads by the read-only path", .space = "global"},
    [LOAD_PAST_L1] = {"bypass-l1", "16-byte loads cached only in L2", .space = "global"},
};

static const char analysis[] =
    "levels\n"
    "  measured: Loads reach {rates}.\n"
    "else values\n"
    "detail duel 4-byte 16-byte margin 5%\n"
    "  worse: 4-byte loads are up to {most_loss} times slower than 16-byte ones, at {a:x}.\n"
    "advice cost 16-byte margin 50%\n"
    "  costs: no-longer\n"
    "  flat: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/bandwidth",
    .question = "How fast are global loads from L1, L2 and DRAM?",
    .advice = "Global memory is not cached.",
    .revision = 2,
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    SWEEP_FIELDS,
    .health_cases = "16-byte 8-byte ldg bytes=32Ki,64Ki,2Mi,8Mi,16Mi,256Mi,1Gi",
};
MB_REGISTER(experiment)
