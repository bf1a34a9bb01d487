// How much does a cache fetch when a load misses?
//
// One thread misses at the start of a line, and then times a load a little further on. That one is
// fast only if the miss brought its word along.
//
// The variants l1, texture, constant and l2 name the cache. l2-store instead stores so many bytes
// to a cold line, and times a load of them.
#include "kernels/cache/fetch.h"

#include "kernels/cache/paths.cuh"

using namespace membench;

namespace {

constexpr unsigned PAIR_WORDS = PAIR_STRIDE_BYTES / sizeof(uint32_t);

// The store needs the word, and the clock is read after the store.
__device__ uint32_t clock_after(uint32_t word) {
    __shared__ volatile uint32_t sink;
    sink = word;
    return clock();
}

template <LoadPath PATH> __global__ void load_twice(Pairs pairs, PairsResult *result) {
    PairsResult own = {};
#pragma unroll 1
    for (unsigned pair = threadIdx.x; pair < pairs.count; pair++) {
        uint32_t began = clock();
        uint32_t first = read_word<PATH>(pairs.source, pair * PAIR_WORDS);
        uint32_t between = clock_after(first);
        uint32_t second = read_word<PATH>(pairs.source, pair * PAIR_WORDS + pairs.offset_bytes / 4 +
                                                            zero_after(first));
        own.second_cycles += clock_after(second) - between;
        own.first_cycles += between - began;
        own.sum += first + second;
    }
    *result = own;
}

// A sector that was stored whole is in L2 at once. The rest of a partial one must come from DRAM.
__global__ void store_then_load(Pairs pairs, PairsResult *result) {
    PairsResult own = {};
#pragma unroll 1
    for (unsigned pair = 0; pair < pairs.count; pair++) {
        for (unsigned word = threadIdx.x; word < pairs.offset_bytes / 4; word += WARP) {
            unsigned index = pair * PAIR_WORDS + word;
            pairs.source.words[index] = mb_input_word(pairs.source.seed, index);
        }
        __syncwarp();
        uint32_t began = clock();
        uint32_t word = read_word<BY_L2_LOAD>(pairs.source, pair * PAIR_WORDS);
        own.second_cycles += clock_after(word) - began;
        own.sum += word;
    }
    if (threadIdx.x == 0) {
        *result = own;
    }
}

__global__ void fill_l2(Pairs pairs) {
    for (unsigned load = threadIdx.x; load < 2 * pairs.count; load += blockDim.x) {
        clock_after(read_word<BY_L2_LOAD>(pairs.source, load / 2 * PAIR_WORDS +
                                                            load % 2 * pairs.offset_bytes / 4));
    }
}

} // namespace

void set_pair_constants(const uint32_t *words) {
    copy_to_constant(words);
}

void launch_l2_fill(Pairs pairs, cudaStream_t stream) {
    fill_l2<<<1, 1, 0, stream>>>(pairs);
}

MbKernel launch_pairs(Pairs pairs, PairsResult *result, cudaStream_t stream) {
    auto kernel = pairs.stores_first
                      ? store_then_load
                      : with_path(pairs.source.path, [](auto path) { return load_twice<path>; });
    kernel<<<1, pairs.stores_first ? WARP : 1, 0, stream>>>(pairs, result);
    return as_kernel(kernel);
}
