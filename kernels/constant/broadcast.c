#include "kernels/constant/reads_case.h"

enum { BROADCAST_TABLE_BYTES = 1024 };

static void set_up_case(MbCase *c) {
    mb_set_work(c, set_up_reads(c, (ReadPath)mb_variant(c), BROADCAST_TABLE_BYTES,
                                (unsigned)mb_axis(c, 0)));
}

static const MbAxis axes[] = {
    {"addresses", "1,2,4,8,16,32", "addresses per warp", "addresses", .quick = "1,32", .min = 1,
     .max = MB_WARP_THREADS},
};

static const MbVariant variants[] = {
    [GLOBAL_BY_LANE] = {"global", "plain loads that hit L1", READS_SHAPES},
    [CONSTANT_BY_LANE] = {"constant", "indexed loads from __constant__", READS_SHAPES},
};

static const char analysis[] =
    "cost constant margin 10%\n"
    "  costs: Use constant memory only if a warp reads one address: {a:x} take {ratio} times as "
    "long.\n"
    "  flat: Constant memory does not slow down.\n"
    "and cost global margin 10%\n"
    "  flat: Plain loads within one line do not slow down.\n"
    "  costs: Plain loads are up to {ratio} times slower.\n"
    "else values\n"
    "detail values constant global where addresses=1\n"
    "  measured: With one address that the compiler cannot see, single words come at "
    "{constant:value} G/s, and by plain loads at {global:value}.\n"
    "advice cost constant margin 10%\n"
    "  costs: depends\n"
    "  flat: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "constant/broadcast",
    .question = "How does constant memory fare when a warp's threads read different addresses?",
    .advice = "Put small tables in constant memory.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "reads",
    .counters = "constant_requests",
    .axes = MB_LIST(axes),
    .awkward_points = "addresses=3,31",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .set_up_case = set_up_case,
    .expect = expect_requests,
    READS_FIELDS,
};
MB_REGISTER(experiment)
