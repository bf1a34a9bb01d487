// Plain loops on the GPU, for making inputs and checking outputs. Nothing here is timed.
#pragma once

#include "kernels/common/kernel.cuh"
#include "kernels/common/random.h"

#include <algorithm>

__device__ inline float input_float(uint32_t seed, uint64_t index) {
    return __uint_as_float(input_word(seed, index));
}

namespace {

struct Tally {
    unsigned long long sum, least;
    unsigned largest_bits;
};

__device__ Tally tally;

template <typename Body> __global__ void for_each_kernel(size_t count, Body body) {
    for (size_t i = thread_index(); i < count; i += size_t{gridDim.x} * blockDim.x) {
        body(i);
    }
}

// `body` adds index i to a thread's own tally.
template <typename Body> __global__ void tally_kernel(size_t count, Body body) {
    Tally mine = {0, ~0ULL, 0};
    for (size_t i = thread_index(); i < count; i += size_t{gridDim.x} * blockDim.x) {
        body(i, mine);
    }
    if (mine.sum || mine.largest_bits) {
        atomicAdd(&tally.sum, mine.sum);
        atomicMin(&tally.least, mine.least);
        atomicMax(&tally.largest_bits, mine.largest_bits);
    }
}

inline unsigned reference_blocks(size_t count) {
    return std::clamp(blocks_for(count, 256), 1U, 2048U);
}

template <typename Body> Tally take_tally(size_t count, Body body) {
    Tally result = {0, ~0ULL, 0};
    cudaMemcpyToSymbol(tally, &result, sizeof result);
    tally_kernel<<<reference_blocks(count), 256>>>(count, body);
    cudaMemcpyFromSymbol(&result, tally, sizeof result);
    return result;
}

template <typename IsRight> struct CountWrong {
    IsRight is_right;
    __device__ void operator()(size_t i, Tally &mine) const {
        if (!is_right(i)) {
            mine.sum++;
            mine.least = min(mine.least, static_cast<unsigned long long>(i));
        }
    }
};

template <typename Term> struct AddUp {
    Term term;
    __device__ void operator()(size_t i, Tally &mine) const {
        mine.sum += term(i);
    }
};

// Positive floats are ordered as their bits are, and NaN comes above them all.
template <typename Error> struct KeepLargest {
    Error error;
    __device__ void operator()(size_t i, Tally &mine) const {
        mine.largest_bits = max(mine.largest_bits, __float_as_uint(error(i)) & 0x7FFFFFFF);
    }
};

template <typename Body> void for_each_index(size_t count, Body body) {
    for_each_kernel<<<reference_blocks(count), 256>>>(count, body);
}

template <typename IsRight> Mismatches count_mismatches(size_t count, IsRight is_right) {
    Tally result = take_tally(count, CountWrong<IsRight>{is_right});
    return {count, result.sum, result.least};
}

template <typename Term> uint32_t wrapping_sum(size_t count, Term term) {
    return static_cast<uint32_t>(take_tally(count, AddUp<Term>{term}).sum);
}

// The largest magnitude, or NaN if there is one.
template <typename Error> float largest_error(size_t count, Error error) {
    unsigned bits = take_tally(count, KeepLargest<Error>{error}).largest_bits;
    float largest;
    memcpy(&largest, &bits, sizeof largest);
    return largest;
}

} // namespace
