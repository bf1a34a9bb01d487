#include "kernels/local/math_case.h"

#include <math.h>

static void set_up_point(MbCase *c) {
    static const MathMethod methods[] = {MATH_METHODS(MATH_SINE), {MATH_REDUCED_SINE, true}};
    set_up_math(c, methods, mb_axis(c, 0), MATH_USUAL_LIVE);
}

// One point has the sweep over every float. Its figure is rounded down to two digits.
static void set_up_case(MbCase *c) {
    if (math_job_of(c).method.function != MATH_REDUCED_SINE ||
        (double)mb_axis(c, 0) != REDUCED_RANGE) {
        return;
    }
    double end = end_of_reduced_range(REDUCED_ERROR);
    if (end <= REDUCED_RANGE) {
        mb_fail(c, "wrong answer: its error reaches %g at %.9g", REDUCED_ERROR, end);
        return;
    }
    double digit = pow(10, floor(log10(end)) - 1);
    mb_set_figure(c, "accurate_up_to", (ceil(end / digit) - 1) * digit);
}

static const MbVariant variants[] = {
    MATH_VARIANTS("sinf"),
    {"__sinf-reduced", "the intrinsic, after an argument reduction by two FMAs"},
};

static const char analysis[] =
    "duel __sinf sinf where magnitude=..3\n"
    "  better: Up to pi, use __sinf: it is {most_gain} times as fast.\n"
    "  mixed,tie,worse: Up to pi, keep sinf: __sinf is no faster.\n"
    "else duel __sinf sinf\n"
    "and duel __sinf-reduced sinf where magnitude=1M\n"
    "  better: Beyond, reduce first: at a million, that has {ratio} times sinf's speed, with "
    "errors of {a:max_error}.\n"
    "  tie,worse: Beyond, a reduction before __sinf gains nothing.\n"
    "detail values __sinf-reduced __sinf where magnitude=1M\n"
    "  measured: With the reduction, the error is under 1e-6 for every float up to "
    "{a:accurate_up_to}.[ Without, it is {__sinf:max_error} at a million.]\n"
    "else values sinf __sinf where magnitude=..3\n"
    "  measured: For small arguments, the error of __sinf is {b:max_error}, and that of sinf "
    "{a:max_error}.\n"
    "advice duel __sinf sinf margin 20% where magnitude=..3\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/sine",
    .question = "How much faster is __sinf than sinf, and at what error?",
    .advice = "Use __sinf: it is much faster.",
    .revision = 2,
    .axes = MB_LIST(angles),
    .awkward_points = "magnitude=105615,150K",
    .counters = MATH_COUNTERS,
    .variants = MB_LIST(variants),
    .figures = "accurate_up_to",
    .analysis = analysis,
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .expect = expect_function,
    MATH_FIELDS,
};
MB_REGISTER(experiment)
