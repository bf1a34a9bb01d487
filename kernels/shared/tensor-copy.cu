// Should 2D tiles reach shared memory by cp.async or by a tensor copy, and does multicast pay?
//
// These are the loads of a matrix product, with a sum in place of the product. With cp.async, every
// thread works out addresses, swizzles them and checks the matrix's edge. With a tensor copy, one
// thread names the tile's corner, and the Tensor Memory Accelerator (TMA) does all that. Where
// several blocks need the same tile, it can deliver one read to all of them.
//   cp.async, tensor  Each block fetches its own tiles. They are swizzled, except in the
//                     -unswizzled forms, and are read without bank conflicts either way.
//   tensor-multicast  One read serves a cluster.
//   tensor-paced      A control with separate copies, and the barriers of the multicast.
//
// From compute capability 9.0, each form also runs in clusters, and the faster launch counts.
//
// Reads of one line by SMs of one GPC are merged before L2, if they come at nearly the same time.
// Four readers that do not wait for each other stay so close only for some dozens of tiles. So they
// then end, and a new cluster takes over, whose blocks start together.
#include "kernels/shared/tensor-copy.h"

#include "kernels/common/mbarrier.cuh"

#include <membench/reference.cuh>

#include <cooperative_groups.h>
#include <cudaTypedefs.h>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256; // that read the tiles
constexpr unsigned ELEMENT_BYTES = 2;

template <unsigned ROW_BYTES> struct __align__(1024) Tile { // a swizzle goes by the address
    static constexpr unsigned ROW_CHUNKS = ROW_BYTES / sizeof(uint4);
    static constexpr unsigned CHUNKS = COPIED_TILE_ROWS * ROW_CHUNKS;
    uint4 chunks[CHUNKS];

    // The swizzle of a tensor map: the number of the 128-byte line flips bits of the chunk's. It
    // repeats every 8 lines, so a thread needs it only for its first chunk.
    static __device__ unsigned place(unsigned chunk, bool is_swizzled) {
        return chunk ^ (chunk / 8 & is_swizzled * (ROW_CHUNKS - 1));
    }

    // Each thread reads what another warp fetched, so the tile must really be shared.
    __device__ uint32_t weighted_sum(bool is_swizzled) const {
        unsigned chunk = threadIdx.x ^ WARP;
        const uint4 *mine = chunks + place(chunk, is_swizzled);
        uint32_t sum = 0;
#pragma unroll
        for (unsigned offset = 0; offset < CHUNKS; offset += THREADS) {
            sum += sum_of(mine[offset]) * (2 * (chunk + offset) + 1);
        }
        return sum;
    }
};

// The tiles of one block. Groups of `readers` blocks take the tiles in turn, row by row. Each
// row of the grid goes on where the one before has stopped.
template <unsigned ROW_BYTES> struct Walk {
    static constexpr unsigned TILES_ACROSS = COPIED_MATRIX_ROW_BYTES / ROW_BYTES;
    unsigned tile, step, tiles_per_lap;
    unsigned count; // of the block's tiles in all laps

    __device__ explicit Walk(const TileCopies &copies)
        : tile(blockIdx.x / copies.readers), step(gridDim.x / copies.readers),
          tiles_per_lap((copies.matrix_rows + COPIED_TILE_ROWS - 1) / COPIED_TILE_ROWS *
                        TILES_ACROSS),
          count((tiles_per_lap * copies.laps + step - 1 - tile) / step) {
        unsigned first = size_t{count} * blockIdx.y / gridDim.y;
        count = size_t{count} * (blockIdx.y + 1) / gridDim.y - first;
        tile = (tile + first * step) % tiles_per_lap;
        step %= tiles_per_lap;
    }

    // The column and the row of the next tile's first element.
    __device__ uint2 next_corner() {
        uint2 corner = {tile % TILES_ACROSS * (ROW_BYTES / ELEMENT_BYTES),
                        tile / TILES_ACROSS * COPIED_TILE_ROWS};
        tile += step;
        tile -= tile < tiles_per_lap ? 0 : tiles_per_lap;
        return corner;
    }
};

