#pragma once

#include <membench/random.h>
#include <membench/resources.h>

// The reduced sine is __sinf after a short argument reduction, and counts as an intrinsic.
typedef enum { MATH_SINE, MATH_COSINE, MATH_EXP, MATH_REDUCED_SINE } MathFunction;

// Where values go that do not fit in 32 registers. Only sine has more than the first.
typedef enum { SPILL_TO_LOCAL, SPILL_TO_SHARED, NO_REGISTER_CAP } MathSpills;

typedef struct {
    MathFunction function;
    bool is_intrinsic;
    MathSpills spills;
} MathMethod;

enum {
    MATH_THREADS = 1 << 20,
    MATH_DISTINCT_THREADS = 1 << 14, // the rest repeat their work, which keeps the check quick
    MATH_USUAL_LIVE = 8,
};

// The numbers of live values that there are kernels for. Only sine has more than the usual one.
#define MATH_LIVE_VALUES 4, 8, 12, 16, 18, 20, 22, 24, 28, 32, 48

// Each thread evaluates the function rounds * live times, on arguments that rise from its start by
// `step`, and keeps `live` running sums.
typedef struct {
    MathMethod method;
    unsigned live, rounds;
    float step;
    float *starts; // MATH_DISTINCT_THREADS of them
    float *totals; // one per thread
} MathJob;

MB_EXTERN_C void draw_math_starts(MathJob job, float low, float high, uint32_t seed);
MB_EXTERN_C MbKernel launch_math(MathJob job, unsigned threads, cudaStream_t stream);

MB_EXTERN_C struct cudaFuncAttributes math_kernel_attributes(MathJob job);

// Holds the totals, bit for bit, against a plain loop. `scratch` has a float a distinct thread.
MB_EXTERN_C MbMismatches check_math_totals(MathJob job, float *scratch);

// Over all of the job's arguments, against double precision. Relative for exp, else absolute.
MB_EXTERN_C float largest_math_error(MathJob job);

// Tries every float of either sign, and returns the least magnitude at which the reduced sine errs
// by `error` or more.
MB_EXTERN_C float end_of_reduced_range(double error);
