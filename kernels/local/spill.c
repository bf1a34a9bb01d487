#include "kernels/local/math_case.h"

enum { LIVE, MAGNITUDE };

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)

static void set_up_point(MbCase *c) {
    static const MathMethod methods[] = {
        MATH_METHODS(MATH_SINE),
        {MATH_SINE, false, SPILL_TO_SHARED},
        {MATH_SINE, true, SPILL_TO_SHARED},
        {MATH_SINE, false, NO_REGISTER_CAP},
        {MATH_SINE, true, NO_REGISTER_CAP},
    };
    set_up_math(c, methods, mb_axis(c, MAGNITUDE), mb_axis(c, LIVE));
}

static void set_up_case(MbCase *c) {
    MathJob job = math_job_of(c);
    if (job.method.spills == SPILL_TO_SHARED && CUDART_VERSION < 13000) {
        mb_skip(c, "needs CUDA 13.0");
        return;
    }
    struct cudaFuncAttributes kernel = math_kernel_attributes(job);
    mb_set_figure(c, "shared_bytes", (double)kernel.sharedSizeBytes);
    mb_set_shapes(c, "threads=%s", kernel.maxThreadsPerBlock < 1024 ? "128" : "128,1024");
}

static void expect(MbCase *c) {
    expect_local_traffic(c);
    expect_instructions(c);
    MathJob job = math_job_of(c);
    if (job.method.spills == SPILL_TO_SHARED) {
        mb_expect_only_if(c, math_kernel_attributes(job).sharedSizeBytes > 0,
                          "loads from shared memory per warp",
                          mb_counter(c, "shared_requests") * MB_WARP_THREADS / MATH_THREADS, 1);
    }
}

static const MbAxis axes[] = {
    [LIVE] = {"live", "4,8,12,16,18,20,22,24,28,32,48", "live values per thread", "live values",
              .quick = "8,22,48", .choices = EXPANDED_TEXT_OF(MATH_LIVE_VALUES)},
    [MAGNITUDE] = {"magnitude", "3", "arguments up to", .min = 1, .max = 1000 * MB_GIB},
};

static const MbVariant variants[] = {
    MATH_VARIANTS("sinf"),
    {"sinf-shared", "sinf, with spills in shared memory"},
    {"__sinf-shared", "__sinf, with spills in shared memory", .versus = "__sinf"},
    {"sinf-uncapped", "sinf, with as many registers as the compiler wants"},
    {"__sinf-uncapped", "__sinf, with as many registers as the compiler wants", .versus = "__sinf"},
};

static const char analysis[] =
    "onset sinf __sinf of local_sectors where magnitude=..100K\n"
    "  earlier: Under a register cap, sinf spills from {a:x}, and __sinf from {b:number}.\n"
    "  earlier: Under a register cap, sinf spills from {a:x}, and __sinf never does.\n"
    "  same: No, both spill from {a:x}.\n"
    "  later: No, __sinf spills first, from {b:x}[, and sinf from {a:number}].\n"
    "  never: No, neither spills.\n"
    "else rise sinf __sinf of local_bytes where magnitude=..100K\n"
    "  earlier: Probably: no counters were read, but the stack frame of sinf grows from {a:x}[, "
    "and that of __sinf from {b:number}].\n"
    "  same,later,never: Probably not: no counters were read, but the stack frame of sinf does not "
    "grow first.\n"
    "and duel sinf-uncapped sinf margin 5% where magnitude=..100K\n"
    "  better,mixed: Lift the cap if you can: sinf then gains up to {most_gain} times.\n"
    "  tie,worse: Lifting the cap gains sinf nothing.\n"
    "detail duel __sinf-shared __sinf margin 10% where magnitude=..100K live=48\n"
    "  better: Under the cap, spilling to shared memory makes __sinf {ratio} times as fast at "
    "{a:x}.[ It takes sinf from {sinf:value} to {sinf-shared:value} G/s.]\n"
    "  tie,worse: Spilling to shared memory gains __sinf nothing.\n"
    "headline onset sinf of local_sectors where magnitude=..100K live=..8\n"
    "  earlier: holds\n"
    "else onset sinf of local_sectors where magnitude=..100K\n"
    "  earlier: depends\n"
    "  never: no-longer\n"
    "else rise sinf of local_bytes where magnitude=..100K\n"
    "  earlier: depends\n"
    "  never: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/spill",
    .question = "Under a cap of 32 registers, does sinf spill where __sinf does not?",
    .advice = "sinf spills to local memory.",
    .revision = 3,
    .axes = MB_LIST(axes),
    .extra_points = "live=4,48 magnitude=1M",
    .figures = "shared_bytes",
    .counters = MATH_COUNTERS ",shared_requests",
    .awkward_points = "live=4,22 magnitude=1M",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "of why where magnitude=..100K",
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .expect = expect,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
