// Does a 2D array need cudaMallocPitch?
//
// The same kernels run on packed and on padded rows: only the pitch differs. A packed row of an odd
// width starts inside a sector, so each warp stores a part of two sectors. That costs speed, and
// more so if the loads straddle sectors too. A copy can shift its threads and avoid both.
//   linear, pitched              Packed and padded rows. The -tuned forms take their best shape.
//   linear-loads, linear-stores  Only the input is packed, or only the output.
//
// The access is a copy, a running sum down 16 rows of a column, or a five-point stencil.
#include "kernels/global/pitch.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned COLUMN_STRIP_ROWS = 16;

// Blocks are numbered along x first, so that they start in the order of memory.
__device__ uint2 block_origin(unsigned width, unsigned block_width, unsigned block_height) {
    unsigned blocks_across = (width + block_width - 1) / block_width;
    return {blockIdx.x % blocks_across * block_width, blockIdx.x / blocks_across * block_height};
}

__device__ uint32_t read(const Grid2d &grid, unsigned x, unsigned y) {
    return __ldg(row_at(grid.in, grid.in_pitch_bytes, y) + x);
}

__device__ void write(const Grid2d &grid, unsigned x, unsigned y, uint32_t word) {
    if (x < grid.width && y < grid.height) {
        row_at(grid.out, grid.out_pitch_bytes, y)[x] = word;
    }
}

// With ALIGNS, the threads move back to the start of the line in which the row begins. Those before
// the row get an x that wraps around, and so do nothing.
template <unsigned WORDS, bool ALIGNS> __global__ void copy_rows(Grid2d grid) {
    uint2 origin = block_origin(grid.width + ALIGNS * (WARP - 1), blockDim.x * WORDS, 1);
    unsigned first = origin.x + threadIdx.x;
    if (ALIGNS) {
        first -= origin.y * grid.out_pitch_bytes / sizeof(uint32_t) % WARP;
    }
    uint32_t words[WORDS];
#pragma unroll
    for (unsigned i = 0; i < WORDS; i++) {
        unsigned x = first + i * blockDim.x;
        words[i] = x < grid.width ? read(grid, x, origin.y) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < WORDS; i++) {
        write(grid, first + i * blockDim.x, origin.y, words[i]);
    }
}

// Each thread walks down its column with a running sum.
template <unsigned WORDS> __global__ void walk_columns(Grid2d grid) {
    uint2 origin = block_origin(grid.width, blockDim.x, COLUMN_STRIP_ROWS);
    unsigned x = origin.x + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll 1
    for (unsigned y = origin.y; y < origin.y + COLUMN_STRIP_ROWS; y += WORDS) {
        uint32_t words[WORDS];
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            words[i] = x < grid.width && y + i < grid.height ? read(grid, x, y + i) : 0;
        }
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            sum += words[i];
            write(grid, x, y + i, sum);
        }
    }
}

// A thread keeps the words above and below in registers as it goes down.
template <unsigned WORDS> __global__ void apply_stencil(Grid2d grid) {
    uint2 origin = block_origin(grid.width, blockDim.x, WORDS);
    unsigned x = origin.x + threadIdx.x;
    if (x >= grid.width) {
        return;
    }
    uint32_t above = read(grid, x, max(origin.y, 1U) - 1), here = read(grid, x, origin.y);
    uint32_t words[WORDS];
#pragma unroll
    for (unsigned i = 0; i < WORDS; i++) {
        unsigned y = min(origin.y + i, grid.height - 1);
        uint32_t below = read(grid, x, min(y + 1, grid.height - 1));
        words[i] = read(grid, max(x, 1U) - 1, y) + read(grid, min(x + 1, grid.width - 1), y) +
                   above + below - 4 * here;
        above = here;
        here = below;
    }
#pragma unroll
    for (unsigned i = 0; i < WORDS; i++) {
        write(grid, x, origin.y + i, words[i]);
    }
}

} // namespace

MbKernel launch_pitch(Grid2d grid, PitchShape shape, cudaStream_t stream) {
    return with_constant<2, 4, 8, 16>(shape.words, [&](auto words) {
        const struct {
            void (*kernel)(Grid2d);
            unsigned block_width, block_height;
        } forms[] = {
            {shape.aligns ? copy_rows<words, true> : copy_rows<words, false>, shape.threads * words,
             1},
            {walk_columns<words>, shape.threads, COLUMN_STRIP_ROWS},
            {apply_stencil<words>, shape.threads, words},
        };
        auto [kernel, block_width, block_height] = forms[grid.access];
        unsigned across = blocks_for(grid.width + shape.aligns * (WARP - 1), block_width);
        kernel<<<across * blocks_for(grid.height, block_height), shape.threads, 0, stream>>>(grid);
        return as_kernel(kernel);
    });
}

MbMismatches check_pitch(Grid2d grid, uint32_t seed) {
    return count_mismatches(size_t{grid.width} * grid.height, [=] __device__(size_t i) {
        unsigned x = i % grid.width, y = i / grid.width;
        uint32_t expected = mb_input_word(seed, i);
        if (grid.access == ACCESS_COLUMN && y % COLUMN_STRIP_ROWS) {
            expected += row_at(grid.out, grid.out_pitch_bytes, y - 1)[x]; // which is checked too
        } else if (grid.access == ACCESS_STENCIL) {
            expected = mb_input_word(seed, x > 0 ? i - 1 : i) +
                       mb_input_word(seed, x + 1 < grid.width ? i + 1 : i) +
                       mb_input_word(seed, y > 0 ? i - grid.width : i) +
                       mb_input_word(seed, y + 1 < grid.height ? i + grid.width : i) - 4 * expected;
        }
        return row_at(grid.out, grid.out_pitch_bytes, y)[x] == expected;
    });
}
