// Which tile layout feeds ldmatrix without bank conflicts?
//
// ldmatrix loads 8×8 matrices of 2-byte elements for the tensor cores. Each matrix is one chunk of
// 16 bytes from each of 8 rows. The banks are 8 such chunks wide, so a matrix takes one wavefront
// only if its chunks all lie in different banks.
//
// Every warp loads a tile of 64 rows by ldmatrix.x4, with or without .trans. The tile is plain,
// padded by 16 bytes per row, or swizzled.
#include "kernels/shared/ldmatrix.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

// A layout says where a chunk of a row lies, in chunks from the start of the tile.

struct Plain {
    static __device__ unsigned place(unsigned row, unsigned chunk, unsigned row_chunks) {
        return row * row_chunks + chunk;
    }
};

// With an odd number of chunks per row, 8 rows start in 8 different places.
struct Padded {
    static __device__ unsigned place(unsigned row, unsigned chunk, unsigned row_chunks) {
        return row * (row_chunks + 1) + chunk;
    }
};

// Of 8 rows, `ways` start in the same bank, and each of those orders its chunks differently. If
// rows are a multiple of 128 bytes, this is chunk ^ (row % 8). For rows of 32, 64 and 128 bytes, it
// is the swizzle that a tensor copy (TMA) applies.
struct Swizzled {
    static __device__ unsigned place(unsigned row, unsigned chunk, unsigned row_chunks) {
        unsigned ways = min(row_chunks & -row_chunks, 8U);
        return row * row_chunks + (chunk ^ (row % 8 * ways / 8));
    }
};

// Lanes 8m to 8m + 7 each name one row of matrix m. Every lane receives two elements of each
// matrix.
template <bool TRANSPOSED> __device__ uint4 load_fragment(const uint4 *chunk) {
    auto address = static_cast<uint32_t>(__cvta_generic_to_shared(chunk));
    uint4 pairs;
    if constexpr (TRANSPOSED) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                     : "r"(address)
                     : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                     : "r"(address)
                     : "memory");
    }
    return pairs;
}

// This stands in for the matrix product. It depends on the order of the pairs.
__device__ uint32_t add_to_hash(uint32_t hash, uint32_t pair) {
    return hash * 0x01000193 + pair;
}

template <typename Layout, bool TRANSPOSED>
__global__ void __launch_bounds__(FRAGMENT_THREADS)
    load_fragments(FragmentLoads loads, uint32_t *hashes) {
    extern __shared__ __align__(128) uint4 tile[];
    unsigned row_chunks = loads.row_bytes / sizeof(uint4);
    for (unsigned i = threadIdx.x; i < FRAGMENT_TILE_ROWS * row_chunks; i += FRAGMENT_THREADS) {
        tile[Layout::place(i / row_chunks, i % row_chunks, row_chunks)] = {
            mb_input_word(loads.seed, 4 * i), mb_input_word(loads.seed, 4 * i + 1),
            mb_input_word(loads.seed, 4 * i + 2), mb_input_word(loads.seed, 4 * i + 3)};
    }
    __syncthreads();

    unsigned lane = threadIdx.x % WARP;
    uint32_t sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round < loads.rounds; round++) {
        uint32_t hash = 0;
#pragma unroll 1
        for (unsigned left = 0; left < row_chunks; left += 2) {
#pragma unroll
            for (unsigned top = 0; top < FRAGMENT_TILE_ROWS; top += 16) {
                uint4 pairs = load_fragment<TRANSPOSED>(
                    tile + Layout::place(top + lane % 16, left + lane / 16, row_chunks));
                hash = add_to_hash(add_to_hash(hash, pairs.x), pairs.y);
                hash = add_to_hash(add_to_hash(hash, pairs.z), pairs.w);
            }
        }
        sum += hash;
    }
    hashes[thread_index()] = sum;
}

template <typename Layout> auto kernel_for(bool is_transposed) {
    return is_transposed ? load_fragments<Layout, true> : load_fragments<Layout, false>;
}

// What a lane should receive of the 8×8 matrix at (top, left), by the PTX manual's definition.
__device__ uint32_t expected_pair(FragmentLoads loads, unsigned lane, unsigned top, unsigned left) {
    uint32_t pair = 0;
    for (unsigned half = 0; half < 2; half++) {
        unsigned along = lane % 4 * 2 + half, across = lane / 4;
        unsigned row = top + (loads.is_transposed ? along : across);
        unsigned column = left + (loads.is_transposed ? across : along);
        uint32_t word = mb_input_word(loads.seed, row * loads.row_bytes / 4 + column / 2);
        pair |= (word >> column % 2 * 16 & 0xFFFF) << half * 16;
    }
    return pair;
}

} // namespace

unsigned fragment_tile_bytes(FragmentLoads loads) {
    unsigned padding_bytes = loads.layout == TILE_PADDED ? FRAGMENT_CHUNK_BYTES : 0;
    return FRAGMENT_TILE_ROWS * (loads.row_bytes + padding_bytes);
}

MbKernel launch_fragment_loads(FragmentLoads loads, uint32_t *hashes, cudaStream_t stream) {
    auto kernel = loads.layout == TILE_PLAIN    ? kernel_for<Plain>(loads.is_transposed)
                  : loads.layout == TILE_PADDED ? kernel_for<Padded>(loads.is_transposed)
                                                : kernel_for<Swizzled>(loads.is_transposed);
    kernel<<<loads.blocks, FRAGMENT_THREADS, fragment_tile_bytes(loads), stream>>>(loads, hashes);
    return as_kernel(kernel);
}

MbMismatches check_fragment_loads(FragmentLoads loads, const uint32_t *hashes) {
    return count_mismatches(size_t{loads.blocks} * FRAGMENT_THREADS, [=] __device__(size_t i) {
        uint32_t hash = 0;
        for (unsigned left = 0; left < loads.row_bytes / 2; left += 16) {
            for (unsigned top = 0; top < FRAGMENT_TILE_ROWS; top += 16) {
                for (unsigned m = 0; m < 4; m++) {
                    hash = add_to_hash(
                        hash, expected_pair(loads, i % WARP, top + m % 2 * 8, left + m / 2 * 8));
                }
            }
        }
        return hashes[i] == hash * loads.rounds;
    });
}
