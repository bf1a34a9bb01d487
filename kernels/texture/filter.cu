// Is the texture unit's bilinear filter faster than four loads and three interpolations?
//
// It has a price: the hardware keeps only eight bits of each weight. Each way also runs without its
// filter, which shows what the filtering itself costs.
//   by-hand    Loads from packed rows.
//   hardware   tex2D on a CUDA array.
//   *-nearest  The same without the filter.
#include "kernels/texture/filter.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;
// So many rows of threads take neighbouring rows of places, and then move on together.
constexpr unsigned BAND_ROWS = 8;
constexpr unsigned SUM_ROWS = FILTER_GRID_WIDTH / SAMPLES_PER_SUM;

// A slightly sheared grid over the whole image, which stays clear of its last row and column. A
// thread's next sample is one multiply-add away in each direction.
__device__ float2 place_of(const Resampling &image, unsigned column, unsigned sum_row,
                           unsigned sample) {
    float scale = image.spacing;
    float row = (sum_row / BAND_ROWS * BAND_ROWS * SAMPLES_PER_SUM + sum_row % BAND_ROWS) &
                (image.places - 1);
    column &= image.places - 1;
    return {fmaf(sample * BAND_ROWS * 0.125F, scale,
                 __fmul_rn(fmaf(column, 0.87F, row * 0.125F), scale)),
            fmaf(sample * BAND_ROWS * 0.87F, scale,
                 __fmul_rn(fmaf(row, 0.87F, column * 0.125F), scale))};
}

// Rounds down by an addition. A conversion would go to a unit with an eighth of the throughput.
__device__ unsigned split(float coordinate, float *fraction) {
    constexpr float NO_FRACTION = 0x1p23F;
    float shifted = __fadd_rd(coordinate, NO_FRACTION);
    *fraction = coordinate - (shifted - NO_FRACTION);
    return __float_as_uint(shifted) - __float_as_uint(NO_FRACTION);
}

__device__ float interpolate(const Resampling &image, float2 at, bool filters) {
    float right, down;
    const float *top = image.pixels + (split(at.y, &down) * image.width + split(at.x, &right));
    float top_left = __ldg(top);
    if (!filters) {
        return top_left;
    }
    const float *bottom = top + image.width;
    float bottom_left = __ldg(bottom);
    float upper = fmaf(right, __ldg(top + 1) - top_left, top_left);
    float lower = fmaf(right, __ldg(bottom + 1) - bottom_left, bottom_left);
    return fmaf(down, lower - upper, upper);
}

__device__ float sample_at(const Resampling &image, Sampling sampling, float2 at) {
    switch (sampling) {
    case IN_HARDWARE: // a texel's value sits at its centre
        return tex2D<float>(image.filtered, __fadd_rn(at.x, 0.5F), __fadd_rn(at.y, 0.5F));
    case NEAREST_IN_HARDWARE:
        return tex2D<float>(image.nearest, at.x, at.y);
    default:
        return interpolate(image, at, sampling == BY_HAND);
    }
}

template <Sampling SAMPLING> __global__ void __launch_bounds__(THREADS) resample(Resampling image) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x,
             row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
#pragma unroll
    for (unsigned i = 0; i < SAMPLES_PER_SUM; i++) {
        sum += sample_at(image, SAMPLING, place_of(image, column, row, i));
    }
    image.sums[row * FILTER_GRID_WIDTH + column] = sum;
}

} // namespace

void fill_filter_image(Resampling image, uint32_t seed) {
    for_each_index(size_t{image.width} * image.width, [=] __device__(size_t i) {
        image.pixels[i] = 1 + (mb_random_bits(seed, i) >> 41) * 0x1p-23F;
    });
}

MbKernel launch_filter(Resampling image, Sampling sampling, unsigned patch_width,
                       cudaStream_t stream) {
    void (*const kernels[])(Resampling) = {resample<BY_HAND>, resample<IN_HARDWARE>,
                                           resample<NEAREST_BY_HAND>,
                                           resample<NEAREST_IN_HARDWARE>};
    dim3 block(patch_width, THREADS / patch_width);
    kernels[sampling]<<<dim3(FILTER_GRID_WIDTH / block.x, SUM_ROWS / block.y), block, 0, stream>>>(
        image);
    return as_kernel(kernels[sampling]);
}

MbMismatches check_filter_sums(Resampling image, Sampling sampling) {
    return count_mismatches(size_t{SUM_ROWS} * FILTER_GRID_WIDTH, [=] __device__(size_t i) {
        float sum = 0;
        for (unsigned sample = 0; sample < SAMPLES_PER_SUM; sample++) {
            sum += sample_at(image, sampling,
                             place_of(image, i % FILTER_GRID_WIDTH, i / FILTER_GRID_WIDTH, sample));
        }
        return image.sums[i] == sum;
    });
}

// The reference weighs the four corners, which is another formula than the kernel's. It takes one
// sample of each sum.
float largest_filter_error(Resampling image, Sampling sampling) {
    return largest_error(size_t{SUM_ROWS} * FILTER_GRID_WIDTH, [=] __device__(size_t i) {
        float2 at =
            place_of(image, i % FILTER_GRID_WIDTH, i / FILTER_GRID_WIDTH, i % SAMPLES_PER_SUM);
        double exact = 0;
        for (unsigned corner = 0; corner < 4; corner++) {
            double x = floorf(at.x) + corner % 2, y = floorf(at.y) + corner / 2;
            double weight = sampling >= NEAREST_BY_HAND
                                ? corner == 0
                                : (1 - fabs(x - at.x)) * (1 - fabs(y - at.y));
            exact += weight * image.pixels[static_cast<size_t>(y * image.width + x)];
        }
        return static_cast<float>(sample_at(image, sampling, at) / exact - 1);
    });
}
