// What is the best way to bring tiles into shared memory?
//
// One block per SM fetches the next tiles while it works on this one, as a matrix or stencil kernel
// does. DRAM needs some 32 KiB in flight from each SM, so small tiles need many stages. The
// kernels differ in where those wait (in registers, or in shared memory), and in how a stage is
// known to be free.
//   registers    Loads, and then stores to shared memory.
//   cp.async     Asynchronous copies of 16 bytes.
//   bulk         One bulk copy per tile, with full and empty barriers.
//   bulk-synced  The same with a __syncthreads per tile.
#include "kernels/shared/staging.h"

#include "kernels/common/mbarrier.cuh"

#include <membench/device.cuh>

using namespace membench;

namespace {

// Each thread has VECTORS of a tile. It reads what another warp fetched, so the tile must really be
// shared.
template <unsigned VECTORS> __device__ uint32_t sum_of_tile(const uint4 *tile, unsigned readers) {
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        sum += sum_of(tile[i * readers + (threadIdx.x ^ WARP)]);
    }
    return sum;
}

// The loop is unrolled by the number of tiles in flight, since registers cannot be indexed.
template <unsigned VECTORS, unsigned STAGES>
__global__ void __launch_bounds__(VECTORS *STAGES > 16 ? 256 : 512)
    stage_by_registers(Staging staging, uint32_t *checksum) {
    extern __shared__ __align__(128) uint4 tiles[];
    unsigned vectors = VECTORS * blockDim.x, buffer = 0;
    uint4 held[STAGES][VECTORS];
    auto start = [&](unsigned tile, unsigned slot) {
        const uint4 *source = static_cast<const uint4 *>(staging.memory) + size_t{tile} * vectors;
#pragma unroll
        for (unsigned i = 0; i < VECTORS && tile < staging.tile_count; i++) {
            held[slot][i] = __ldcg(source + i * blockDim.x + threadIdx.x);
        }
    };
#pragma unroll
    for (unsigned slot = 0; slot < STAGES; slot++) {
        start(blockIdx.x + slot * gridDim.x, slot);
    }
    uint32_t sum = 0;
    for (unsigned tile = blockIdx.x; tile < staging.tile_count;) {
#pragma unroll
        for (unsigned slot = 0; slot < STAGES && tile < staging.tile_count; slot++) {
            uint4 *current = tiles + buffer * vectors;
#pragma unroll
            for (unsigned i = 0; i < VECTORS; i++) {
                current[i * blockDim.x + threadIdx.x] = held[slot][i];
            }
            start(tile + STAGES * gridDim.x, slot);
            __syncthreads();
            sum += sum_of_tile<VECTORS>(current, blockDim.x);
            tile += gridDim.x;
            buffer ^= 1;
        }
    }
    add_to_checksum(checksum, sum);
}

// Each thread's copies of one tile are a group, and it waits until only the later groups are left.
template <unsigned VECTORS, unsigned STAGES>
__global__ void stage_by_async_copy(Staging staging, uint32_t *checksum) {
#if __CUDA_ARCH__ >= 800
    extern __shared__ __align__(128) uint4 tiles[];
    unsigned vectors = VECTORS * blockDim.x;
    auto start = [&](unsigned tile, unsigned stage) {
        const uint4 *source = static_cast<const uint4 *>(staging.memory) + size_t{tile} * vectors;
#pragma unroll
        for (unsigned i = 0; i < VECTORS && tile < staging.tile_count; i++) {
            unsigned at = i * blockDim.x + threadIdx.x;
            auto target =
                static_cast<uint32_t>(__cvta_generic_to_shared(tiles + stage * vectors + at));
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(source + at)
                         : "memory");
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    for (unsigned stage = 0; stage < STAGES; stage++) {
        start(blockIdx.x + stage * gridDim.x, stage);
    }
    uint32_t sum = 0;
    for (unsigned tile = blockIdx.x, done = 0; tile < staging.tile_count;
         tile += gridDim.x, done++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 1) : "memory");
        __syncthreads(); // all of this tile has arrived
        sum += sum_of_tile<VECTORS>(tiles + done % STAGES * vectors, blockDim.x);
        __syncthreads(); // it has been read, so its stage is free
        start(tile + STAGES * gridDim.x, done % STAGES);
    }
    add_to_checksum(checksum, sum);
#endif
}

