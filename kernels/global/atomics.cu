// What does contention cost an atomicAdd in global memory, by type?
//
// L2 does the arithmetic, and where the result is not used, the thread does not wait for it. The
// function that combines within the warp is in kernels/common/additions.cuh.
//
// Most variants are named after their type. The others are remedies:
//   f32-combined            Each warp first adds up what goes to one address.
//   f32-padded              Each float has a line to itself.
//   half2-red, bf16-paired  They use the `red` instruction, which fetches no old value.
//
// A compare-and-swap loop slows down with the number of threads that contend. bf16 makes only 1024
// additions to one address, so a full grid would be slower still.
#include "kernels/global/atomics.h"

#include "kernels/common/additions.cuh"

using namespace membench;

namespace {

// The atomicAdd of a __half2 always fetches the old value. `red` does not.
__device__ void add_by_red(__half2 *sums, uint32_t index, __half2 amount) {
    uint32_t bits;
    memcpy(&bits, &amount, sizeof bits);
    asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(&sums[index]), "r"(bits) : "memory");
}

// The atomicAdd of a single bfloat16 is a compare-and-swap loop. This adds to a pair instead, with
// -0 for the neighbour, which changes no number. The table must consist of whole, aligned pairs.
__device__ void add_by_red(__nv_bfloat16 *sums, uint32_t index, __nv_bfloat16 amount) {
#if __CUDA_ARCH__ >= 900
    uint32_t own = __bfloat16_as_ushort(amount), minus_zero = 0x8000;
    uint32_t bits = index % 2 ? own << 16 | minus_zero : minus_zero << 16 | own;
    asm volatile("red.global.add.noftz.bf16x2 [%0], %1;" ::"l"(&sums[index & ~1U]), "r"(bits)
                 : "memory");
#endif
}

template <typename T, AddMethod METHOD>
__global__ void add_to_global(Additions additions, T *sums) {
    for_each_addition<T>(additions, [&](uint32_t address, [[maybe_unused]] T amount) {
        [[maybe_unused]] uint32_t index = address * additions.spacing;
        if constexpr (METHOD == ADD_COMBINED) {
            add_combined(sums, index, amount);
        } else if constexpr (METHOD == ADD_BY_RED) {
            add_by_red(sums, index, amount);
        } else if constexpr (has_atomic_add<T>()) {
            atomicAdd(&sums[index], amount);
        }
    });
}

} // namespace

MbKernel launch_global_additions(Additions additions, void *sums, cudaStream_t stream) {
    auto launch = [&](auto *kernel) {
        void *arguments[] = {&additions, &sums};
        cudaLaunchKernel(kernel, additions.blocks, additions.threads, arguments, 0, stream);
        return as_kernel(kernel);
    };
    bool is_plain = additions.method == ADD_PLAINLY;
    switch (additions.type) {
    case SUM_U32:
        return launch(add_to_global<unsigned, ADD_PLAINLY>);
    case SUM_U64:
        return launch(add_to_global<unsigned long long, ADD_PLAINLY>);
    case SUM_F32:
        return launch(is_plain ? add_to_global<float, ADD_PLAINLY>
                               : add_to_global<float, ADD_COMBINED>);
    case SUM_F64:
        return launch(add_to_global<double, ADD_PLAINLY>);
    case SUM_HALF2:
        return launch(is_plain ? add_to_global<__half2, ADD_PLAINLY>
                               : add_to_global<__half2, ADD_BY_RED>);
    case SUM_BF16:
        return launch(is_plain ? add_to_global<__nv_bfloat16, ADD_PLAINLY>
                               : add_to_global<__nv_bfloat16, ADD_BY_RED>);
    case SUM_BF16X2:
        return launch(add_to_global<__nv_bfloat162, ADD_PLAINLY>);
    case SUM_FLOAT2:
        return launch(add_to_global<float2, ADD_PLAINLY>);
    default:
        return launch(add_to_global<float4, ADD_PLAINLY>);
    }
}
