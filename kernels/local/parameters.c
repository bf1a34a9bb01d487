#include "kernels/local/parameters.h"

static void set_up_point(MbCase *c) {
    mb_allocate_output(c, PARAMETER_THREADS * sizeof(uint32_t));
    mb_set_work(c, PARAMETER_THREADS);
}

static ParameterJob job_of(const MbCase *c) {
    return (ParameterJob){(Passing)mb_variant(c), (unsigned)(mb_axis(c, 0) / sizeof(uint32_t)),
                          mb_seed(c), mb_output(c)};
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_with_parameter(job_of(c), mb_shape(c, "threads"), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_parameter_results(job_of(c)));
}

// A thread that has a copy stores all of it, and loads two words.
static void expect(MbCase *c) {
    bool has_copy = mb_variant(c) == BY_REFERENCE && mb_counter(c, "local_bytes") > 0;
    mb_expect_near(c, "local bytes moved per thread",
                   mb_counter(c, "local_sectors") * MB_SECTOR_BYTES / mb_work(c),
                   has_copy ? (double)(mb_axis(c, 0) + 2 * sizeof(uint32_t)) : 0, 0.02);
}

#define SIZES "16,64,256,1Ki"
#define SHAPES "threads=256,64,512,1024"

static const MbAxis axes[] = {
    {"bytes", SIZES, "size of the parameter", MB_BYTES, .quick = "256", .choices = SIZES},
};

static const MbVariant variants[] = {
    [BY_REFERENCE] = {"reference", "a const reference, to a function that is not inlined", SHAPES},
    [AS_GRID_CONSTANT] = {"grid-constant", "the same, with __grid_constant__", SHAPES},
    [INLINED] = {"inlined", "a const reference, to a function that is inlined", SHAPES},
};

static const char analysis[] =
    "duel grid-constant reference margin 5%\n"
    "  better,mixed: Declare a struct __grid_constant__ if its address goes to a function that is "
    "not inlined: "
    "with {a:x}, a short kernel is then {most_gain} times as fast.\n"
    "  tie,worse: Declaring a struct __grid_constant__ saves nothing.\n"
    "detail duel inlined grid-constant margin 5%\n"
    "  better,mixed: Inlining the function is faster still {ahead}[, but slower {behind}].\n"
    "  tie: Inlining the function does as well.\n"
    "  worse: Inlining the function is slower {behind}.\n"
    "advice duel grid-constant reference margin 5%\n"
    "  better,mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/parameters",
    .question = "What does it cost to take the address of a kernel's struct parameter?",
    .advice = "Parameters are in constant memory, so passing a struct is free.",
    .quantity = MB_RATE,
    .work_name = "threads",
    .counters = "local_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=16,1Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .is_timed_as_graph = true,
    .set_up_point = set_up_point,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
