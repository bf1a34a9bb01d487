#include "kernels/local/math_case.h"

static void set_up_point(MbCase *c) {
    static const MathMethod methods[] = {MATH_METHODS(MATH_COSINE)};
    set_up_math(c, methods, mb_axis(c, 0), MATH_USUAL_LIVE);
}

static const MbVariant variants[] = {MATH_VARIANTS("cosf")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/cosine",
    .question = "How much faster is __cosf than cosf, and at what error?",
    .advice = "Use __cosf: it is much faster.",
    .revision = 2,
    .axes = MB_LIST(angles),
    .counters = MATH_COUNTERS,
    .variants = MB_LIST(variants),
    .analysis = function_analysis,
    .set_up_point = set_up_point,
    .expect = expect_function,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
