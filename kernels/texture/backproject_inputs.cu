// The views of texture/backproject, and the check of its volume.
#include "kernels/texture/backproject.h"

#include <membench/reference.cuh>

#include <cuda_fp16.h>

using namespace membench;

namespace {

__global__ void pack(Scan scan, const float *pixels, bool transposes) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x, layer = blockIdx.z;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= scan.detector || row >= scan.detector) {
        return;
    }
    size_t view_pixels = size_t{scan.detector} * scan.detector;
    pixels += transposes ? column * scan.detector + row : row * scan.detector + column;
    auto pixel = [&](unsigned channel) {
        return pixels[(layer + channel * scan.layers) * view_pixels];
    };
    size_t texel = (size_t{layer} * scan.detector + row) * scan.pitch + column;
    if (scan.format.channels == 1) {
        static_cast<float *>(scan.texels)[texel] = pixel(0);
    } else if (scan.format.channels == 2) {
        static_cast<float2 *>(scan.texels)[texel] = {pixel(0), pixel(1)};
    } else {
        __half2_raw low = __floats2half2_rn(pixel(0), pixel(1));
        __half2_raw high = __floats2half2_rn(pixel(2), pixel(3));
        static_cast<ushort4 *>(scan.texels)[texel] = {low.x, low.y, high.x, high.y};
    }
}

// It knows nothing of channels or of their symmetry, and works out its own angles.
__device__ double exact_error(const Scan &scan, const float *pixels, double3 place, double found) {
    double sum = 0, weights = 0, middle = (scan.detector - 1) / 2.0;
    double2 turn, source = {1, 0};
    sincospi(2.0 / scan.views, &turn.y, &turn.x);
    for (unsigned view = 0; view < scan.views; view++) {
        double magnification =
            scan.source_distance / (scan.source_distance - place.x * source.x - place.y * source.y);
        double scale = magnification * scan.pixels_per_voxel;
        double u = middle + scale * (place.y * source.x - place.x * source.y);
        double v = middle + scale * place.z;
        for (unsigned corner = 0; corner < 4; corner++) {
            unsigned column = static_cast<unsigned>(u) + corner % 2;
            unsigned row = static_cast<unsigned>(v) + corner / 2;
            sum += magnification * magnification * (1 - fabs(u - column)) * (1 - fabs(v - row)) *
                   pixels[(size_t{view} * scan.detector + row) * scan.detector + column];
        }
        weights += magnification * magnification;
        source = {source.x * turn.x - source.y * turn.y, source.x * turn.y + source.y * turn.x};
    }
    return (found - sum) / weights;
}

} // namespace

void write_directions(float2 *directions, unsigned views) {
    for_each_index(views, [=] __device__(size_t view) {
        directions[view] = {static_cast<float>(cospi(2.0 * view / views)),
                            static_cast<float>(sinpi(2.0 * view / views))};
    });
}

void pack_views(Scan scan, const float *pixels, bool transposes, cudaStream_t stream) {
    dim3 block(32, 8);
    dim3 grid(blocks_for(scan.detector, block.x), blocks_for(scan.detector, block.y), scan.layers);
    pack<<<grid, block, 0, stream>>>(scan, pixels, transposes);
}

void fill_views(Scan scan, float *pixels, uint32_t seed) {
    for_each_index(size_t{scan.views} * scan.detector * scan.detector, [=] __device__(size_t i) {
        pixels[i] = static_cast<unsigned>((mb_random_bits(seed, i) >> 40) + 1) * 0x1p-24F;
    });
}

float largest_voxel_error(Scan scan, const float *pixels, bool is_transposed) {
    size_t voxels = size_t{scan.width} * scan.width * scan.width;
    size_t stride = voxels >> 20 | 1;
    return largest_error(voxels / stride, [=] __device__(size_t n) {
        size_t i = n * stride + mb_random_bits(0, n) % stride;
        double middle = (scan.width - 1) / 2.0;
        double fastest = i % scan.width - middle, next = i / scan.width % scan.width - middle,
               slowest = i / scan.width / scan.width - middle;
        double3 place =
            is_transposed ? double3{next, slowest, fastest} : double3{fastest, next, slowest};
        return static_cast<float>(exact_error(scan, pixels, place, scan.volume[i]));
    });
}

MbMismatches check_all_voxels(Scan scan) {
    return count_mismatches(size_t{scan.width} * scan.width * scan.width,
                            [=] __device__(size_t i) { return scan.volume[i] > 0; });
}
