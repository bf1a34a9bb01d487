// Can a transpose be as fast as a copy?
//
// Done directly, either its reads or its writes are scattered. A tile in shared memory makes both
// contiguous, but reading the tile's columns then hits one bank. Padding or swizzling spreads them.
// With 16-byte vectors, registers can do the work of the tile.
//   naive, naive-reads      Word by word, with scattered writes or scattered reads.
//   naive-vector            4 by 4 words in registers.
//   tile, padded, swizzled  Tiles of 64 by 64 words in shared memory.
#include "kernels/shared/transpose.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

// Rows of 256 bytes suit DRAM better than the classic 32-wide tile's.
constexpr unsigned TILE = 64;

// In each kernel, consecutive blocks go down the input and so along the output: DRAM minds
// scattered writes more than scattered reads. A thread loads all its words before it stores one,
// so that the loads are in flight together.

template <unsigned BLOCK_ROWS>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_naive(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    unsigned x = blockIdx.y * TILE + threadIdx.x, top = blockIdx.x * TILE + threadIdx.y;
    uint32_t words[TILE / BLOCK_ROWS];
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned y = top + i * BLOCK_ROWS;
        words[i] = x < width && y < width ? in[y * width + x] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned y = top + i * BLOCK_ROWS;
        if (x < width && y < width) {
            out[x * width + y] = words[i];
        }
    }
}

// The same, but with the reads scattered. L1 keeps each sector for the warps that need its other
// words.
template <unsigned BLOCK_ROWS>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_gathering(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    unsigned y = blockIdx.x * TILE + threadIdx.x, left = blockIdx.y * TILE + threadIdx.y;
    uint32_t words[TILE / BLOCK_ROWS];
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned x = left + i * BLOCK_ROWS;
        words[i] = x < width && y < width ? in[y * width + x] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned x = left + i * BLOCK_ROWS;
        if (x < width && y < width) {
            out[x * width + y] = words[i];
        }
    }
}

// No shared memory: each thread turns 4 by 4 words around in its registers. A warp then reads and
// writes whole sectors. The width must be a multiple of 4.
template <unsigned WARP_COLUMNS>
__global__ void __launch_bounds__(TILE *TILE / 16)
    transpose_in_registers(uint32_t *__restrict__ out, const uint32_t *__restrict__ in,
                           size_t width) {
    constexpr unsigned SIDE = TILE / 4; // in threads
    unsigned column =
        threadIdx.x % WARP_COLUMNS + threadIdx.x / (WARP_COLUMNS * SIDE) * WARP_COLUMNS;
    unsigned x = blockIdx.y * TILE + 4 * column,
             y = blockIdx.x * TILE + 4 * (threadIdx.x / WARP_COLUMNS % SIDE);
    if (x >= width || y >= width) {
        return;
    }
    uint4 rows[4];
#pragma unroll
    for (unsigned i = 0; i < 4; i++) {
        rows[i] = *reinterpret_cast<const uint4 *>(in + (y + i) * width + x);
    }
    auto row_out = [&](unsigned i) { return reinterpret_cast<uint4 *>(out + (x + i) * width + y); };
    *row_out(0) = {rows[0].x, rows[1].x, rows[2].x, rows[3].x};
    *row_out(1) = {rows[0].y, rows[1].y, rows[2].y, rows[3].y};
    *row_out(2) = {rows[0].z, rows[1].z, rows[2].z, rows[3].z};
    *row_out(3) = {rows[0].w, rows[1].w, rows[2].w, rows[3].w};
}

// With a PADDING of 1, each row of the tile starts one bank further on. With 0, a column of the
// tile lies in one bank.
template <unsigned BLOCK_ROWS, unsigned PADDING>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_tiled(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    __shared__ uint32_t tile[TILE][TILE + PADDING];
    unsigned left = blockIdx.y * TILE, top = blockIdx.x * TILE, column = threadIdx.x;
    uint32_t words[TILE / BLOCK_ROWS];
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        bool inside = top + row < width && left + column < width;
        words[i] = inside ? in[(top + row) * width + left + column] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        tile[threadIdx.y + i * BLOCK_ROWS][column] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        uint32_t word = tile[column][row];
        if (left + row < width && top + column < width) {
            out[(left + row) * width + top + column] = word;
        }
    }
}

// Each row keeps its words in another order, which spreads a column over the banks without padding.
template <unsigned BLOCK_ROWS>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_swizzled(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    __shared__ uint32_t tile[TILE][TILE];
    unsigned left = blockIdx.y * TILE, top = blockIdx.x * TILE, column = threadIdx.x;
    uint32_t words[TILE / BLOCK_ROWS];
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        bool inside = top + row < width && left + column < width;
        words[i] = inside ? in[(top + row) * width + left + column] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        tile[row][column ^ row] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        uint32_t word = tile[column][row ^ column];
        if (left + row < width && top + column < width) {
            out[(left + row) * width + top + column] = word;
        }
    }
}

} // namespace

MbKernel launch_transpose(TransposeMethod method, uint32_t *out, const uint32_t *in, unsigned width,
                          unsigned rows, cudaStream_t stream) {
    auto kernel = with_constant<4, 8, 16>(rows, [&](auto n) {
        void (*const kernels[])(uint32_t *, const uint32_t *,
                                size_t) = {transpose_naive<n>,
                                           transpose_tiled<n, 0>,
                                           transpose_tiled<n, 1>,
                                           transpose_swizzled<n>,
                                           transpose_in_registers<WARP / n>,
                                           transpose_gathering<n>};
        return kernels[method];
    });
    unsigned tiles = blocks_for(width, TILE);
    dim3 block = method == TRANSPOSE_IN_REGISTERS ? dim3(TILE * TILE / 16) : dim3(TILE, rows);
    kernel<<<dim3(tiles, tiles), block, 0, stream>>>(out, in, width);
    return as_kernel(kernel);
}

MbMismatches check_transpose(const uint32_t *out, unsigned width, uint32_t seed) {
    return count_mismatches(size_t{width} * width, [=] __device__(size_t i) {
        return out[i] == mb_input_word(seed, i % width * width + i / width);
    });
}
