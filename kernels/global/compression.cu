// Does compressible memory pay?
//
// L2 can compress what it writes to DRAM, in memory that was allocated for that. Kernels need no
// change, so the reads and copies are those of global/stream. This file has the data and the
// scattered reads, and mb_allocate_compressible in library/resources.c shows the allocation.
#include "kernels/global/compression.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256, READS_PER_THREAD = 4;

// Among zeros, one word in so many is not. Otherwise a kernel that read nothing would pass.
constexpr size_t WORDS_PER_MARK = 16 << 10;

// The sum of four uniform numbers is close to a normal distribution.
__device__ float bell_shaped(uint64_t bits) {
    int sum = 0;
    for (unsigned shift = 0; shift < 64; shift += 16) {
        sum += static_cast<int16_t>(bits >> shift);
    }
    return __fmul_rn(static_cast<float>(sum), 1 / 37837.2F);
}

__device__ uint32_t word_of(const Data &data, size_t index) {
    uint64_t bits = mb_random_bits(data.seed, index);
    switch (data.kind) {
    case DATA_ZEROS:
        return index % WORDS_PER_MARK == 0 ? static_cast<uint32_t>(bits) : 0;
    case DATA_INTEGERS:
        return bits % 256;
    case DATA_FLOATS:
        return __float_as_uint(bell_shaped(bits));
    case DATA_RELU:
        return __float_as_uint(fmaxf(bell_shaped(bits), 0));
    default:
        return static_cast<uint32_t>(bits);
    }
}

__device__ size_t scattered_index(const Data &data, size_t read) {
    return __umul64hi(mb_random_bits(~data.seed, read), data.count);
}

__global__ void read_scattered(Data data, uint32_t *checksum) {
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < READS_PER_THREAD; i++) {
        sum += data.words[scattered_index(data, thread_index() * READS_PER_THREAD + i)];
    }
    add_to_checksum(checksum, sum);
}

} // namespace

void fill_data(Data data) {
    for_each_index(data.count, [=] __device__(size_t i) { data.words[i] = word_of(data, i); });
}

MbKernel launch_scattered_reads(Data data, uint32_t *checksum, cudaStream_t stream) {
    read_scattered<<<SCATTERED_READS / (THREADS * READS_PER_THREAD), THREADS, 0, stream>>>(
        data, checksum);
    return as_kernel(read_scattered);
}

uint32_t expected_sum(Data data) {
    return wrapping_sum(data.count, [=] __device__(size_t i) { return word_of(data, i); });
}

uint32_t expected_scattered_sum(Data data) {
    return wrapping_sum(SCATTERED_READS, [=] __device__(size_t read) {
        return word_of(data, scattered_index(data, read));
    });
}

MbMismatches check_copy_of(Data data, const uint32_t *copy) {
    return count_mismatches(data.count,
                            [=] __device__(size_t i) { return copy[i] == word_of(data, i); });
}
