// How many bytes must each SM have in flight to keep DRAM busy?
//
// By Little's law, bandwidth is the bytes in flight divided by the latency. They can come from many
// threads, or from many loads in each thread. The last few percent take more than that: blocks
// must also take their tiles from a queue.
//   threads  More threads, each with one load.
//   loads    128 threads, each with more loads.
//   ordered  More of both, and tiles from a queue.
//
// A thread waits for all its loads before it issues more, so the bytes in flight are a peak.
#include "kernels/global/in-flight.h"

#include "kernels/common/sm.cuh"
#include "kernels/global/tile_queue.cuh"

#include <membench/device.cuh>

using namespace membench;

namespace {

// A thread issues all loads of a round before it uses one, and none of the next until it has used
// them all.
template <unsigned LOADS> __device__ uint32_t read_tile(const uint4 *first) {
    uint4 vectors[LOADS];
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++) {
        vectors[i] = first[i * WARP];
    }
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++) {
        sum += sum_of(vectors[i]);
    }
    return sum;
}

template <unsigned LOADS> __device__ const uint4 *start_in(const InFlight &reads, size_t tile) {
    return static_cast<const uint4 *>(reads.array) + tile * LOADS * blockDim.x +
           threadIdx.x / WARP * WARP * LOADS + threadIdx.x % WARP;
}

template <unsigned LOADS> __device__ uint32_t read_fixed_share(const InFlight &reads) {
    const uint4 *next = start_in<LOADS>(reads, blockIdx.x);
    uint32_t sum = 0;
#pragma unroll 1
    for (size_t round = 0; round < reads.rounds; round++) {
        sum += read_tile<LOADS>(next);
        next += size_t{gridDim.x} * LOADS * blockDim.x;
    }
    return sum;
}

// The block asks for its next tile while this one is in flight.
template <unsigned LOADS> __device__ uint32_t read_in_order(const InFlight &reads) {
    __shared__ unsigned tickets[2];
    unsigned tiles = reads.rounds * gridDim.x;
    uint32_t sum = 0;
#pragma unroll 1
    for (unsigned tile = blockIdx.x, turn = 0; tile < tiles; turn ^= 1) {
        unsigned ticket = threadIdx.x == 0 ? draw_ticket(reads.queue, tiles) : 0;
        sum += read_tile<LOADS>(start_in<LOADS>(reads, tile));
        if (threadIdx.x == 0) {
            tickets[turn] = ticket;
        }
        __syncthreads();
        tile = gridDim.x + tickets[turn];
    }
    return sum;
}

// The first half of the steps lets the traffic build up.
__device__ void stand_by(Bystander *bystander) {
    const uint32_t *words = bystander->words;
    uint32_t began = 0, word = mb_input_word(0, 0), sum = 0;
#pragma unroll 1
    for (unsigned step = 0; step < BYSTANDER_STEPS; step++) {
        began = step == BYSTANDER_STEPS / 2 ? clock() : began;
        word = __ldcg(words + step * (BYSTANDER_STRIDE_BYTES / 4) + zero_after(word));
        sum += word;
    }
    bystander->sum = sum;
    bystander->cycles = clock() - began;
}

// Without the bounds, the compiler would move loads down among the sums, to save registers.
template <unsigned LOADS, bool IS_ORDERED>
__global__ void __launch_bounds__(LOADS <= MOST_LOADS_OF_MANY ? MANY_THREADS : FEW_THREADS, 1)
    keep_in_flight(InFlight reads, Bystander *bystander, uint32_t *checksum) {
    if (!bystander || sm_id() != 0) {
        add_to_checksum(checksum,
                        IS_ORDERED ? read_in_order<LOADS>(reads) : read_fixed_share<LOADS>(reads));
    } else if (threadIdx.x == 0 && atomicAdd(&bystander->claims, 1) == 0) {
        stand_by(bystander);
    }
}

auto kernel_for(const InFlight &reads) {
    if (reads.queue) {
        return with_constant<2, 3, 4, 6, 8>(reads.loads,
                                            [](auto n) { return keep_in_flight<n, true>; });
    }
    return with_constant<1, 2, 4, 6, 8, 12, 16, 24, 32>(
        reads.loads, [](auto n) { return keep_in_flight<n, false>; });
}

} // namespace

MbKernel launch_in_flight(InFlight reads, uint32_t *checksum, cudaStream_t stream) {
    kernel_for(reads)<<<reads.blocks, reads.threads, 0, stream>>>(reads, nullptr, checksum);
    return as_kernel(kernel_for(reads));
}

void launch_with_bystander(InFlight reads, Bystander *bystander, uint32_t *checksum,
                           cudaStream_t stream) {
    kernel_for(reads)<<<reads.blocks, reads.threads, 0, stream>>>(reads, bystander, checksum);
    if (reads.queue) { // that SM's block took no tile, so the counter has not wrapped
        cudaMemsetAsync(reads.queue, 0, sizeof *reads.queue, stream);
    }
}
