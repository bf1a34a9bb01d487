// Small things that measured kernels and their launchers use.
#pragma once

#include <membench/random.h>

#include <cuda_runtime.h>
#include <type_traits>

namespace membench {

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = 0xFFFFFFFF;

inline unsigned blocks_for(size_t items, size_t items_per_block) {
    return static_cast<unsigned>((items + items_per_block - 1) / items_per_block);
}

__device__ inline size_t thread_index() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// One clock for all SMs, whatever their frequency.
__device__ inline uint64_t nanoseconds_now() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

template <typename T> __device__ T *row_at(T *rows, size_t pitch_bytes, size_t y) {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    return reinterpret_cast<T *>(reinterpret_cast<Byte *>(rows) + y * pitch_bytes);
}

__device__ inline uint32_t sum_of(uint32_t word) {
    return word;
}

__device__ inline uint32_t sum_of(uint2 words) {
    return words.x + words.y;
}

__device__ inline uint32_t sum_of(uint4 words) {
    return words.x + words.y + words.z + words.w;
}

// `slots` are from mb_allocate_checksum. Every thread of the warp must call it, in a 1D grid.
__device__ inline void add_to_checksum(uint32_t *slots, uint32_t sum) {
#if __CUDA_ARCH__ >= 800
    sum = __reduce_add_sync(WHOLE_WARP, sum);
#else
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(WHOLE_WARP, sum, distance);
    }
#endif
    if (threadIdx.x % WARP == 0) {
        unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
        atomicAdd(&slots[warp % MB_CHECKSUM_SLOTS * MB_CHECKSUM_SLOT_WORDS], sum);
    }
}

// A block gets more than 48 KiB of dynamic shared memory only by asking.
template <typename Function> void allow_shared_bytes(Function *kernel, size_t bytes) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         static_cast<int>(bytes));
}

inline unsigned device_attribute(cudaDeviceAttr which) {
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

// How many blocks the current GPU can hold at once.
template <typename Function>
unsigned resident_blocks(Function *kernel, unsigned threads, size_t shared_bytes = 0) {
    int blocks_per_sm = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, threads, shared_bytes);
    return device_attribute(cudaDevAttrMultiProcessorCount) * blocks_per_sm;
}

template <typename Function> MbKernel as_kernel(Function *kernel) {
    return reinterpret_cast<MbKernel>(kernel);
}

// Calls `use` with whichever of the constants equals `value`, so that a launch shape can become a
// template argument: with_constant<2, 4>(n, [](auto n) { return kernel<n>; }). If none does, the
// last.
template <unsigned FIRST, unsigned... REST, typename Use>
auto with_constant(unsigned value, Use use) {
    if constexpr (sizeof...(REST) > 0) {
        if (value != FIRST) {
            return with_constant<REST...>(value, use);
        }
    }
    return use(std::integral_constant<unsigned, FIRST>{});
}

} // namespace membench
