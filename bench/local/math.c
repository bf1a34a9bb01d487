// local/sine, local/cosine, local/exp and local/spill.
#include "kernels/local/math.h"
#include "bench/common/checks.h"

#include <float.h>
#include <math.h>

enum { ACCURATE, INTRINSIC };
enum { EVALUATIONS_A_THREAD = 384, SLOW_REDUCTION_FROM = 105615 };

typedef struct {
    MathJob job;
    double magnitude; // arguments lie between half of it and all of it
    float *scratch;
} State;

static void set_up_job(Point *point, MathFunction function, size_t magnitude, size_t live) {
    State *state = point->state;
    MathJob *job = &state->job;
    state->magnitude = (double)magnitude;
    *job = (MathJob){.function = function, .live = (unsigned)live};
    job->rounds = EVALUATIONS_A_THREAD / job->live;
    job->step = (float)magnitude / 8 / EVALUATIONS_A_THREAD;
    job->starts = point_allocate(point, MATH_DISTINCT_THREADS * sizeof(float));
    job->totals = point_allocate(point, MATH_THREADS * sizeof(float));
    state->scratch = point_allocate(point, MATH_DISTINCT_THREADS * sizeof(float));
    if (point_fits(point)) {
        draw_math_starts(*job, 0.5F * (float)magnitude, 0.874F * (float)magnitude, point->seed);
    }
}

static void set_up_sine(Point *point) {
    set_up_job(point, MATH_SINE, point->axis[0], MATH_USUAL_LIVE);
}

static void set_up_cosine(Point *point) {
    set_up_job(point, MATH_COSINE, point->axis[0], MATH_USUAL_LIVE);
}

static void set_up_exp(Point *point) {
    set_up_job(point, MATH_EXP, point->axis[0], MATH_USUAL_LIVE);
}

static void set_up_spill(Point *point) {
    set_up_job(point, MATH_SINE, point->axis[1], point->axis[0]);
}

static MathJob job_of(const Case *trial) {
    MathJob job = ((const State *)trial->state)->job;
    job.is_intrinsic = trial->variant == INTRINSIC;
    return job;
}

static void describe(Case *trial) {
    MathJob job = job_of(trial);
    trial->row->work = (double)MATH_THREADS * job.rounds * job.live;
    declare_output(trial, job.totals, MATH_THREADS * sizeof(float));
}

static Kernel launch(Case *trial) {
    return launch_math(job_of(trial));
}

// The bounds of the CUDA programming guide. It gives none for __sinf and __cosf beyond pi. Its
// units in the last place count from the correctly rounded result, which is itself half of one off.
static double documented_error(MathJob job, double magnitude) {
    if (job.function == MATH_EXP) {
        return FLT_EPSILON * (2.5 + (job.is_intrinsic ? floor(1.173 * magnitude) : 0));
    }
    if (!job.is_intrinsic) {
        return 2.5 * FLT_EPSILON / 2; // the last place of a value below 1
    }
    return magnitude <= M_PI ? exp2(job.function == MATH_SINE ? -21.41 : -21.19) : INFINITY;
}

static void verify(Case *trial) {
    const State *state = trial->state;
    MathJob job = job_of(trial);
    require_error_within(trial, largest_math_error(job), documented_error(job, state->magnitude));
    require_no_mismatch(trial, check_math_totals(job, state->scratch));
}

static void expect_instructions(Case *trial, const Row *counted) {
    const State *state = trial->state;
    double warp_evaluations = counted->work / WARP_THREADS;
    double instructions = counted->instructions / warp_evaluations;
    const char *what = "instructions an evaluation";
    if (trial->variant == INTRINSIC) {
        expect_between(trial, what, instructions, 3, 9);
        expect_near(trial, "special-function instructions an evaluation",
                    counted->special_instructions / warp_evaluations, 1, 0.01);
    } else if (state->job.function == MATH_EXP) {
        expect_at_least(trial, what, instructions, 9);
    } else if (state->magnitude <= SLOW_REDUCTION_FROM) {
        expect_between(trial, what, instructions, 12, 50);
    } else {
        expect_at_least(trial, what, instructions,
                        state->magnitude >= 2 * SLOW_REDUCTION_FROM ? 50 : 12);
    }
}

// A frame that only argument reduction uses is never touched by small arguments. So only an absent
// frame, or one with large arguments, says what traffic there must be.
static void expect_local_traffic(Case *trial, const Row *counted) {
    const State *state = trial->state;
    const char *what = "local bytes moved an evaluation";
    double bytes = counted->local_sectors * SECTOR_BYTES / counted->work;
    explain_by(trial, what, bytes);
    if (counted->local_bytes == 0 || trial->variant == INTRINSIC ||
        state->magnitude >= 2 * SLOW_REDUCTION_FROM) {
        expect_only_if(trial, counted->local_bytes > 0, what, bytes, 0.01);
    }
}

static void expect_function(Case *trial, const Row *counted) {
    expect_instructions(trial, counted);
    expect_local_traffic(trial, counted);
}

static void expect_spill(Case *trial, const Row *counted) {
    expect_local_traffic(trial, counted);
    expect_instructions(trial, counted);
}

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)

#define MATH_EXPERIMENT(function)                                                                  \
    .revision = 1, .unit = UNIT_G_PER_S, .work_name = "evaluations",                               \
    .counters = "local_sectors,instructions,special_instructions",                                 \
    .variants = {{function, "the accurate function"}, {"__" function, "the hardware intrinsic"}},  \
    .state_bytes = sizeof(State), .describe = describe, .launch = launch, .verify = verify

#define ANGLES                                                                                     \
    {                                                                                              \
        "magnitude", "1,3,10,100,1K,10K,100K,250K,1M,1G", .quick = "3,1M", .min = 1,               \
                                                          .max = 1000 * GIB                        \
    }

const Experiment local_sine = {
    .name = "local/sine",
    .question = "How much faster is __sinf than sinf, and at what error?",
    MATH_EXPERIMENT("sinf"),
    .axes = {ANGLES},
    .awkward_points = "magnitude=105615,150K",
    .set_up = set_up_sine,
    .expect = expect_function,
};

const Experiment local_cosine = {
    .name = "local/cosine",
    .question = "How much faster is __cosf than cosf, and at what error?",
    MATH_EXPERIMENT("cosf"),
    .axes = {ANGLES},
    .set_up = set_up_cosine,
    .expect = expect_function,
};

const Experiment local_exp = {
    .name = "local/exp",
    .question = "How much faster is __expf than expf, and at what error?",
    MATH_EXPERIMENT("expf"),
    .axes = {{"magnitude", "1,3,10,30,80", .quick = "1,80", .min = 1, .max = 80}},
    .set_up = set_up_exp,
    .expect = expect_function,
};

const Experiment local_spill = {
    .name = "local/spill",
    .question =
        "Under a cap of 32 registers, does sinf spill to local memory where __sinf does not?",
    MATH_EXPERIMENT("sinf"),
    .axes =
        {
            {"live", "4,8,12,16,18,20,22,24,28,32,48", .quick = "8,22,48",
             .choices = EXPANDED_TEXT_OF(MATH_LIVE_VALUES)},
            {"magnitude", "3,1M", .min = 1, .max = 1000 * GIB},
        },
    .awkward_points = "live=4,22 magnitude=1M",
    .set_up = set_up_spill,
    .expect = expect_spill,
};
