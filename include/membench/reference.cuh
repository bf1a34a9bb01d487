// Plain loops on the GPU, for making inputs and checking outputs. Nothing here is for timed code.
// Each takes a function object of an index; a __device__ lambda needs `nvcc --extended-lambda`.
// Those that return a result wait for the GPU.
#pragma once

#include <membench/device.cuh>

#include <algorithm>
#include <cstring>

namespace membench {

__device__ inline float input_float(uint32_t seed, uint64_t index) {
    return __uint_as_float(mb_input_word(seed, index));
}

namespace reference_detail {

struct Tally {
    unsigned long long sum, least;
    unsigned largest_bits;
};

// Each file that includes this has its own, so all that uses it is static.
static __device__ Tally tally;

template <typename Body> static __global__ void for_each_kernel(size_t count, Body body) {
    for (size_t i = thread_index(); i < count; i += size_t{gridDim.x} * blockDim.x) {
        body(i);
    }
}

// `body` adds index i to a thread's own tally.
template <typename Body> static __global__ void tally_kernel(size_t count, Body body) {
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

template <typename Body> static Tally take_tally(size_t count, Body body) {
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

} // namespace reference_detail

template <typename Body> static void for_each_index(size_t count, Body body) {
    reference_detail::for_each_kernel<<<reference_detail::reference_blocks(count), 256>>>(count,
                                                                                          body);
}

template <typename IsRight> static MbMismatches count_mismatches(size_t count, IsRight is_right) {
    auto result =
        reference_detail::take_tally(count, reference_detail::CountWrong<IsRight>{is_right});
    return {count, result.sum, result.least};
}

template <typename Term> static uint32_t wrapping_sum(size_t count, Term term) {
    return static_cast<uint32_t>(
        reference_detail::take_tally(count, reference_detail::AddUp<Term>{term}).sum);
}

// The largest magnitude, or NaN if there is one.
template <typename Error> static float largest_error(size_t count, Error error) {
    unsigned bits = reference_detail::take_tally(count, reference_detail::KeepLargest<Error>{error})
                        .largest_bits;
    float largest;
    memcpy(&largest, &bits, sizeof largest);
    return largest;
}

} // namespace membench
