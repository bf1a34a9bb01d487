// Does sinf use local memory, and is __sinf worth its error?
//
// sinf can touch local memory for two reasons. Past |x| = 105615 it reduces its argument with a
// small array, which only Blackwell's code keeps in registers. And at any argument it needs more
// registers than __sinf, so under a register cap it pushes the caller's live values out sooner. One
// call in a kernel shows neither, so this one has many.
#include "kernels/local/math.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned REGISTER_CAP = 32; // what 2048 threads on an SM leave for each
constexpr unsigned MOST_LIVE = 48;

__device__ __forceinline__ float evaluate(MathFunction function, bool is_intrinsic, float x) {
    switch (function) {
    case MATH_SINE:
        return is_intrinsic ? __sinf(x) : sinf(x);
    case MATH_COSINE:
        return is_intrinsic ? __cosf(x) : cosf(x);
    default:
        return is_intrinsic ? __expf(x) : expf(x);
    }
}

// __fadd_rn is never fused with a multiplication, so the check can repeat the sums exactly.
template <MathFunction FUNCTION, bool IS_INTRINSIC, unsigned LIVE>
__global__ void __maxnreg__(REGISTER_CAP) sum_function(MathJob job) {
    float x = job.starts[thread_index() % MATH_DISTINCT_THREADS];
    float sums[LIVE] = {};
#pragma unroll 1
    for (unsigned round = 0; round < job.rounds; round++) {
#pragma unroll
        for (unsigned i = 0; i < LIVE; i++) {
            sums[i] = __fadd_rn(sums[i], evaluate(FUNCTION, IS_INTRINSIC, x));
            x += job.step;
        }
    }
    float total = 0;
#pragma unroll
    for (unsigned i = 0; i < LIVE; i++) {
        total += sums[i];
    }
    job.totals[thread_index()] = total;
}

using MathKernel = void (*)(MathJob);

template <MathFunction FUNCTION, unsigned... LIVE> MathKernel kernel_for(const MathJob &job) {
    return with_constant<LIVE...>(job.live, [&](auto live) -> MathKernel {
        return job.is_intrinsic ? sum_function<FUNCTION, true, live>
                                : sum_function<FUNCTION, false, live>;
    });
}

MathKernel kernel_of(const MathJob &job) {
    return job.function == MATH_SINE     ? kernel_for<MATH_SINE, MATH_LIVE_VALUES>(job)
           : job.function == MATH_COSINE ? kernel_for<MATH_COSINE, MATH_USUAL_LIVE>(job)
                                         : kernel_for<MATH_EXP, MATH_USUAL_LIVE>(job);
}

} // namespace

size_t math_frame_bytes(MathJob job) {
    cudaFuncAttributes attributes = {};
    cudaFuncGetAttributes(&attributes, kernel_of(job));
    return attributes.localSizeBytes;
}

void draw_math_starts(MathJob job, float low, float high, uint32_t seed) {
    for_each_index(MATH_DISTINCT_THREADS, [=] __device__(size_t i) {
        job.starts[i] = low + (high - low) * static_cast<float>(mb_random_fraction(seed, i));
    });
}

MbKernel launch_math(MathJob job, unsigned threads, cudaStream_t stream) {
    MathKernel kernel = kernel_of(job);
    kernel<<<MATH_THREADS / threads, threads, 0, stream>>>(job);
    return as_kernel(kernel);
}

MbMismatches check_math_totals(MathJob job, float *scratch) {
    for_each_index(MATH_DISTINCT_THREADS, [=] __device__(size_t thread) {
        float sums[MOST_LIVE] = {}, x = job.starts[thread], total = 0;
        for (unsigned i = 0; i < job.rounds * job.live; i++, x += job.step) {
            sums[i % job.live] =
                __fadd_rn(sums[i % job.live], evaluate(job.function, job.is_intrinsic, x));
        }
        for (unsigned i = 0; i < job.live; i++) {
            total += sums[i];
        }
        scratch[thread] = total;
    });
    return count_mismatches(MATH_THREADS, [=] __device__(size_t thread) {
        return job.totals[thread] == scratch[thread % MATH_DISTINCT_THREADS];
    });
}

float largest_math_error(MathJob job) {
    return largest_error(MATH_DISTINCT_THREADS, [=] __device__(size_t thread) {
        float x = job.starts[thread];
        double largest = 0;
        for (unsigned i = 0; i < job.rounds * job.live; i++, x += job.step) {
            double value = evaluate(job.function, job.is_intrinsic, x), wide = x;
            double error = fabs(job.function == MATH_EXP    ? value / exp(wide) - 1
                                : job.function == MATH_SINE ? value - sin(wide)
                                                            : value - cos(wide));
            largest = error > largest || isnan(error) ? error : largest;
        }
        return static_cast<float>(largest);
    });
}
