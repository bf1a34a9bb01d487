// One kernel writes a 2D field, and the next must read it. Which way round is cheapest?
//
// Texture caches are emptied between kernels. So a texture over the very memory that the first
// kernel wrote is safe, and needs neither a copy nor a trip to the host.
//   global, tex1Dfetch, tex2D  The field is read in place.
//   surface                    It is written into a CUDA array.
//   array-copy                 It is copied into one. array-copy-kernel copies by a kernel, and
//                              array-copy-alone is only the copy call.
//   host                       It makes a trip through the host.
#include "kernels/texture/handoff.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned BLOCK_WIDTH = 128, STRIP_ROWS = 8; // the readers tune their strips

// Whole numbers, so that sums are exact in any order.
__device__ float value_at(const Field &field, unsigned x, unsigned y) {
    return ((y * field.width + x + field.salt) * 0x9E3779B1) >> 12;
}

template <bool TO_SURFACE> __global__ void write_field(Field field) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        unsigned y = (blockIdx.y * STRIP_ROWS + row) * blockDim.y + threadIdx.y;
        if (x >= field.width || y >= field.width) {
            return;
        }
        if (TO_SURFACE) {
            surf2Dwrite(value_at(field, x, y), field.surface, x * sizeof(float), y);
        } else {
            row_at(field.rows, field.pitch_bytes, y)[x] = value_at(field, x, y);
        }
    }
}

__global__ void copy_to_surface(Field field, cudaSurfaceObject_t surface) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x,
             top = blockIdx.y * STRIP_ROWS * blockDim.y + threadIdx.y;
    float values[STRIP_ROWS];
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        unsigned y = top + row * blockDim.y;
        values[row] = x < field.width && y < field.width
                          ? __ldg(row_at(field.rows, field.pitch_bytes, y) + x)
                          : 0;
    }
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        unsigned y = top + row * blockDim.y;
        if (x < field.width && y < field.width) {
            surf2Dwrite(values[row], surface, x * sizeof(float), y);
        }
    }
}

// A 2D texture clamps at the edges by itself.
template <FieldRead READ> __device__ float read_clamped(const Field &field, int x, int y) {
    if (READ == READ_BY_TEX2D) {
        return tex2D<float>(field.texture, x, y);
    }
    int last = static_cast<int>(field.width) - 1;
    int row_floats = static_cast<int>(field.pitch_bytes / sizeof(float));
    int index = min(max(y, 0), last) * row_floats + min(max(x, 0), last);
    return READ == READ_BY_TEX1D ? tex1Dfetch<float>(field.texture, index)
                                 : __ldg(field.rows + index);
}

template <FieldRead READ, unsigned ROWS> __global__ void read_field(Field field) {
    unsigned x = blockIdx.x * BLOCK_WIDTH + threadIdx.x, first_y = blockIdx.y * ROWS;
    float sums[ROWS];
    float above = read_clamped<READ>(field, x, static_cast<int>(first_y) - 1);
    float here = read_clamped<READ>(field, x, first_y);
#pragma unroll
    for (unsigned row = 0; row < ROWS; row++) {
        int y = first_y + row;
        float below = read_clamped<READ>(field, x, y + 1);
        sums[row] = above + here + below + read_clamped<READ>(field, static_cast<int>(x) - 1, y) +
                    read_clamped<READ>(field, x + 1, y);
        above = here;
        here = below;
    }
#pragma unroll
    for (unsigned row = 0; row < ROWS; row++) {
        if (x < field.width && first_y + row < field.width) {
            field.out[(first_y + row) * field.width + x] = sums[row];
        }
    }
}

// The same sums with a third of the reads. One read gets both columns beside the warp: half of its
// threads take the rows of the left one, and half those of the right one.
template <FieldRead READ, unsigned ROWS> __global__ void read_field_shuffling(Field field) {
    int lane = threadIdx.x % WARP, x = blockIdx.x * BLOCK_WIDTH + threadIdx.x,
        first_y = blockIdx.y * ROWS;
    float column[ROWS + 2];
#pragma unroll
    for (int row = 0; row < ROWS + 2; row++) {
        column[row] = read_clamped<READ>(field, x, first_y + row - 1);
    }
    float beside = read_clamped<READ>(field, x - lane + (lane < WARP / 2 ? -1 : int{WARP}),
                                      first_y + lane % ROWS);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        float left = __shfl_up_sync(WHOLE_WARP, column[row + 1], 1),
              right = __shfl_down_sync(WHOLE_WARP, column[row + 1], 1);
        float edge = __shfl_sync(WHOLE_WARP, beside, row, WARP / 2);
        float sum = column[row] + column[row + 1] + column[row + 2] + (lane == 0 ? edge : left) +
                    (lane == WARP - 1 ? edge : right);
        if (x < field.width && first_y + row < field.width) {
            field.out[(first_y + row) * field.width + x] = sum;
        }
    }
}

dim3 block_of(unsigned patch_width) {
    return patch_width == WARP ? dim3(BLOCK_WIDTH) : dim3(patch_width, BLOCK_WIDTH / patch_width);
}

dim3 grid_over(const Field &field, dim3 block) {
    return {blocks_for(field.width, block.x), blocks_for(field.width, block.y * STRIP_ROWS)};
}

} // namespace

void launch_field_writer(Field field, unsigned patch_width, cudaStream_t stream) {
    auto kernel = field.surface ? write_field<true> : write_field<false>;
    dim3 block = block_of(patch_width);
    kernel<<<grid_over(field, block), block, 0, stream>>>(field);
}

void launch_copy_to_surface(Field field, cudaSurfaceObject_t surface, unsigned patch_width,
                            cudaStream_t stream) {
    dim3 block = block_of(patch_width);
    copy_to_surface<<<grid_over(field, block), block, 0, stream>>>(field, surface);
}

MbKernel launch_field_reader(Field field, bool shuffles, unsigned rows, cudaStream_t stream) {
    auto kernel = with_constant<4, 8, 16>(rows, [&](auto n) {
        void (*const kernels[][3])(Field) = {
            {read_field<READ_BY_LOAD, n>, read_field<READ_BY_TEX1D, n>,
             read_field<READ_BY_TEX2D, n>},
            {read_field_shuffling<READ_BY_LOAD, n>, read_field_shuffling<READ_BY_TEX1D, n>,
             read_field_shuffling<READ_BY_TEX2D, n>}};
        return kernels[shuffles][field.read];
    });
    dim3 grid(blocks_for(field.width, BLOCK_WIDTH), blocks_for(field.width, rows));
    kernel<<<grid, BLOCK_WIDTH, 0, stream>>>(field);
    return as_kernel(kernel);
}

MbMismatches check_field_texture(Field field) {
    return count_mismatches(size_t{field.width} * field.width, [=] __device__(size_t i) {
        unsigned x = i % field.width, y = i / field.width;
        return tex2D<float>(field.texture, x, y) == value_at(field, x, y);
    });
}

MbMismatches check_field_reader(Field field) {
    return count_mismatches(size_t{field.width} * field.width, [=] __device__(size_t i) {
        unsigned x = i % field.width, y = i / field.width, last = field.width - 1;
        return field.out[i] == value_at(field, x, y) + value_at(field, x - (x > 0), y) +
                                   value_at(field, x + (x < last), y) +
                                   value_at(field, x, y - (y > 0)) +
                                   value_at(field, x, y + (y < last));
    });
}
