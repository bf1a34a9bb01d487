// Is the texture unit's bilinear filter faster than four loads and three interpolations?
//
// It has a price: the hardware keeps only eight bits of each weight.
#include "kernels/texture/filter.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned TILE = 32, BLOCK_ROWS = 8;
constexpr size_t SAMPLE_COUNT = size_t{FILTER_OUTPUT_WIDTH} * FILTER_OUTPUT_WIDTH;

// A slightly sheared grid over the whole image, which stays clear of its last row and column.
__device__ float2 place_of(unsigned image_width, unsigned column, unsigned row) {
    float scale = (image_width - 1) * (1.0F / FILTER_OUTPUT_WIDTH);
    return {__fmul_rn(fmaf(column, 0.87F, row * 0.125F), scale),
            __fmul_rn(fmaf(row, 0.87F, column * 0.125F), scale)};
}

__device__ float interpolate(const Resampling &image, float2 at) {
    auto x = static_cast<unsigned>(at.x), y = static_cast<unsigned>(at.y);
    float right = at.x - x, down = at.y - y;
    const float *top = image.pixels + (y * image.width + x), *bottom = top + image.width;
    float top_left = __ldg(top), bottom_left = __ldg(bottom);
    float upper = top_left + right * (__ldg(top + 1) - top_left);
    float lower = bottom_left + right * (__ldg(bottom + 1) - bottom_left);
    return upper + down * (lower - upper);
}

template <bool IN_HARDWARE> __global__ void resample(Resampling image) {
    unsigned column = blockIdx.x * TILE + threadIdx.x;
    unsigned first_row = blockIdx.y * TILE + threadIdx.y;
    float samples[TILE / BLOCK_ROWS];
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        float2 at = place_of(image.width, column, first_row + i * BLOCK_ROWS);
        // A texel's value sits at its centre.
        samples[i] = IN_HARDWARE ? tex2D<float>(image.texture, at.x + 0.5F, at.y + 0.5F)
                                 : interpolate(image, at);
    }
#pragma unroll
    for (unsigned i = 0; i < TILE / BLOCK_ROWS; i++) {
        image.samples[(first_row + i * BLOCK_ROWS) * FILTER_OUTPUT_WIDTH + column] = samples[i];
    }
}

} // namespace

void fill_filter_image(Resampling image, uint32_t seed) {
    for_each_index(size_t{image.width} * image.width, [=] __device__(size_t i) {
        image.pixels[i] = 1 + (mb_random_bits(seed, i) >> 41) * 0x1p-23F;
    });
}

MbKernel launch_filter(Resampling image, bool in_hardware, cudaStream_t stream) {
    auto kernel = in_hardware ? resample<true> : resample<false>;
    unsigned tiles = FILTER_OUTPUT_WIDTH / TILE;
    kernel<<<dim3(tiles, tiles), dim3(TILE, BLOCK_ROWS), 0, stream>>>(image);
    return as_kernel(kernel);
}

// The reference weighs the four corners, which is another formula than the kernel's.
float largest_filter_error(Resampling image) {
    return largest_error(SAMPLE_COUNT, [=] __device__(size_t i) {
        float2 at = place_of(image.width, i % FILTER_OUTPUT_WIDTH, i / FILTER_OUTPUT_WIDTH);
        double exact = 0;
        for (unsigned corner = 0; corner < 4; corner++) {
            double x = floorf(at.x) + corner % 2, y = floorf(at.y) + corner / 2;
            exact += (1 - fabs(x - at.x)) * (1 - fabs(y - at.y)) *
                     image.pixels[static_cast<size_t>(y * image.width + x)];
        }
        return static_cast<float>(image.samples[i] / exact - 1);
    });
}