#if __CUDA_ARCH__ >= 800
// All threads call this. A copy of 0 bytes reads nothing, and fills its chunk with zeros.
template <unsigned ROW_BYTES>
__device__ void start_async_copy(Tile<ROW_BYTES> &tile, const TileCopies &copies, uint2 corner) {
    constexpr unsigned ROW_CHUNKS = Tile<ROW_BYTES>::ROW_CHUNKS;
    unsigned row = corner.y + threadIdx.x / ROW_CHUNKS;
    unsigned byte = corner.x * ELEMENT_BYTES + threadIdx.x % ROW_CHUNKS * sizeof(uint4);
    const char *source =
        row_at(static_cast<const char *>(copies.matrix), COPIED_MATRIX_ROW_BYTES, row) + byte;
    uint32_t target = shared_address(tile.chunks + tile.place(threadIdx.x, copies.is_swizzled));
#pragma unroll
    for (unsigned down = 0; down < COPIED_TILE_ROWS; down += THREADS / ROW_CHUNKS) {
        asm volatile(
            "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target + down * ROW_BYTES),
            "l"(source + down * COPIED_MATRIX_ROW_BYTES),
            "r"(row + down < copies.matrix_rows ? 16 : 0)
            : "memory");
    }
}
#endif

// One barrier per tile is enough: it says that this tile has arrived, and that the last was read.
template <unsigned ROW_BYTES, unsigned STAGES>
__global__ void __launch_bounds__(THREADS)
    tiles_by_async_copy(TileCopies copies, uint32_t *checksum) {
#if __CUDA_ARCH__ >= 800
    extern __shared__ __align__(1024) char memory[];
    auto *tiles = reinterpret_cast<Tile<ROW_BYTES> *>(memory);
    Walk<ROW_BYTES> walk(copies);
    auto start = [&](unsigned n) {
        if (n < walk.count) {
            start_async_copy(tiles[n % STAGES], copies, walk.next_corner());
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
#pragma unroll 1
    for (unsigned n = 0; n < STAGES - 1; n++) {
        start(n);
    }
    uint32_t sum = 0;
#pragma unroll STAGES
    for (unsigned n = 0; n < walk.count; n++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
        start(n + STAGES - 1);
        sum += tiles[n % STAGES].weighted_sum(copies.is_swizzled);
    }
    add_to_checksum(checksum, sum << blockIdx.x % copies.readers);
#endif
}

#if __CUDA_ARCH__ >= 900
// Arrivals at `full` say that a stage's tile is there, and those at `empty` that it has been read.
template <unsigned STAGES> struct Barriers {
    Barrier full[STAGES], empty[STAGES];

    __device__ void init(unsigned readers) {
        if (threadIdx.x < STAGES) {
            full[threadIdx.x].init(1);
            empty[threadIdx.x].init(readers);
            fence_for_bulk_copies();
        }
    }
};

__device__ void start_tensor_copy(void *target, const CUtensorMap &map, uint2 corner,
                                  Barrier &full) {
    asm volatile("cp.async.bulk.tensor.2d." OWN_SHARED_MEMORY
                 ".global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
                     shared_address(target)),
                 "l"(&map), "r"(corner.x), "r"(corner.y), "r"(shared_address(&full))
                 : "memory");
}

// Writes to the same place, and reports to the same barrier, in each of the cluster's `blocks`.
__device__ void start_multicast(void *target, const CUtensorMap &map, uint2 corner, Barrier &full,
                                unsigned blocks) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(target)),
        "l"(&map), "r"(corner.x), "r"(corner.y), "r"(shared_address(&full)),
        "h"(static_cast<uint16_t>((1 << blocks) - 1))
        : "memory");
}
#endif

// One thread of an extra warp asks for the tiles. The other warps never wait for each other.
template <unsigned ROW_BYTES, unsigned STAGES>
__global__ void __launch_bounds__(THREADS + WARP)
    tiles_by_tensor_copy(const __grid_constant__ CUtensorMap map, TileCopies copies,
                         uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(1024) char memory[];
    __shared__ Barriers<STAGES> barriers;
    auto *tiles = reinterpret_cast<Tile<ROW_BYTES> *>(memory);
    Walk<ROW_BYTES> walk(copies);
    barriers.init(THREADS / WARP);
    __syncthreads();
    if (threadIdx.x == THREADS) {
        for (unsigned n = 0; n < walk.count; n++) {
            unsigned stage = n % STAGES;
            barriers.empty[stage].wait((n / STAGES + 1) % 2);
            fence_for_bulk_copies();
            barriers.full[stage].arrive_expecting(sizeof *tiles);
            start_tensor_copy(tiles + stage, map, walk.next_corner(), barriers.full[stage]);
        }
    } else if (threadIdx.x < THREADS) {
        uint32_t sum = 0;
        for (unsigned n = 0; n < walk.count; n++) {
            unsigned stage = n % STAGES;
            barriers.full[stage].wait(n / STAGES % 2);
            sum += tiles[stage].weighted_sum(copies.is_swizzled);
            __syncwarp();
            if (threadIdx.x % WARP == 0) {
                barriers.empty[stage].arrive();
            }
        }
        add_to_checksum(checksum, sum << blockIdx.x % copies.readers);
    }
#endif
}

