// What does a thread's own array cost?
//
// With indices known at compile time it lives in registers. Any other index sends it to local
// memory, which is global memory laid out so that a warp's threads are neighbours at the same
// index. Threads that use different indices therefore touch different sectors.
#include "kernels/local/array.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

// Odd, so that the running product forgets no word.
__device__ uint32_t initial_word(uint32_t seed, uint32_t thread, uint32_t index) {
    uint32_t word = (thread * 256 + index + seed) * 0x9E3779B1;
    return (word ^ word >> 15) * 0x85EBCA77 | 1;
}

// A round reads word (i ^ shuffle) as its i-th. The seed keeps the compiler from knowing it.
__device__ uint32_t shuffle_of(ArrayKind kind, uint32_t seed, uint32_t thread, uint32_t round) {
    return kind == ARRAY_STATIC ? 0 : seed + round + (kind == ARRAY_UNIFORM ? 0 : thread % WARP);
}

template <ArrayKind KIND, unsigned WORDS>
__global__ void __launch_bounds__(ARRAY_BLOCK_THREADS) use_array(ThreadArrays arrays) {
    extern __shared__ uint32_t in_shared[];
    uint32_t own[WORDS];
    uint32_t thread = thread_index();
    // Both are laid out as local memory is. In shared memory that gives each thread its own bank.
    uint32_t *in_global = arrays.in_global + size_t{thread / WARP} * WARP * WORDS + thread % WARP;
    auto word = [&](uint32_t index) -> uint32_t & {
        return KIND == ARRAY_SHARED   ? in_shared[index * ARRAY_BLOCK_THREADS + threadIdx.x]
               : KIND == ARRAY_GLOBAL ? in_global[index * WARP]
                                      : own[index];
    };
    constexpr unsigned UNROLL = KIND == ARRAY_STATIC ? WORDS : 8;
#pragma unroll UNROLL
    for (unsigned i = 0; i < WORDS; i++) {
        word(i) = initial_word(arrays.seed, thread, i);
    }
    uint32_t result = 0;
#pragma unroll 1
    for (unsigned round = 0; round < ARRAY_READS_PER_THREAD / WORDS; round++) {
        uint32_t shuffle = shuffle_of(KIND, arrays.seed, thread, round) % WORDS;
#pragma unroll UNROLL
        for (unsigned i = 0; i < WORDS; i++) {
            uint32_t value = word(i ^ shuffle);
            result = result * value + value;
        }
    }
    arrays.results[thread] = result;
}

using ArrayKernel = void (*)(ThreadArrays);

template <unsigned WORDS = 256> ArrayKernel kernel_for(const ThreadArrays &arrays) {
    if constexpr (WORDS > 8) {
        if (arrays.words < WORDS) {
            return kernel_for<WORDS / 2>(arrays);
        }
    }
    const ArrayKernel kernels[] = {use_array<ARRAY_STATIC, WORDS>, use_array<ARRAY_UNIFORM, WORDS>,
                                   use_array<ARRAY_DIVERGENT, WORDS>,
                                   use_array<ARRAY_SHARED, WORDS>, use_array<ARRAY_GLOBAL, WORDS>};
    return kernels[arrays.kind];
}

} // namespace

MbKernel launch_thread_arrays(ThreadArrays arrays, cudaStream_t stream) {
    ArrayKernel kernel = kernel_for(arrays);
    size_t shared_bytes =
        arrays.kind == ARRAY_SHARED ? arrays.words * sizeof(uint32_t) * ARRAY_BLOCK_THREADS : 0;
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<arrays.blocks, ARRAY_BLOCK_THREADS, shared_bytes, stream>>>(arrays);
    return as_kernel(kernel);
}

MbMismatches check_thread_arrays(ThreadArrays arrays) {
    return count_mismatches(
        size_t{arrays.blocks} * ARRAY_BLOCK_THREADS, [=] __device__(size_t thread) {
            uint32_t expected = 0;
            for (unsigned read = 0; read < ARRAY_READS_PER_THREAD; read++) {
                uint32_t index =
                    read ^ shuffle_of(arrays.kind, arrays.seed, thread, read / arrays.words);
                expected = (expected + 1) * initial_word(arrays.seed, thread, index % arrays.words);
            }
            return arrays.results[thread] == expected;
        });
}
