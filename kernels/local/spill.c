#include "kernels/local/math_case.h"

enum { LIVE, MAGNITUDE };

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)

static void set_up_point(MbCase *c) {
    set_up_math(c, MATH_SINE, mb_axis(c, MAGNITUDE), mb_axis(c, LIVE));
}

static void expect(MbCase *c) {
    expect_local_traffic(c);
    expect_instructions(c);
}

static const MbAxis axes[] = {
    [LIVE] = {"live", "4,8,12,16,18,20,22,24,28,32,48", "live values per thread", "live values",
              .quick = "8,22,48", .choices = EXPANDED_TEXT_OF(MATH_LIVE_VALUES)},
    [MAGNITUDE] = {"magnitude", "3,1M", "arguments up to", .min = 1, .max = 1000 * MB_GIB},
};

static const MbVariant variants[] = {MATH_VARIANTS("sinf")};

static const char analysis[] =
    "onset sinf __sinf of local_sectors where magnitude=..100K\n"
    "  earlier: Yes. sinf spills from {a:x}, and __sinf from {b:number}.\n"
    "  earlier: Yes. sinf spills from {a:x}, and __sinf never does.\n"
    "  same: No. Both spill from {a:x}.\n"
    "  later: No. __sinf spills first, from {b:x}[, and sinf from {a:number}].\n"
    "  never: No. Neither spills.\n"
    "else rise sinf __sinf of local_bytes where magnitude=..100K\n"
    "  earlier: Probably: no counters were read, but the stack frame of sinf grows from {a:x}[, "
    "and that of __sinf from {b:number}].\n"
    "  same,later,never: Probably not: no counters were read, but the stack frame of sinf does not "
    "grow first.\n"
    "detail cost sinf margin 10% where magnitude=..100K\n"
    "  costs: At {a:x}, sinf is {ratio} times slower than at {b:number}.\n"
    "detail cost __sinf margin 10% where magnitude=..100K\n"
    "  costs: At {a:x}, __sinf is {ratio} times slower than at {b:number}.\n"
    "detail onset sinf of local_sectors where magnitude=250K.. live=..8\n"
    "  earlier: With large arguments, sinf uses local memory from {a:x}, to reduce them.\n"
    "  never: It reduces large arguments without local memory.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/spill",
    .question = "Under a cap of 32 registers, does sinf spill where __sinf does not?",
    .advice = "sinf spills to local memory.",
    .revision = 2,
    .axes = MB_LIST(axes),
    .awkward_points = "live=4,22 magnitude=1M",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "of why where magnitude=..100K",
    .set_up_point = set_up_point,
    .expect = expect,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
