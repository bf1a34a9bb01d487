// What does contention cost an atomicAdd in shared memory, by type?
//
// Shared memory can add 32-bit integers itself. Any other type takes a loop that
// loads, adds, and tries a compare-and-swap. The function that combines within the warp is in
// kernels/common/additions.cuh.
//
// Most variants are named after their type. The others are remedies:
//   u32-increment  It adds the constant 1.
//   *-combined     Each warp first adds up what goes to one address.
//   u64-halves     It uses 32-bit atomics with a carry.
#include "kernels/shared/atomics.h"

#include "kernels/common/additions.cuh"

using namespace membench;

namespace {

// A 64-bit addition without the loop. The two halves change at different times, so the sum is
// right only after a barrier.
__device__ void add_in_halves(unsigned long long *sum, unsigned long long amount) {
    auto *halves = reinterpret_cast<uint32_t *>(sum);
    uint32_t low = amount, old_low = atomicAdd(&halves[0], low);
    uint32_t high = (amount >> 32) + (old_low + low < low);
    if (high) {
        atomicAdd(&halves[1], high);
    }
}

// As __match_any_sync, whose time grows with the number of different values. This takes one ballot
// for each of their bits.
template <unsigned BITS> __device__ unsigned match_by_ballots(uint32_t value) {
    unsigned peers = WHOLE_WARP;
#pragma unroll
    for (unsigned bit = 0; bit < BITS; bit++) {
        bool is_set = value & 1U << bit;
        unsigned lanes = __ballot_sync(WHOLE_WARP, is_set);
        peers &= is_set ? lanes : ~lanes;
    }
    return peers;
}

template <typename T, AddMethod METHOD, unsigned BALLOTS = 0>
__global__ void __launch_bounds__(1024) add_to_shared(Additions additions, T *tables) {
    extern __shared__ uint4 shared_memory[];
    T *sums = reinterpret_cast<T *>(shared_memory);
    for (unsigned i = threadIdx.x; i < additions.addresses; i += blockDim.x) {
        sums[i] = as_sum<T>(0);
    }
    __syncthreads();
    for_each_addition<T>(additions, [&](uint32_t address, [[maybe_unused]] T amount) {
        if constexpr (METHOD == ADD_ONE) {
            atomicAdd(&sums[address], 1);
        } else if constexpr (METHOD == ADD_COMBINED && BALLOTS > 0) {
            add_combined(sums, address, amount, match_by_ballots<BALLOTS>(address));
        } else if constexpr (METHOD == ADD_COMBINED) {
            add_combined(sums, address, amount);
        } else if constexpr (METHOD == ADD_IN_HALVES) {
            add_in_halves(&sums[address], amount);
        } else if constexpr (has_atomic_add<T>()) {
            atomicAdd(&sums[address], amount);
        }
    });
    __syncthreads();
    for (unsigned i = threadIdx.x; i < additions.addresses; i += blockDim.x) {
        tables[blockIdx.x * additions.addresses + i] = sums[i];
    }
}

template <typename T> auto combining_kernel(unsigned ballots) {
    return with_constant<0, 5, 8, 11, 12>(ballots,
                                          [](auto n) { return add_to_shared<T, ADD_COMBINED, n>; });
}

} // namespace

MbKernel launch_shared_additions(Additions additions, unsigned ballots, void *tables,
                                 cudaStream_t stream) {
    auto launch = [&](auto *kernel) {
        void *arguments[] = {&additions, &tables};
        // Whole vectors, because a 2-byte sum is swapped together with its neighbour.
        size_t bytes = blocks_for(additions.addresses * sum_bytes(additions.type), 16) * 16;
        cudaLaunchKernel(kernel, additions.blocks, additions.threads, arguments, bytes, stream);
        return as_kernel(kernel);
    };
    AddMethod method = additions.method;
    switch (additions.type) {
    case SUM_U32:
        return launch(method == ADD_ONE        ? add_to_shared<unsigned, ADD_ONE>
                      : method == ADD_COMBINED ? combining_kernel<unsigned>(ballots)
                                               : add_to_shared<unsigned, ADD_PLAINLY>);
    case SUM_U64:
        return launch(method == ADD_IN_HALVES ? add_to_shared<unsigned long long, ADD_IN_HALVES>
                                              : add_to_shared<unsigned long long, ADD_PLAINLY>);
    case SUM_F32:
        return launch(method == ADD_COMBINED ? combining_kernel<float>(ballots)
                                             : add_to_shared<float, ADD_PLAINLY>);
    case SUM_F64:
        return launch(add_to_shared<double, ADD_PLAINLY>);
    case SUM_HALF2:
        return launch(add_to_shared<__half2, ADD_PLAINLY>);
    default:
        return launch(add_to_shared<__nv_bfloat16, ADD_PLAINLY>);
    }
}
