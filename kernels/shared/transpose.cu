// Can a transpose be as fast as a copy?
//
// Done directly, either its reads or its writes are scattered. A tile in shared memory makes both
// contiguous, but reading the tile's columns then hits one bank. Padding or swizzling spreads them.
#include "kernels/shared/transpose.h"

#include "kernels/common/reference.cuh"

namespace {

// Rows of 256 bytes suit DRAM better than the classic 32-wide tile's.
constexpr unsigned TILE = 64, BLOCK_ROWS = 8;

template <TransposeMethod METHOD> __device__ unsigned slot_of(unsigned row, unsigned column) {
    return METHOD == TRANSPOSE_PADDED     ? row * (TILE + 1) + column
           : METHOD == TRANSPOSE_SWIZZLED ? row * TILE + (column ^ row)
                                          : row * TILE + column;
}

// Consecutive blocks go down the input and so along the output: DRAM minds scattered writes more
// than scattered reads.
template <TransposeMethod METHOD>
__global__ void __launch_bounds__(TILE *BLOCK_ROWS)
    transpose(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, size_t width) {
    __shared__ uint32_t
        tile[METHOD == TRANSPOSE_NAIVE ? 1 : TILE * (TILE + (METHOD == TRANSPOSE_PADDED))];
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
        if (METHOD != TRANSPOSE_NAIVE) {
            tile[slot_of<METHOD>(row, column)] = words[i];
        } else if (top + row < width && left + column < width) {
            out[(left + column) * width + top + row] = words[i];
        }
    }
    if (METHOD == TRANSPOSE_NAIVE) {
        return;
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        unsigned row = threadIdx.y + i * BLOCK_ROWS;
        uint32_t word = tile[slot_of<METHOD>(column, row)];
        if (left + row < width && top + column < width) {
            out[(left + row) * width + top + column] = word;
        }
    }
}

} // namespace

Kernel launch_transpose(TransposeMethod method, uint32_t *out, const uint32_t *in, unsigned width) {
    void (*const kernels[])(uint32_t *, const uint32_t *,
                            size_t) = {transpose<TRANSPOSE_NAIVE>, transpose<TRANSPOSE_TILE>,
                                       transpose<TRANSPOSE_PADDED>, transpose<TRANSPOSE_SWIZZLED>};
    unsigned tiles = blocks_for(width, TILE);
    kernels[method]<<<dim3(tiles, tiles), dim3(TILE, BLOCK_ROWS)>>>(out, in, width);
    return as_kernel(kernels[method]);
}

Mismatches check_transpose(const uint32_t *out, unsigned width, uint32_t seed) {
    return count_mismatches(size_t{width} * width, [=] __device__(size_t i) {
        return out[i] == input_word(seed, i % width * width + i / width);
    });
}
