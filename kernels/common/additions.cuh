// What the kernels of global/atomics and shared/atomics have in common.
#pragma once

#include "kernels/common/additions.h"

#include <membench/device.cuh>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Like atomicAdd, but the lanes that have the same index first add up their amounts, and only one
// of them goes to memory. `peers` has a bit for each of those lanes. Every lane of the warp must
// call it, in a 1D block.
template <typename T>
__device__ void add_combined(T *sums, uint32_t index, T amount, unsigned peers) {
    using namespace membench;
    unsigned lane = threadIdx.x % WARP;
    // The peers form a list. In each step a lane adds the next one's amount and then skips it, so
    // five steps are enough for 32 peers, and a warp without peers takes none.
    int next = __ffs(peers & (~1U << lane)) - 1;
    while (__any_sync(WHOLE_WARP, next >= 0)) {
        T next_amount = __shfl_sync(WHOLE_WARP, amount, next);
        int after_next = __shfl_sync(WHOLE_WARP, next, next);
        if (next >= 0) {
            amount += next_amount;
            next = after_next;
        }
    }
    if (lane == __ffs(peers) - 1) {
        atomicAdd(&sums[index], amount);
    }
}

template <typename T> __device__ void add_combined(T *sums, uint32_t index, T amount) {
    add_combined(sums, index, amount, __match_any_sync(membench::WHOLE_WARP, index));
}

template <typename T> __device__ constexpr bool has_atomic_add() {
#if __CUDA_ARCH__ >= 900
    return true;
#elif __CUDA_ARCH__ >= 800
    return !std::is_same_v<T, float2> && !std::is_same_v<T, float4>;
#else
    return std::is_arithmetic_v<T> || std::is_same_v<T, __half2>;
#endif
}

// A whole number as a T. The parts of a vector differ, so that the check tells them apart.
template <typename T> __device__ T as_sum(int n) {
    if constexpr (std::is_same_v<T, float4>) {
        return make_float4(n, -n, 2 * n, -2 * n);
    } else if constexpr (std::is_same_v<T, float2>) {
        return make_float2(n, -n);
    } else if constexpr (std::is_same_v<T, __half2> || std::is_same_v<T, __nv_bfloat162>) {
        return T(static_cast<float>(n), static_cast<float>(-n));
    } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
        return T(static_cast<float>(n));
    } else {
        return static_cast<T>(n);
    }
}

// Calls add(address, amount) for each of this thread's additions.
template <typename T, typename Add>
__device__ void for_each_addition(Additions additions, Add add) {
    uint32_t thread = membench::thread_index(), draw = first_draw(additions, thread);
    int step = thread & additions.zero_mask ? 0 : 1;
    T up = as_sum<T>(step), down = as_sum<T>(-step);
#pragma unroll 4
    for (unsigned round = 0; round < additions.rounds; round++) {
        draw = next_draw(draw);
        add(address_of(additions, draw), adds_minus_one(draw) ? down : up);
    }
}
