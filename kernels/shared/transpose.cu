// Can a transpose be as fast as a copy?
//
// Done directly, either its reads or its writes are scattered. A tile in shared memory makes both
// contiguous, but reading the tile's columns then hits one bank. Padding or swizzling spreads them.
#include "kernels/shared/transpose.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

// Rows of 256 bytes suit DRAM better than the classic 32-wide tile's.
constexpr unsigned TILE = 64, BLOCK_ROWS = 8;

constexpr unsigned ROWS_PER_THREAD = TILE / BLOCK_ROWS;

// In each kernel, consecutive blocks go down the input and so along the output: DRAM minds
// scattered writes more than scattered reads. A thread loads all its words before it stores one,
// so that the loads are in flight together.

__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_naive(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    unsigned x = blockIdx.y * TILE + threadIdx.x, top = blockIdx.x * TILE + threadIdx.y;
    uint32_t words[ROWS_PER_THREAD];
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned y = top + i * BLOCK_ROWS;
        words[i] = x < width && y < width ? in[y * width + x] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned y = top + i * BLOCK_ROWS;
        if (x < width && y < width) {
            out[x * width + y] = words[i];
        }
    }
}

// With a PADDING of 1, each row of the tile starts one bank further on. With 0, a column of the
// tile lies in one bank.
template <unsigned PADDING>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_tiled(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    __shared__ uint32_t tile[TILE][TILE + PADDING];
    unsigned left = blockIdx.y * TILE, top = blockIdx.x * TILE, column = threadIdx.x;
    uint32_t words[ROWS_PER_THREAD];
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        bool inside = top + row < width && left + column < width;
        words[i] = inside ? in[(top + row) * width + left + column] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        tile[threadIdx.y + i * BLOCK_ROWS][column] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        uint32_t word = tile[column][row];
        if (left + row < width && top + column < width) {
            out[(left + row) * width + top + column] = word;
        }
    }
}

// Each row keeps its words in another order, which spreads a column over the banks without padding.
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose_swizzled(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    __shared__ uint32_t tile[TILE][TILE];
    unsigned left = blockIdx.y * TILE, top = blockIdx.x * TILE, column = threadIdx.x;
    uint32_t words[ROWS_PER_THREAD];
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        bool inside = top + row < width && left + column < width;
        words[i] = inside ? in[(top + row) * width + left + column] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        tile[row][column ^ row] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < ROWS_PER_THREAD; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        uint32_t word = tile[column][row ^ column];
        if (left + row < width && top + column < width) {
            out[(left + row) * width + top + column] = word;
        }
    }
}

} // namespace

MbKernel launch_transpose(TransposeMethod method, uint32_t *out, const uint32_t *in, unsigned width,
                          cudaStream_t stream) {
    void (*const kernels[])(uint32_t *, const uint32_t *, size_t) = {
        transpose_naive, transpose_tiled<0>, transpose_tiled<1>, transpose_swizzled};
    unsigned tiles = blocks_for(width, TILE);
    kernels[method]<<<dim3(tiles, tiles), dim3(TILE, BLOCK_ROWS), 0, stream>>>(out, in, width);
    return as_kernel(kernels[method]);
}

MbMismatches check_transpose(const uint32_t *out, unsigned width, uint32_t seed) {
    return count_mismatches(size_t{width} * width, [=] __device__(size_t i) {
        return out[i] == mb_input_word(seed, i % width * width + i / width);
    });
}
