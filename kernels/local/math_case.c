#include "kernels/local/math_case.h"

#include <float.h>
#include <math.h>

enum { EVALUATIONS_PER_THREAD = 384, SLOW_REDUCTION_FROM = 105615, ARRAY_BYTES = 32 };

void set_up_math(MbCase *c, const MathMethod *methods, size_t magnitude, size_t live) {
    MathState *state = mb_state(c);
    MathJob *job = &state->job;
    state->magnitude = (double)magnitude;
    state->methods = methods;
    *job = (MathJob){.live = (unsigned)live};
    state->array_bytes =
        math_kernel_attributes((MathJob){methods[0], MATH_USUAL_LIVE}).localSizeBytes;
    job->rounds = EVALUATIONS_PER_THREAD / job->live;
    job->step = (float)magnitude / 8 / EVALUATIONS_PER_THREAD;
    job->starts = mb_allocate(c, MATH_DISTINCT_THREADS * sizeof(float));
    job->totals = mb_allocate(c, MATH_THREADS * sizeof(float));
    state->scratch = mb_allocate(c, MATH_DISTINCT_THREADS * sizeof(float));
    mb_set_work(c, (double)MATH_THREADS * job->rounds * job->live);
    mb_set_output(c, job->totals, MATH_THREADS * sizeof(float));
    mb_set_shapes(c, "threads=256,1024");
    if (mb_fits(c)) {
        draw_math_starts(*job, 0.5F * (float)magnitude, 0.874F * (float)magnitude, mb_seed(c));
    }
}

MathJob math_job_of(const MbCase *c) {
    const MathState *state = mb_state(c);
    MathJob job = state->job;
    job.method = state->methods[mb_variant(c)];
    return job;
}

MbKernel launch_math_case(MbCase *c, cudaStream_t stream) {
    return launch_math(math_job_of(c), mb_shape(c, "threads"), stream);
}

// Except for the reduced sine, the bounds of the CUDA programming guide. It gives none for __sinf
// and __cosf beyond pi. Its units in the last place count from the correctly rounded result, which
// is itself half of one off.
static double allowed_error(MathMethod method, double magnitude) {
    if (method.function == MATH_REDUCED_SINE) {
        return magnitude <= REDUCED_RANGE ? REDUCED_ERROR : INFINITY;
    }
    if (method.function == MATH_EXP) {
        return FLT_EPSILON * (2.5 + (method.is_intrinsic ? floor(1.173 * magnitude) : 0));
    }
    if (!method.is_intrinsic) {
        return 2.5 * FLT_EPSILON / 2; // the last place of a value below 1
    }
    return magnitude <= M_PI ? exp2(method.function == MATH_SINE ? -21.41 : -21.19) : INFINITY;
}

void verify_math(MbCase *c) {
    const MathState *state = mb_state(c);
    MathJob job = math_job_of(c);
    mb_require_error_within(c, largest_math_error(job),
                            allowed_error(job.method, state->magnitude));
    mb_require_no_mismatch(c, check_math_totals(job, state->scratch));
}

void expect_instructions(MbCase *c) {
    const MathState *state = mb_state(c);
    double warp_evaluations = mb_work(c) / MB_WARP_THREADS;
    double instructions = mb_counter(c, "instructions") / warp_evaluations;
    const char *what = "instructions per evaluation";
    MathMethod method = math_job_of(c).method;
    if (method.is_intrinsic) {
        double reduction = method.function == MATH_REDUCED_SINE ? 4 : 0;
        mb_expect_between(c, what, instructions, 3 + reduction, 9 + reduction);
        mb_expect_near(c, "special-function instructions per evaluation",
                       mb_counter(c, "special_instructions") / warp_evaluations, 1, 0.01);
    } else if (method.function == MATH_EXP) {
        mb_expect_at_least(c, what, instructions, 9);
    } else if (state->magnitude <= SLOW_REDUCTION_FROM) {
        mb_expect_between(c, what, instructions, 12, 50);
    } else {
        mb_expect_at_least(c, what, instructions,
                           state->magnitude >= 2 * SLOW_REDUCTION_FROM ? 50 : 12);
    }
}

// A frame has spilled values, and for sinf and cosf it may have an array that only large arguments
// touch. For Blackwell, or with spills in shared memory, the assembler may keep it in registers,
// but it decides for each kernel. A round moves each spilled word a few times at most.
void expect_local_traffic(MbCase *c) {
    const MathState *state = mb_state(c);
    double frame_bytes = mb_counter(c, "local_bytes");
    MathMethod method = math_job_of(c).method;
    bool reduces = !method.is_intrinsic && method.function != MATH_EXP;
    double least_array =
        reduces && method.spills != SPILL_TO_SHARED ? (double)state->array_bytes : 0;
    double most_array = fmax(least_array, reduces && frame_bytes >= ARRAY_BYTES ? ARRAY_BYTES : 0);
    double low = state->magnitude >= 2 * SLOW_REDUCTION_FROM && least_array > 0
                     ? least_array / 2
                     : fmax(frame_bytes - most_array, 0) / EVALUATIONS_PER_THREAD / 2;
    double high = 4 * fmax(frame_bytes - least_array, 0) / state->job.live +
                  (state->magnitude > SLOW_REDUCTION_FROM ? 2 * most_array : 0);
    mb_expect_between(c, "local bytes moved per evaluation",
                      mb_counter(c, "local_sectors") * MB_SECTOR_BYTES / mb_work(c), low, high);
}

void expect_function(MbCase *c) {
    expect_instructions(c);
    expect_local_traffic(c);
}

const MbAxis angles[1] = {{"magnitude", "3,100,1K,100K,250K,1M,1G", "arguments up to",
                           .quick = "3,1M", .min = 1, .max = 1000 * MB_GIB}};

const char function_analysis[] =
    "ranking where magnitude=..3\n"
    "  winner: For small arguments, use {a:name}: it is {ratio} times as fast, with an error of "
    "{a:max_error} instead of {b:max_error}.\n"
    "  baseline,tie: Keep {a:name}: for small arguments it gives {a:value} G/s, and {b:name} "
    "{b:value}.\n"
    "else ranking\n"
    "detail values where magnitude=1M\n"
    "  measured: At a million, the error of {b:name} is {b:max_error}, and that of {a:name} "
    "{a:max_error}.\n"
    "else values\n"
    "  measured: At {a:x}, the error of {b:name} is {b:max_error}, and that of {a:name} "
    "{a:max_error}.\n"
    "advice ranking margin 20% where magnitude=..3\n"
    "  winner: holds\n"
    "  varies: depends\n"
    "  baseline,tie: no-longer";
