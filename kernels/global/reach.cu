// Do random reads slow down when a table is larger than the TLB reaches?
//
// The remedy is to go through the indices several times, and to serve in each pass only those that
// fall into one window of the table.
//   direct    One pass over the whole table.
//   windowed  Two to four passes. The indices are hashed, so a pass reads no array of them.
#include "kernels/global/reach.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256, READS_PER_THREAD = 4;

__device__ size_t index_of(const RandomReads &reads, size_t read) {
    return __umul64hi(mb_random_bits(~reads.seed, read), reads.words);
}

__global__ void read_window(RandomReads reads, size_t first, size_t end, uint32_t *checksum) {
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < READS_PER_THREAD; i++) {
        size_t index = index_of(reads, thread_index() * READS_PER_THREAD + i);
        sum += index >= first && index < end ? reads.table[index] : 0;
    }
    add_to_checksum(checksum, sum);
}

} // namespace

MbKernel launch_random_reads(RandomReads reads, unsigned windows, uint32_t *checksum,
                             cudaStream_t stream) {
    for (size_t window = 0; window < windows; window++) {
        read_window<<<reads.reads / (THREADS * READS_PER_THREAD), THREADS, 0, stream>>>(
            reads, reads.words * window / windows, reads.words * (window + 1) / windows, checksum);
    }
    return as_kernel(read_window);
}

uint32_t expected_random_sum(RandomReads reads) {
    return wrapping_sum(reads.reads, [=] __device__(size_t read) {
        return mb_input_word(reads.seed, index_of(reads, read));
    });
}
