#pragma once

#include <membench/resources.h>

// The sum of `count` words, which are floats or else wrapping integers.
typedef struct {
    const void *words; // aligned to 16 bytes
    size_t count;
    bool is_float;
    void *sum;
} Reduction;

// How a block adds up its threads' sums. The blocks' sums are then reduced by further launches,
// except with BY_SHUFFLES_AND_ATOMIC.
typedef enum {
    BY_TREE,
    BY_SHUFFLES,
    BY_REDUX, // for integers only
    BY_SHARED_ATOMICS,
    BY_SHUFFLES_AND_ATOMIC,
} ReduceMethod;

typedef struct {
    unsigned threads; // a power of two, from 32 to 1024
    unsigned words;   // per thread: 1, 8, 16 or 64
} ReduceShape;

// Room for the blocks' sums of all launches.
static inline size_t reduce_scratch_bytes(size_t count, unsigned least_words_per_block) {
    return (2 * (count / least_words_per_block) + 64) * sizeof(uint32_t);
}

MB_EXTERN_C MbKernel launch_reduction(Reduction reduction, ReduceMethod method, ReduceShape shape,
                                      void *scratch, cudaStream_t stream);

// The same by CUB. Without `scratch`, it only returns the bytes that it needs there.
MB_EXTERN_C size_t launch_cub_reduction(Reduction reduction, void *scratch, size_t scratch_bytes,
                                        cudaStream_t stream);

// Fills `words`, and returns the bits of their sum.
MB_EXTERN_C uint32_t make_reduction_input(void *words, size_t count, bool is_float, uint32_t seed);