#if __CUDA_ARCH__ >= 900
// A stage is free only once every block of the cluster has read it. Arrivals in other blocks are
// slow, so the readers report within their block, and a second extra warp passes that on.
template <unsigned ROW_BYTES, unsigned STAGES, typename StartCopy>
__device__ void read_tiles_in_step(const TileCopies &copies, uint32_t *checksum,
                                   StartCopy start_copy) {
    extern __shared__ __align__(1024) char memory[];
    __shared__ Barriers<STAGES> barriers;
    __shared__ Barrier read_here[STAGES];
    auto *tiles = reinterpret_cast<Tile<ROW_BYTES> *>(memory);
    auto cluster = cooperative_groups::this_cluster();
    Walk<ROW_BYTES> walk(copies);
    if (threadIdx.x < STAGES) {
        read_here[threadIdx.x].init(THREADS / WARP);
    }
    barriers.init(copies.readers);
    cluster.sync();
    if (threadIdx.x < THREADS) {
        uint32_t sum = 0;
        for (unsigned n = 0; n < walk.count; n++) {
            unsigned stage = n % STAGES;
            barriers.full[stage].wait(n / STAGES % 2);
            sum += tiles[stage].weighted_sum(copies.is_swizzled);
            __syncwarp();
            if (threadIdx.x % WARP == 0) {
                read_here[stage].arrive();
            }
        }
        add_to_checksum(checksum, sum << cluster.block_rank());
    } else if (threadIdx.x == THREADS + WARP) {
        for (unsigned n = 0; n < walk.count; n++) {
            unsigned stage = n % STAGES;
            uint2 corner = walk.next_corner();
            barriers.empty[stage].wait((n / STAGES + 1) % 2);
            barriers.full[stage].arrive_expecting(sizeof *tiles);
            start_copy(tiles[stage].chunks, corner, barriers.full[stage]);
        }
    } else if (threadIdx.x - THREADS < copies.readers) {
        for (unsigned n = 0; n < walk.count; n++) {
            read_here[n % STAGES].wait(n / STAGES % 2);
            fence_for_bulk_copies();
            barriers.empty[n % STAGES].arrive_in_block(threadIdx.x - THREADS);
        }
    }
    cluster.sync(); // others may still arrive at this block's barriers
}
#endif

// Each block of a cluster fetches its share of the tile's rows for all.
template <unsigned ROW_BYTES, unsigned STAGES>
__global__ void __launch_bounds__(THREADS + 2 * WARP)
    tiles_by_multicast(const __grid_constant__ CUtensorMap map, TileCopies copies,
                       uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    unsigned first_row = blockIdx.x % copies.readers * COPIED_TILE_ROWS / copies.readers;
    read_tiles_in_step<ROW_BYTES, STAGES>(
        copies, checksum, [&](uint4 *tile, uint2 corner, Barrier &full) {
            start_multicast(row_at(tile, ROW_BYTES, first_row), map,
                            {corner.x, corner.y + first_row}, full, copies.readers);
        });
#endif
}

// Each block fetches the whole tile, but at the same time as the others, however long they run.
template <unsigned ROW_BYTES, unsigned STAGES>
__global__ void __launch_bounds__(THREADS + 2 * WARP)
    tiles_by_paced_copy(const __grid_constant__ CUtensorMap map, TileCopies copies,
                        uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    read_tiles_in_step<ROW_BYTES, STAGES>(copies, checksum,
                                          [&](uint4 *tile, uint2 corner, Barrier &full) {
                                              start_tensor_copy(tile, map, corner, full);
                                          });
#endif
}

