// Does all free memory hold what was written to it, and is all of it equally fast?
//
// The six patterns are random bits, zeros, alternating bits, and the complement of each. A pattern
// is written everywhere before any of it is read back, so the reads come from DRAM.
#include "kernels/health/memory.h"

#include <membench/device.cuh>

#include <climits>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256, CELLS_PER_THREAD = 4;
constexpr size_t BLOCK_BYTES = THREADS * CELLS_PER_THREAD * sizeof(Cell);
static_assert(REGION_MULTIPLE_BYTES % BLOCK_BYTES == 0);

__device__ size_t cell_index(const Region &region, unsigned nth) {
    return (region.first + blockIdx.x * BLOCK_BYTES) / sizeof(Cell) + nth * THREADS + threadIdx.x;
}

__global__ void __launch_bounds__(THREADS) write_pattern(Region region, TestPattern pattern) {
#pragma unroll
    for (unsigned nth = 0; nth < CELLS_PER_THREAD; nth++) {
        size_t index = cell_index(region, nth);
        Cell cell = pattern_cell(pattern, index);
        static_cast<ulonglong2 *>(region.memory)[index] = {cell.low, cell.high};
    }
}

// A thread adds its faults up first, as a region that is all wrong would take minutes of atomics.
__global__ void __launch_bounds__(THREADS)
    check_pattern(Region region, TestPattern pattern, Faults *faults) {
    ulonglong2 found[CELLS_PER_THREAD];
#pragma unroll
    for (unsigned nth = 0; nth < CELLS_PER_THREAD; nth++) {
        found[nth] = __ldcg(static_cast<ulonglong2 *>(region.memory) + cell_index(region, nth));
    }
    Faults own = {0, ULLONG_MAX};
#pragma unroll
    for (unsigned nth = 0; nth < CELLS_PER_THREAD; nth++) {
        size_t index = cell_index(region, nth);
        Cell cell = pattern_cell(pattern, index);
        unsigned long long low = found[nth].x ^ cell.low, high = found[nth].y ^ cell.high;
        if (low | high) {
            unsigned long long bit = low ? __ffsll(low) - 1 : 64 + __ffsll(high) - 1;
            own.wrong_bits += __popcll(low) + __popcll(high);
            own.first_bit = min(own.first_bit, index * sizeof(Cell) * CHAR_BIT + bit);
        }
    }
    if (own.wrong_bits) {
        atomicAdd(&faults->wrong_bits, own.wrong_bits);
        atomicMin(&faults->first_bit, own.first_bit);
    }
}

} // namespace

void launch_pattern_write(Region region, TestPattern pattern, MbStream stream) {
    write_pattern<<<blocks_for(region.bytes, BLOCK_BYTES), THREADS, 0, stream>>>(region, pattern);
}

void clear_faults(Faults *faults) {
    Faults none = {0, ULLONG_MAX};
    cudaMemcpy(faults, &none, sizeof none, cudaMemcpyHostToDevice);
}

MbKernel launch_pattern_check(Region region, TestPattern pattern, Faults *faults, MbStream stream) {
    check_pattern<<<blocks_for(region.bytes, BLOCK_BYTES), THREADS, 0, stream>>>(region, pattern,
                                                                                 faults);
    return as_kernel(check_pattern);
}

Faults download_faults(const Faults *faults) {
    Faults found = {};
    cudaMemcpy(&found, faults, sizeof found, cudaMemcpyDeviceToHost);
    return found;
}
