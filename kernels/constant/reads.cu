// When is constant memory faster than global memory?
//
// The constant cache serves a warp one address at a time, and hands the word to every thread that
// asked for it. L1 serves any 32 words of a line at once. Where the compiler knows that all
// threads share an address, it mostly uses uniform loads or constant operands, which take no such
// request. For sm_120, nvcc 13.0 reads fixed addresses by ordinary requests, two words at a time.
//
// A table that overflows the cache is read as fast as a small one if a barrier now and then keeps
// the warps on the same lines.
//
// In constant/bandwidth, all threads read the same word:
//   broadcast          The index is hidden: the compiler cannot see that all threads share it.
//                      -8-byte and -16-byte are wider reads, and -synced adds a barrier per 2 KiB.
//   broadcast-uniform  The compiler can see that. It has the barrier, except in -unsynced.
//   broadcast-fixed    The compiler even knows each address.
//
// constant/broadcast and the memory map use the hidden index, since the request counters see no
// other. The map's rate for L1.5 is that of a table which lives there: warps that stay together
// share their misses, so L1 still serves most requests.
#include "kernels/constant/reads.h"

#include <membench/device.cuh>

using namespace membench;

namespace {

__constant__ __align__(16) uint32_t constant_table[CONSTANT_BYTES / sizeof(uint32_t)];

template <bool FROM_CONSTANT, unsigned ROW_WORDS, bool HAS_BARRIER = false>
__global__ void __launch_bounds__(CONSTANT_THREADS)
    read_table(TableReads reads, uint32_t *checksum) {
    unsigned column = threadIdx.x % WARP % reads.addresses, first = 0;
    uint32_t sum = 0;
#pragma unroll 2
    for (unsigned round = 0; round < reads.rounds; round++) {
        const uint32_t *words = (FROM_CONSTANT ? constant_table : reads.table) + (first + column);
#pragma unroll
        for (unsigned i = 0; i < CONSTANT_READS_PER_ROUND; i++) {
            sum += words[i * ROW_WORDS];
        }
        first += CONSTANT_READS_PER_ROUND * ROW_WORDS;
        first = first == reads.table_words ? 0 : first;
        if (HAS_BARRIER && (round + 1) % ROUNDS_PER_BARRIER == 0) {
            __syncthreads();
        }
    }
    add_to_checksum(checksum, sum);
}

// The hidden index again, with reads of 8 or 16 bytes. A request delivers up to 8.
template <typename Vector, bool HAS_BARRIER>
__global__ void __launch_bounds__(CONSTANT_THREADS)
    read_vectors(TableReads reads, uint32_t *checksum) {
    constexpr unsigned WORDS = sizeof(Vector) / sizeof(uint32_t);
    constexpr unsigned READS = CONSTANT_READS_PER_ROUND / WORDS;
    const auto *table = reinterpret_cast<const Vector *>(constant_table);
    unsigned column = threadIdx.x % WARP % reads.addresses, first = 0;
    uint32_t sum = 0;
#pragma unroll 1
    for (unsigned done = 0; done < reads.rounds; done += ROUNDS_PER_BARRIER) {
#pragma unroll 4
        for (unsigned round = 0; round < ROUNDS_PER_BARRIER; round++) {
            const Vector *vectors = table + (first + column);
#pragma unroll
            for (unsigned i = 0; i < READS; i++) {
                sum += sum_of(vectors[i]);
            }
            first = first + READS == reads.table_words / WORDS ? 0 : first + READS;
        }
        if (HAS_BARRIER) {
            __syncthreads();
        }
    }
    add_to_checksum(checksum, sum);
}

// Nothing in the index depends on the thread, and the compiler can see that it is aligned.
template <bool HAS_BARRIER>
__global__ void __launch_bounds__(CONSTANT_THREADS)
    read_uniformly(TableReads reads, uint32_t *checksum) {
    unsigned row = 0, rows = reads.table_words / CONSTANT_READS_PER_ROUND;
    // The weight is 1, but each thread must work with its own: else one could add for the warp.
    uint32_t sum = 0, weight = 1 + threadIdx.x % WARP % reads.addresses;
#pragma unroll 1
    for (unsigned done = 0; done < reads.rounds; done += ROUNDS_PER_BARRIER) {
#pragma unroll 4
        for (unsigned round = 0; round < ROUNDS_PER_BARRIER; round++) {
#pragma unroll
            for (unsigned i = 0; i < CONSTANT_READS_PER_ROUND; i++) {
                sum = sum * weight + constant_table[row * CONSTANT_READS_PER_ROUND + i];
            }
            row = row + 1 == rows ? 0 : row + 1;
        }
        if (HAS_BARRIER) {
            __syncthreads();
        }
    }
    add_to_checksum(checksum, sum);
}

// Sums of floats cannot be regrouped, so each word is an operand of an addition in every lap.
template <unsigned WORDS>
__global__ void __launch_bounds__(CONSTANT_THREADS)
    read_fixed(TableReads reads, uint32_t *checksum) {
    float sum = 0;
#pragma unroll 1
    for (unsigned lap = 0; lap < reads.rounds * CONSTANT_READS_PER_ROUND / WORDS; lap++) {
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            sum += __uint_as_float(constant_table[i]);
        }
    }
    add_to_checksum(checksum, __float_as_uint(sum));
}

} // namespace

void copy_table_to_constant(TableReads reads, cudaStream_t stream) {
    cudaMemcpyToSymbolAsync(constant_table, reads.table, reads.table_words * sizeof(uint32_t), 0,
                            cudaMemcpyDeviceToDevice, stream);
}

MbKernel launch_table_reads(TableReads reads, uint32_t *checksum, cudaStream_t stream) {
    void (*const kernels[])(TableReads, uint32_t *) = {
        read_table<false, WARP>,
        read_table<true, WARP>,
        read_table<true, 1>,
        read_uniformly<true>,
        with_constant<FIXED_TABLE_WORDS>(reads.table_words, [](auto n) { return read_fixed<n>; }),
        read_table<true, 1, true>,
        read_uniformly<false>};
    bool is_synced = reads.path == CONSTANT_HIDDEN_SYNCED;
    auto kernel = kernels[reads.path];
    if (reads.read_words == 2) {
        kernel = is_synced ? read_vectors<uint2, true> : read_vectors<uint2, false>;
    } else if (reads.read_words == 4) {
        kernel = read_vectors<uint4, false>;
    }
    kernel<<<reads.blocks, CONSTANT_THREADS, 0, stream>>>(reads, checksum);
    return as_kernel(kernel);
}
