// How many bytes must each SM have in flight to keep DRAM busy?
//
// By Little's law, bandwidth is the bytes in flight divided by the latency. They can come from many
// threads, or from many loads in each thread.
#include "kernels/global/in-flight.h"

#include "kernels/common/sm.cuh"

#include <membench/device.cuh>

using namespace membench;

namespace {

// A thread issues all loads of a round before it uses one, and none of the next until it has used
// them all.
template <unsigned LOADS> __device__ uint32_t read_array(const InFlight &reads) {
    size_t block_vectors = size_t{LOADS} * blockDim.x;
    const uint4 *next = static_cast<const uint4 *>(reads.array) + blockIdx.x * block_vectors +
                        threadIdx.x / WARP * WARP * LOADS + threadIdx.x % WARP;
    uint32_t sum = 0;
#pragma unroll 1
    for (size_t round = 0; round < reads.rounds; round++) {
        uint4 vectors[LOADS];
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++) {
            vectors[i] = next[i * WARP];
        }
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++) {
            sum += sum_of(vectors[i]);
        }
        next += gridDim.x * block_vectors;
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
template <unsigned LOADS>
__global__ void __launch_bounds__(LOADS == 1 ? 1024 : FEW_THREADS, 1)
    keep_in_flight(InFlight reads, Bystander *bystander, uint32_t *checksum) {
    if (!bystander || sm_id() != 0) {
        add_to_checksum(checksum, read_array<LOADS>(reads));
    } else if (threadIdx.x == 0 && atomicAdd(&bystander->claims, 1) == 0) {
        stand_by(bystander);
    }
}

auto kernel_for(unsigned loads) {
    return with_constant<1, 2, 4, 6, 8, 12, 16, 24, 32>(loads,
                                                        [](auto n) { return keep_in_flight<n>; });
}

} // namespace

MbKernel launch_in_flight(InFlight reads, uint32_t *checksum, cudaStream_t stream) {
    kernel_for(reads.loads)<<<reads.blocks, reads.threads, 0, stream>>>(reads, nullptr, checksum);
    return as_kernel(kernel_for(reads.loads));
}

void launch_with_bystander(InFlight reads, Bystander *bystander, uint32_t *checksum,
                           cudaStream_t stream) {
    kernel_for(reads.loads)<<<reads.blocks, reads.threads, 0, stream>>>(reads, bystander, checksum);
}
