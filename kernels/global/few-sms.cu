// How many SMs does it take to saturate DRAM, and how much can one of them move?
//
// With few SMs, each must keep far more bytes in flight than in a grid that fills the GPU. Here
// each warp has a whole tile in flight.
//   read, copy            The tile is in registers.
//   read-bulk, copy-bulk  It is in shared memory, and one thread moves it by bulk copies.
#include "kernels/global/few-sms.h"

#include "kernels/common/mbarrier.cuh"
#include "kernels/global/tile_queue.cuh"

using namespace membench;

namespace {

constexpr unsigned MOST_THREADS = MOST_WARPS * WARP, ROW_BYTES = WARP * sizeof(uint4);

// Calls `use` with the first vector of each of this warp's tiles. The array is cut into groups with
// a tile for each warp of a block. One counter could not serve all warps fast enough, so the first
// warps of all blocks share one, the second warps another, and so on.
template <typename Use> __device__ void for_each_tile(const FewSms &job, Use use) {
    unsigned warp = threadIdx.x / WARP, groups = job.bytes / job.tile_bytes / job.warps;
    bool draws = job.queues && threadIdx.x % WARP == 0;
#pragma unroll 1
    for (unsigned group = blockIdx.x; group < groups;) {
        unsigned ticket = draws ? draw_ticket(job.queues + warp * QUEUE_WORDS, groups) : group;
        use(size_t{group * job.warps + warp} * (job.tile_bytes / sizeof(uint4)));
        group = gridDim.x + __shfl_sync(WHOLE_WARP, ticket, 0);
    }
}

// --- Through registers ---

template <unsigned LOADS> __device__ void load_tile(uint4 (&vectors)[LOADS], const uint4 *tile) {
#pragma unroll
    for (unsigned i = 0; i < LOADS; i++) {
        vectors[i] = __ldcg(tile + i * WARP + threadIdx.x % WARP);
    }
}

// Without the bounds, the compiler would move loads down among the sums, to save registers.
template <unsigned LOADS>
__global__ void __launch_bounds__(MOST_THREADS, 1) read_by_loads(FewSms job) {
    uint32_t sum = 0;
    for_each_tile(job, [&](size_t first) {
        uint4 vectors[LOADS];
        load_tile(vectors, static_cast<const uint4 *>(job.in) + first);
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++) {
            sum += sum_of(vectors[i]);
        }
    });
    add_to_checksum(static_cast<uint32_t *>(job.out), sum);
}

template <unsigned LOADS>
__global__ void __launch_bounds__(MOST_THREADS, 1) copy_by_loads(FewSms job) {
    for_each_tile(job, [&](size_t first) {
        uint4 vectors[LOADS];
        load_tile(vectors, static_cast<const uint4 *>(job.in) + first);
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++) {
            static_cast<uint4 *>(job.out)[first + i * WARP + threadIdx.x % WARP] = vectors[i];
        }
    });
}

// --- Through shared memory ---

#if __CUDA_ARCH__ >= 900
__device__ uint4 *own_tile(const FewSms &job) {
    extern __shared__ __align__(128) uint4 tiles[];
    return tiles + threadIdx.x / WARP * (job.tile_bytes / sizeof(uint4));
}

__device__ Barrier &own_barrier() {
    __shared__ Barrier barriers[MOST_WARPS];
    return barriers[threadIdx.x / WARP];
}

// Returns once the tile has been read, which is long before its data reaches DRAM.
__device__ void store_in_bulk(uint4 *to, const uint4 *tile, unsigned bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 "cp.async.bulk.commit_group;"
                 "cp.async.bulk.wait_group.read 0;" ::"l"(to),
                 "r"(shared_address(tile)), "r"(bytes)
                 : "memory");
}
#endif

__global__ void __launch_bounds__(MOST_THREADS, 1) read_in_bulk(FewSms job) {
#if __CUDA_ARCH__ >= 900
    uint4 *tile = own_tile(job);
    Barrier &barrier = own_barrier();
    uint32_t lane = threadIdx.x % WARP, phase = 0, sum = 0;
    if (lane == 0) {
        barrier.init(1);
        fence_for_bulk_copies();
    }
    __syncwarp();
    for_each_tile(job, [&](size_t first) {
        if (lane == 0) {
            start_bulk_copy(tile, static_cast<const uint4 *>(job.in) + first, job.tile_bytes,
                            barrier);
        }
        barrier.wait(phase);
        phase ^= 1;
#pragma unroll 4
        for (unsigned row = 0; row < job.tile_bytes / ROW_BYTES; row++) {
            sum += sum_of(tile[row * WARP + lane]);
        }
        fence_for_bulk_copies();
        __syncwarp();
    });
    add_to_checksum(static_cast<uint32_t *>(job.out), sum);
#endif
}

__global__ void __launch_bounds__(MOST_THREADS, 1) copy_in_bulk(FewSms job) {
#if __CUDA_ARCH__ >= 900
    uint4 *tile = own_tile(job);
    Barrier &barrier = own_barrier();
    uint32_t lane = threadIdx.x % WARP, phase = 0;
    if (lane == 0) {
        barrier.init(1);
        fence_for_bulk_copies();
    }
    for_each_tile(job, [&](size_t first) {
        if (lane == 0) {
            start_bulk_copy(tile, static_cast<const uint4 *>(job.in) + first, job.tile_bytes,
                            barrier);
            barrier.wait(phase);
            phase ^= 1;
            store_in_bulk(static_cast<uint4 *>(job.out) + first, tile, job.tile_bytes);
        }
    });
#endif
}

// A grid with no more blocks than SMs is spread over them. The counters check that.
MbKernel launch(void (*kernel)(FewSms), FewSms job, size_t shared_bytes, cudaStream_t stream) {
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<job.sms, job.warps * WARP, shared_bytes, stream>>>(job);
    return as_kernel(kernel);
}

} // namespace

MbKernel launch_read_by_loads(FewSms job, cudaStream_t stream) {
    auto kernel = with_constant<4, 8, 12>(job.tile_bytes / ROW_BYTES,
                                          [](auto loads) { return read_by_loads<loads>; });
    return launch(kernel, job, 0, stream);
}

MbKernel launch_copy_by_loads(FewSms job, cudaStream_t stream) {
    auto kernel = with_constant<4, 8, 12>(job.tile_bytes / ROW_BYTES,
                                          [](auto loads) { return copy_by_loads<loads>; });
    return launch(kernel, job, 0, stream);
}

MbKernel launch_read_in_bulk(FewSms job, cudaStream_t stream) {
    return launch(read_in_bulk, job, size_t{job.warps} * job.tile_bytes, stream);
}

MbKernel launch_copy_in_bulk(FewSms job, cudaStream_t stream) {
    return launch(copy_in_bulk, job, size_t{job.warps} * job.tile_bytes, stream);
}
