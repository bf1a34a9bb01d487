// The hooks that the experiments on math.cu share.
#pragma once

#include "kernels/local/math.h"

typedef struct {
    MathJob job;
    const MathMethod *methods; // one for each variant
    double magnitude;          // arguments lie between half of it and all of it
    float *scratch;
    size_t array_bytes; // the accurate function's frame, with too few live values to spill
} MathState;

extern const MbAxis angles[1];
extern const char function_analysis[]; // of an accurate function and its intrinsic

// The absolute error that the reduced sine stays under, for arguments of up to this size.
#define REDUCED_ERROR 1e-6
#define REDUCED_RANGE 1e6

void set_up_math(MbCase *c, const MathMethod *methods, size_t magnitude, size_t live);
MathJob math_job_of(const MbCase *c);
MbKernel launch_math_case(MbCase *c, cudaStream_t stream);
void verify_math(MbCase *c);
void expect_instructions(MbCase *c);
void expect_local_traffic(MbCase *c);
void expect_function(MbCase *c); // both of those

#define MATH_METHODS(function)                                                                     \
    {function, false}, {                                                                           \
        function, true                                                                             \
    }

#define MATH_VARIANTS(function)                                                                    \
    {function, "the accurate function"}, {                                                         \
        "__" function, "the hardware intrinsic"                                                    \
    }

#define MATH_COUNTERS "local_sectors,instructions,special_instructions"

#define MATH_FIELDS                                                                                \
    .quantity = MB_RATE, .work_name = "evaluations", .state_bytes = sizeof(MathState),             \
    .launch = launch_math_case, .verify = verify_math
