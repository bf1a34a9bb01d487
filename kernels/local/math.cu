// Does sinf use local memory, and is __sinf worth its error?
//
// sinf can touch local memory for two reasons. Past |x| = 105615 it reduces its argument with a
// small array, which only Blackwell's code keeps in registers. And at any argument it needs more
// registers than __sinf, so under a register cap it pushes the caller's live values out sooner. One
// call in a kernel shows neither, so this one has many.
//
// The remedies are a short argument reduction before __sinf, spilling to shared memory, and more
// registers.
//   __sinf-reduced  Two FMAs reduce the argument first.
//   *-shared        Values spill to shared memory, which needs CUDA 13.0.
//   *-uncapped      There is no cap of 32 registers.
//
// The sums are checked bit for bit, and every argument's error against double precision.
#include "kernels/local/math.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned REGISTER_CAP = 32; // what 2048 threads on an SM leave for each
constexpr unsigned MOST_LIVE = 48;

// Subtracts the nearest multiple of 2 pi, which is split into two floats. The first FMA is exact.
// Adding 1.5 * 2^23 rounds to a whole number without rintf, which would occupy the unit of __sinf.
__device__ __forceinline__ float reduced_sine(float x) {
    constexpr float ROUNDER = 12582912, TURNS_PER_RADIAN = 0.15915494F;
    constexpr float TURN_HIGH = 6.2831855F, TURN_LOW = -1.7484555e-7F;
    float turns = fmaf(x, TURNS_PER_RADIAN, ROUNDER) - ROUNDER;
    return __sinf(fmaf(turns, -TURN_LOW, fmaf(turns, -TURN_HIGH, x)));
}

__device__ __forceinline__ float evaluate(MathFunction function, bool is_intrinsic, float x) {
    switch (function) {
    case MATH_SINE:
        return is_intrinsic ? __sinf(x) : sinf(x);
    case MATH_COSINE:
        return is_intrinsic ? __cosf(x) : cosf(x);
    case MATH_EXP:
        return is_intrinsic ? __expf(x) : expf(x);
    default:
        return reduced_sine(x);
    }
}

// __fadd_rn is never fused with a multiplication, so the check can repeat the sums exactly.
template <MathFunction FUNCTION, bool IS_INTRINSIC, unsigned LIVE>
__device__ __forceinline__ void sum_values(const MathJob &job) {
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

template <MathFunction FUNCTION, bool IS_INTRINSIC, unsigned LIVE>
__global__ void __maxnreg__(REGISTER_CAP) sum_function(MathJob job) {
    sum_values<FUNCTION, IS_INTRINSIC, LIVE>(job);
}

// The assembler sizes the shared memory for the largest block, so it needs launch bounds to use it
// well. They give the same cap, where an SM holds 2048 threads.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
#define CAP_BY_BOUNDS __launch_bounds__(128, 16)
#else
#define CAP_BY_BOUNDS __maxnreg__(REGISTER_CAP)
#endif

template <bool IS_INTRINSIC, unsigned LIVE>
__global__ void CAP_BY_BOUNDS sum_with_shared_spills(MathJob job) {
#if CUDART_VERSION >= 13000
    asm volatile(".pragma \"enable_smem_spilling\";");
    sum_values<MATH_SINE, IS_INTRINSIC, LIVE>(job);
#endif
}

template <bool IS_INTRINSIC, unsigned LIVE> __global__ void sum_without_cap(MathJob job) {
    sum_values<MATH_SINE, IS_INTRINSIC, LIVE>(job);
}

using MathKernel = void (*)(MathJob);

template <bool IS_INTRINSIC> MathKernel kernel_for(const MathJob &job) {
    switch (job.method.function) {
    case MATH_SINE:
        return with_constant<MATH_LIVE_VALUES>(job.live, [&](auto live) {
            const MathKernel kernels[] = {sum_function<MATH_SINE, IS_INTRINSIC, live>,
                                          sum_with_shared_spills<IS_INTRINSIC, live>,
                                          sum_without_cap<IS_INTRINSIC, live>};
            return kernels[job.method.spills];
        });
    case MATH_COSINE:
        return sum_function<MATH_COSINE, IS_INTRINSIC, MATH_USUAL_LIVE>;
    case MATH_EXP:
        return sum_function<MATH_EXP, IS_INTRINSIC, MATH_USUAL_LIVE>;
    default:
        return sum_function<MATH_REDUCED_SINE, true, MATH_USUAL_LIVE>;
    }
}

MathKernel kernel_of(const MathJob &job) {
    return job.method.is_intrinsic ? kernel_for<true>(job) : kernel_for<false>(job);
}

} // namespace

cudaFuncAttributes math_kernel_attributes(MathJob job) {
    cudaFuncAttributes attributes = {};
    cudaFuncGetAttributes(&attributes, kernel_of(job));
    return attributes;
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
            sums[i % job.live] = __fadd_rn(
                sums[i % job.live], evaluate(job.method.function, job.method.is_intrinsic, x));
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
            double value = evaluate(job.method.function, job.method.is_intrinsic, x), wide = x;
            double error = fabs(job.method.function == MATH_EXP      ? value / exp(wide) - 1
                                : job.method.function == MATH_COSINE ? value - cos(wide)
                                                                     : value - sin(wide));
            largest = error > largest || isnan(error) ? error : largest;
        }
        return static_cast<float>(largest);
    });
}

// Positive floats are ordered as their bits are.
float end_of_reduced_range(double error) {
    constexpr uint32_t BITS_OF_2_TO_26 = (127 + 26) << 23;
    MbMismatches found = count_mismatches(BITS_OF_2_TO_26, [=] __device__(size_t bits) {
        float x = __uint_as_float(bits);
        double exact = sin(double{x});
        return fabs(reduced_sine(x) - exact) < error && fabs(reduced_sine(-x) + exact) < error;
    });
    uint32_t bits = found.wrong ? found.first_wrong : BITS_OF_2_TO_26;
    float end;
    memcpy(&end, &bits, sizeof end);
    return end;
}
