#include "kernels/local/math_case.h"

static void set_up_point(MbCase *c) {
    set_up_math(c, MATH_SINE, mb_axis(c, 0), MATH_USUAL_LIVE);
}

static const MbVariant variants[] = {MATH_VARIANTS("sinf")};

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/sine",
    .question = "How much faster is __sinf than sinf, and at what error?",
    .advice = "Use __sinf: it is much faster, and good enough.",
    .revision = 2,
    .axes = MB_LIST(angles),
    .awkward_points = "magnitude=105615,150K",
    .variants = MB_LIST(variants),
    .analysis = function_analysis,
    .set_up_point = set_up_point,
    .expect = expect_function,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
