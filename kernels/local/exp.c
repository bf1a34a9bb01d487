#include "kernels/local/math_case.h"

static void set_up_point(MbCase *c) {
    static const MathMethod methods[] = {MATH_METHODS(MATH_EXP)};
    set_up_math(c, methods, mb_axis(c, 0), MATH_USUAL_LIVE);
}

static const MbAxis axes[] = {
    {"magnitude", "1,3,10,30,80", "arguments up to", .quick = "1,80", .min = 1, .max = 80},
};

static const MbVariant variants[] = {MATH_VARIANTS("expf")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/exp",
    .question = "How much faster is __expf than expf, and at what error?",
    .advice = "Use __expf: it is much faster.",
    .revision = 2,
    .axes = MB_LIST(axes),
    .counters = MATH_COUNTERS,
    .variants = MB_LIST(variants),
    .analysis = function_analysis,
    .set_up_point = set_up_point,
    .expect = expect_function,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
