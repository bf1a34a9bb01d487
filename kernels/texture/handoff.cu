// One kernel writes a 2D field, and the next must read it. Which way round is cheapest?
//
// Texture caches are emptied between kernels. So a texture over the very memory that the first
// kernel wrote is safe, and needs neither a copy nor a trip to the host.
#include "kernels/texture/handoff.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned BLOCK_WIDTH = 128, STRIP_ROWS = 8;

// Whole numbers, so that sums are exact in any order.
__device__ float value_at(const Field &field, unsigned x, unsigned y) {
    return ((y * field.width + x + field.salt) * 0x9E3779B1) >> 12;
}

template <bool TO_SURFACE> __global__ void write_field(Field field) {
    unsigned x = blockIdx.x * BLOCK_WIDTH + threadIdx.x;
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        unsigned y = blockIdx.y * STRIP_ROWS + row;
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

template <FieldRead READ> __global__ void read_field(Field field) {
    unsigned x = blockIdx.x * BLOCK_WIDTH + threadIdx.x, first_y = blockIdx.y * STRIP_ROWS;
    float sums[STRIP_ROWS];
    float above = read_clamped<READ>(field, x, static_cast<int>(first_y) - 1);
    float here = read_clamped<READ>(field, x, first_y);
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        int y = first_y + row;
        float below = read_clamped<READ>(field, x, y + 1);
        sums[row] = above + here + below + read_clamped<READ>(field, static_cast<int>(x) - 1, y) +
                    read_clamped<READ>(field, x + 1, y);
        above = here;
        here = below;
    }
#pragma unroll
    for (unsigned row = 0; row < STRIP_ROWS; row++) {
        if (x < field.width && first_y + row < field.width) {
            field.out[(first_y + row) * field.width + x] = sums[row];
        }
    }
}

dim3 grid_over(const Field &field) {
    return {blocks_for(field.width, BLOCK_WIDTH), blocks_for(field.width, STRIP_ROWS)};
}

} // namespace

void launch_field_writer(Field field, cudaStream_t stream) {
    auto kernel = field.surface ? write_field<true> : write_field<false>;
    kernel<<<grid_over(field), BLOCK_WIDTH, 0, stream>>>(field);
}

MbKernel launch_field_reader(Field field, cudaStream_t stream) {
    void (*const kernels[])(Field) = {read_field<READ_BY_LOAD>, read_field<READ_BY_TEX1D>,
                                      read_field<READ_BY_TEX2D>};
    kernels[field.read]<<<grid_over(field), BLOCK_WIDTH, 0, stream>>>(field);
    return as_kernel(kernels[field.read]);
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
