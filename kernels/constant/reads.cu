// When is constant memory faster than global memory?
//
// The constant cache serves a warp one address at a time, and hands the word to every thread that
// asked for it. L1 serves any 32 words of a line at once.
#include "kernels/constant/reads.h"

#include <membench/device.cuh>

using namespace membench;

namespace {

__constant__ uint32_t constant_table[CONSTANT_BYTES / sizeof(uint32_t)];

template <bool FROM_CONSTANT, unsigned ROW_WORDS>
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
    }
    add_to_checksum(checksum, sum);
}

} // namespace

void copy_table_to_constant(TableReads reads, cudaStream_t stream) {
    cudaMemcpyToSymbolAsync(constant_table, reads.table, reads.table_words * sizeof(uint32_t), 0,
                            cudaMemcpyDeviceToDevice, stream);
}

MbKernel launch_table_reads(TableReads reads, uint32_t *checksum, cudaStream_t stream) {
    auto kernel = !reads.from_constant   ? read_table<false, WARP>
                  : reads.row_words == 1 ? read_table<true, 1>
                                         : read_table<true, WARP>;
    kernel<<<reads.blocks, CONSTANT_THREADS, 0, stream>>>(reads, checksum);
    return as_kernel(kernel);
}
