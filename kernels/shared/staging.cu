// What is the best way to bring a tile into shared memory?
//
// One block per SM fetches the next tile while it works on this one, as a matrix or stencil kernel
// does. The three stagers differ only in how: through registers, by cp.async, or by one bulk copy.
#include "kernels/shared/staging.h"

#include <membench/device.cuh>

#include <cuda_pipeline.h>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;

// A stager's start() begins a copy, and after finish() and a barrier the whole block can read it.

template <unsigned VECTORS> struct RegisterStager {
    uint4 held[VECTORS / THREADS];
    __device__ void start(uint4 *, const uint4 *source) {
#pragma unroll
        for (unsigned i = 0; i < VECTORS / THREADS; i++) {
            held[i] = __ldcg(source + i * THREADS + threadIdx.x);
        }
    }
    __device__ void finish(uint4 *tile) {
#pragma unroll
        for (unsigned i = 0; i < VECTORS / THREADS; i++) {
            tile[i * THREADS + threadIdx.x] = held[i];
        }
    }
};

template <unsigned VECTORS> struct AsyncStager {
    __device__ void start(uint4 *tile, const uint4 *source) {
#pragma unroll
        for (unsigned i = 0; i < VECTORS / THREADS; i++) {
            unsigned at = i * THREADS + threadIdx.x;
            __pipeline_memcpy_async(tile + at, source + at, sizeof(uint4));
        }
        __pipeline_commit();
    }
    __device__ void finish(uint4 *) {
        __pipeline_wait_prior(0);
    }
};

// Before CUDA 12.8 a bulk copy can only name the cluster's shared memory, which is slow on sm_120.
#if CUDART_VERSION >= 12080
#define OWN_SHARED_MEMORY "shared::cta"
#else
#define OWN_SHARED_MEMORY "shared::cluster"
#endif

// One thread asks the copy engine for the whole tile, and a barrier in shared memory counts the
// bytes as they arrive.
template <unsigned VECTORS> struct BulkStager {
#if __CUDA_ARCH__ >= 900
    static constexpr unsigned BYTES = VECTORS * sizeof(uint4), MOST_TRIES = 1 << 20;
    uint32_t barrier, phase = 0;

    __device__ BulkStager() {
        __shared__ uint64_t barrier_state;
        barrier = __cvta_generic_to_shared(&barrier_state);
        if (threadIdx.x == 0) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
            asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        }
        __syncthreads();
    }
    __device__ void start(uint4 *tile, const uint4 *source) {
        if (threadIdx.x == 0) {
            auto target = static_cast<uint32_t>(__cvta_generic_to_shared(tile));
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                         "n"(BYTES)
                         : "memory");
            asm volatile("cp.async.bulk." OWN_SHARED_MEMORY ".global.mbarrier::complete_tx::bytes "
                         "[%0], [%1], %2, [%3];" ::"r"(target),
                         "l"(source), "n"(BYTES), "r"(barrier)
                         : "memory");
        }
    }
    __device__ void finish(uint4 *) {
        uint32_t arrived = 0;
        for (unsigned tries = 0; !arrived; tries++) {
            if (tries == MOST_TRIES) {
                __trap();
            }
            asm volatile("{ .reg .pred done; mbarrier.try_wait.parity.shared::cta.b64 done, [%1], "
                         "%2; selp.u32 %0, 1, 0, done; }"
                         : "=r"(arrived)
                         : "r"(barrier), "r"(phase)
                         : "memory");
        }
        phase ^= 1;
    }
#else
    __device__ void start(uint4 *, const uint4 *) {
        __trap();
    }
    __device__ void finish(uint4 *) {}
#endif
};

template <template <unsigned> typename Stager, unsigned VECTORS>
__global__ void __launch_bounds__(THREADS) stage_tiles(Staging staging, uint32_t *checksum) {
    extern __shared__ __align__(128) uint4 tiles[];
    const auto *memory = static_cast<const uint4 *>(staging.memory);
    Stager<VECTORS> stager;
    uint32_t sum = 0;
    unsigned buffer = 0;
    stager.start(tiles, memory + size_t{blockIdx.x} * VECTORS);
    for (size_t tile = blockIdx.x; tile < staging.tile_count; tile += gridDim.x, buffer ^= 1) {
        uint4 *current = tiles + buffer * VECTORS;
        stager.finish(current);
        __syncthreads();
        if (tile + gridDim.x < staging.tile_count) {
            stager.start(tiles + (buffer ^ 1) * VECTORS, memory + (tile + gridDim.x) * VECTORS);
        }
        // Each thread reads what another warp fetched, so the tile must really be shared.
#pragma unroll
        for (unsigned i = 0; i < VECTORS / THREADS; i++) {
            sum += sum_of(current[i * THREADS + (threadIdx.x ^ WARP)]);
        }
    }
    add_to_checksum(checksum, sum);
}

using StagingKernel = void (*)(Staging, uint32_t *);

template <unsigned VECTORS = 4096>
StagingKernel kernel_for(unsigned tile_bytes, StagingMethod method) {
    if constexpr (VECTORS > THREADS) {
        if (tile_bytes < VECTORS * sizeof(uint4)) {
            return kernel_for<VECTORS / 2>(tile_bytes, method);
        }
    }
    const StagingKernel kernels[] = {stage_tiles<RegisterStager, VECTORS>,
                                     stage_tiles<AsyncStager, VECTORS>,
                                     stage_tiles<BulkStager, VECTORS>};
    return kernels[method];
}

} // namespace

MbKernel launch_staging(Staging staging, StagingMethod method, uint32_t *checksum,
                        cudaStream_t stream) {
    StagingKernel kernel = kernel_for(staging.tile_bytes, method);
    allow_shared_bytes(kernel, 2 * staging.tile_bytes);
    kernel<<<staging.blocks, THREADS, 2 * staging.tile_bytes, stream>>>(staging, checksum);
    return as_kernel(kernel);
}