// One thread asks the copy engine for a whole tile, and the stage's `full` barrier counts the bytes
// as they arrive. Each reading warp reports to the stage's `empty` barrier, so no reader waits for
// another. Asking takes a while, so extra warps, which read nothing, take turns at it.
template <unsigned VECTORS, unsigned STAGES>
__global__ void stage_by_bulk_copy(Staging staging, uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(128) uint4 tiles[];
    __shared__ Barrier full[STAGES], empty[STAGES];
    unsigned readers = blockDim.x - staging.producers * WARP, vectors = VECTORS * readers;
    unsigned count = (staging.tile_count - blockIdx.x + gridDim.x - 1) / gridDim.x;
    if (threadIdx.x < STAGES) {
        full[threadIdx.x].init(1);
        empty[threadIdx.x].init(readers / WARP);
        fence_for_bulk_copies();
    }
    __syncthreads();
    if (threadIdx.x < readers) {
        uint32_t sum = 0;
        for (unsigned n = 0; n < count; n++) {
            full[n % STAGES].wait(n / STAGES % 2);
            sum += sum_of_tile<VECTORS>(tiles + n % STAGES * vectors, readers);
            __syncwarp(); // lets one lane report for all, which racecheck does not follow
            if (threadIdx.x % WARP == 0) {
                empty[n % STAGES].arrive();
            }
        }
        add_to_checksum(checksum, sum);
    } else if (threadIdx.x % WARP == 0) {
        for (unsigned n = (threadIdx.x - readers) / WARP; n < count; n += staging.producers) {
            const uint4 *source = static_cast<const uint4 *>(staging.memory) +
                                  size_t{blockIdx.x + n * gridDim.x} * vectors;
            empty[n % STAGES].wait((n / STAGES + 1) % 2);
            fence_for_bulk_copies();
            start_bulk_copy(tiles + n % STAGES * vectors, source, staging.tile_bytes,
                            full[n % STAGES]);
        }
    }
#endif
}

// The simpler way to write it: one producer, and a __syncthreads in place of the `empty` barriers.
template <unsigned VECTORS, unsigned STAGES>
__global__ void stage_by_synced_bulk_copy(Staging staging, uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(128) uint4 tiles[];
    __shared__ Barrier barriers[STAGES];
    unsigned readers = blockDim.x - WARP, vectors = VECTORS * readers;
    auto start = [&](unsigned tile, unsigned stage) {
        if (threadIdx.x == readers && tile < staging.tile_count) {
            const uint4 *source =
                static_cast<const uint4 *>(staging.memory) + size_t{tile} * vectors;
            fence_for_bulk_copies();
            start_bulk_copy(tiles + stage * vectors, source, staging.tile_bytes, barriers[stage]);
        }
    };
    if (threadIdx.x < STAGES) {
        barriers[threadIdx.x].init(1);
        fence_for_bulk_copies();
    }
    __syncthreads();
    for (unsigned stage = 0; stage < STAGES; stage++) {
        start(blockIdx.x + stage * gridDim.x, stage);
    }
    uint32_t sum = 0;
    for (unsigned tile = blockIdx.x, done = 0; tile < staging.tile_count;
         tile += gridDim.x, done++) {
        if (threadIdx.x < readers) {
            barriers[done % STAGES].wait(done / STAGES % 2);
            sum += sum_of_tile<VECTORS>(tiles + done % STAGES * vectors, readers);
        }
        __syncthreads(); // the tile has been read, so its stage is free
        start(tile + STAGES * gridDim.x, done % STAGES);
    }
    add_to_checksum(checksum, sum);
#endif
}

using StagingKernel = void (*)(Staging, uint32_t *);

template <unsigned VECTORS, unsigned STAGES> StagingKernel kernel_for(StagingMethod method) {
    if constexpr (VECTORS * STAGES * 256 * sizeof(uint4) <= MOST_STAGED_BYTES) {
        const StagingKernel kernels[] = {
            stage_by_registers<VECTORS, STAGES>, stage_by_async_copy<VECTORS, STAGES>,
            stage_by_bulk_copy<VECTORS, STAGES>, stage_by_synced_bulk_copy<VECTORS, STAGES>};
        return kernels[method];
    } else {
        return nullptr;
    }
}

} // namespace

MbKernel launch_staging(Staging staging, StagingMethod method, uint32_t *checksum, unsigned threads,
                        cudaStream_t stream) {
    StagingKernel kernel = with_constant<2, 4, 8, 16>(staging.stages, [&](auto stages) {
        return with_constant<1, 2, 4, 8, 16>(
            staging.tile_bytes / sizeof(uint4) / threads,
            [&](auto vectors) { return kernel_for<vectors, decltype(stages)::value>(method); });
    });
    size_t shared_bytes = (method == STAGE_BY_REGISTERS ? 2 : staging.stages) * staging.tile_bytes;
    allow_shared_bytes(kernel, shared_bytes);
    threads += staging.producers * WARP;
    kernel<<<staging.blocks, threads, shared_bytes, stream>>>(staging, checksum);
    return as_kernel(kernel);
}
