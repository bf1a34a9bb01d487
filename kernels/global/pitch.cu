// Does a 2D array need cudaMallocPitch?
//
// The same kernels run on packed and on padded rows: only `pitch_bytes` differs. A packed row of an
// odd width starts inside a sector, so a warp's 128 bytes touch five sectors instead of four.
#include "kernels/global/pitch.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 128;
constexpr unsigned COPIES_IN_FLIGHT = 8;
constexpr unsigned COLUMN_STRIP_ROWS = 16;
constexpr unsigned STENCIL_STRIP_ROWS = 8;

// Blocks are numbered along x first, so that they start in the order of memory.
__device__ uint2 block_origin(unsigned width, unsigned block_width, unsigned block_height) {
    unsigned blocks_across = (width + block_width - 1) / block_width;
    return {blockIdx.x % blocks_across * block_width, blockIdx.x / blocks_across * block_height};
}

__device__ uint32_t read(const Grid2d &grid, unsigned x, unsigned y) {
    return __ldg(row_at(grid.in, grid.pitch_bytes, y) + x);
}

__device__ void write(const Grid2d &grid, unsigned x, unsigned y, uint32_t word) {
    if (x < grid.width && y < grid.height) {
        row_at(grid.out, grid.pitch_bytes, y)[x] = word;
    }
}

__global__ void copy_rows(Grid2d grid) {
    uint2 origin = block_origin(grid.width, THREADS * COPIES_IN_FLIGHT, 1);
    uint32_t words[COPIES_IN_FLIGHT];
#pragma unroll
    for (unsigned i = 0; i < COPIES_IN_FLIGHT; i++) {
        unsigned x = origin.x + i * THREADS + threadIdx.x;
        words[i] = x < grid.width ? read(grid, x, origin.y) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < COPIES_IN_FLIGHT; i++) {
        write(grid, origin.x + i * THREADS + threadIdx.x, origin.y, words[i]);
    }
}

// Each thread walks down its column with a running sum.
__global__ void walk_columns(Grid2d grid) {
    uint2 origin = block_origin(grid.width, THREADS, COLUMN_STRIP_ROWS);
    unsigned x = origin.x + threadIdx.x;
    uint32_t words[COLUMN_STRIP_ROWS], sum = 0;
#pragma unroll
    for (unsigned i = 0; i < COLUMN_STRIP_ROWS; i++) {
        words[i] = x < grid.width && origin.y + i < grid.height ? read(grid, x, origin.y + i) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < COLUMN_STRIP_ROWS; i++) {
        sum += words[i];
        write(grid, x, origin.y + i, sum);
    }
}

__global__ void apply_stencil(Grid2d grid) {
    uint2 origin = block_origin(grid.width, THREADS, STENCIL_STRIP_ROWS);
    unsigned x = origin.x + threadIdx.x;
    if (x >= grid.width) {
        return;
    }
    uint32_t words[STENCIL_STRIP_ROWS];
#pragma unroll
    for (unsigned i = 0; i < STENCIL_STRIP_ROWS; i++) {
        unsigned y = min(origin.y + i, grid.height - 1);
        words[i] = read(grid, max(x, 1U) - 1, y) + read(grid, min(x + 1, grid.width - 1), y) +
                   read(grid, x, max(y, 1U) - 1) + read(grid, x, min(y + 1, grid.height - 1)) -
                   4 * read(grid, x, y);
    }
#pragma unroll
    for (unsigned i = 0; i < STENCIL_STRIP_ROWS; i++) {
        write(grid, x, origin.y + i, words[i]);
    }
}

} // namespace

MbKernel launch_pitch(Grid2d grid, cudaStream_t stream) {
    const struct {
        void (*kernel)(Grid2d);
        unsigned block_width, block_height;
    } shapes[] = {
        {copy_rows, THREADS * COPIES_IN_FLIGHT, 1},
        {walk_columns, THREADS, COLUMN_STRIP_ROWS},
        {apply_stencil, THREADS, STENCIL_STRIP_ROWS},
    };
    auto [kernel, block_width, block_height] = shapes[grid.access];
    kernel<<<blocks_for(grid.width, block_width) * blocks_for(grid.height, block_height), THREADS,
             0, stream>>>(grid);
    return as_kernel(kernel);
}

MbMismatches check_pitch(Grid2d grid, uint32_t seed) {
    return count_mismatches(size_t{grid.width} * grid.height, [=] __device__(size_t i) {
        unsigned x = i % grid.width, y = i / grid.width;
        uint32_t expected = mb_input_word(seed, i);
        if (grid.access == ACCESS_COLUMN) {
            for (size_t above = 1; above <= y % COLUMN_STRIP_ROWS; above++) {
                expected += mb_input_word(seed, i - above * grid.width);
            }
        } else if (grid.access == ACCESS_STENCIL) {
            expected = mb_input_word(seed, x > 0 ? i - 1 : i) +
                       mb_input_word(seed, x + 1 < grid.width ? i + 1 : i) +
                       mb_input_word(seed, y > 0 ? i - grid.width : i) +
                       mb_input_word(seed, y + 1 < grid.height ? i + grid.width : i) - 4 * expected;
        }
        return row_at(grid.out, grid.pitch_bytes, y)[x] == expected;
    });
}