// A tensor map describes the matrix, and the box that one copy moves. Only the driver can make one.
bool make_tensor_map(CUtensorMap *map, const TileCopies &copies, unsigned box_rows) {
    void *encode = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
    const cuuint64_t size[] = {COPIED_MATRIX_ROW_BYTES / ELEMENT_BYTES, copies.matrix_rows};
    const cuuint64_t pitch_bytes[] = {COPIED_MATRIX_ROW_BYTES};
    const cuuint32_t box[] = {copies.tile_row_bytes / ELEMENT_BYTES, box_rows};
    const cuuint32_t steps[] = {1, 1};
    CUtensorMapSwizzle swizzle = !copies.is_swizzled           ? CU_TENSOR_MAP_SWIZZLE_NONE
                                 : copies.tile_row_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                 : copies.tile_row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                                               : CU_TENSOR_MAP_SWIZZLE_128B;
    return encode &&
           reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
               map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, const_cast<void *>(copies.matrix), size,
               pitch_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

// A cluster lies within one group of SMs (GPC), so large clusters leave some SMs without a block.
template <typename Function, typename... Arguments>
MbKernel launch_resident(Function *kernel, const TileCopies &copies, unsigned threads,
                         cudaStream_t stream, Arguments... arguments) {
    size_t shared_bytes = copies.stages * COPIED_TILE_ROWS * copies.tile_row_bytes;
    allow_shared_bytes(kernel, shared_bytes);
    cudaLaunchAttribute cluster_size = {cudaLaunchAttributeClusterDimension};
    cluster_size.val.clusterDim = {copies.readers, 1, 1};
    cudaLaunchConfig_t config = {copies.readers, threads,       shared_bytes,
                                 stream,         &cluster_size, copies.is_clustered};
    int groups = resident_blocks(kernel, threads, shared_bytes) / copies.readers;
    if (copies.is_clustered) {
        cudaOccupancyMaxActiveClusters(&groups, kernel, &config);
    }
    groups = std::max(groups, 1);
    size_t tiles = size_t{copies.laps} * blocks_for(copies.matrix_rows, COPIED_TILE_ROWS) *
                   (COPIED_MATRIX_ROW_BYTES / copies.tile_row_bytes);
    config.gridDim = {groups * copies.readers,
                      copies.tiles ? blocks_for(tiles, groups * copies.tiles) : 1, 1};
    cudaLaunchKernelEx(&config, kernel, arguments...);
    return as_kernel(kernel);
}

template <unsigned ROW_BYTES, unsigned STAGES>
MbKernel launch_method(const TileCopies &copies, TileCopyMethod method, uint32_t *checksum,
                       cudaStream_t stream) {
    if (method == TILES_BY_ASYNC_COPY) {
        return launch_resident(tiles_by_async_copy<ROW_BYTES, STAGES>, copies, THREADS, stream,
                               copies, checksum);
    }
    bool is_multicast = method == TILES_BY_MULTICAST;
    CUtensorMap map;
    if (!make_tensor_map(&map, copies, COPIED_TILE_ROWS / (is_multicast ? copies.readers : 1))) {
        return nullptr;
    }
    if (method == TILES_BY_TENSOR_COPY) {
        return launch_resident(tiles_by_tensor_copy<ROW_BYTES, STAGES>, copies, THREADS + WARP,
                               stream, map, copies, checksum);
    }
    return launch_resident(is_multicast ? tiles_by_multicast<ROW_BYTES, STAGES>
                                        : tiles_by_paced_copy<ROW_BYTES, STAGES>,
                           copies, THREADS + 2 * WARP, stream, map, copies, checksum);
}

} // namespace

MbKernel launch_tile_copies(TileCopies copies, TileCopyMethod method, uint32_t *checksum,
                            cudaStream_t stream) {
    return with_constant<32, 64, 128>(copies.tile_row_bytes, [&](auto row_bytes) {
        return with_constant<2, 3, 4>(copies.stages, [&](auto stages) {
            return launch_method<decltype(row_bytes)::value, stages>(copies, method, checksum,
                                                                     stream);
        });
    });
}

uint32_t expected_tile_checksum(TileCopies copies, uint32_t seed) {
    constexpr unsigned ROW_WORDS = COPIED_MATRIX_ROW_BYTES / sizeof(uint32_t);
    uint32_t one_lap =
        wrapping_sum(size_t{copies.matrix_rows} * ROW_WORDS, [=] __device__(size_t i) {
            unsigned row = i / ROW_WORDS % COPIED_TILE_ROWS;
            unsigned byte = row * copies.tile_row_bytes + i % ROW_WORDS * 4 % copies.tile_row_bytes;
            return mb_input_word(seed, i) * (byte / 16 * 2 + 1);
        });
    return one_lap * copies.laps * ((1U << copies.readers) - 1);
}
