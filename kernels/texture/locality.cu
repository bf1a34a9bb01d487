// When does a texture win today? This reads a rotated image.
//
// At 0 degrees a warp reads along a row, and at 90 down a column. Linear memory then spends a
// sector on each thread. A CUDA array is stored in small tiles, so it cares less about the
// direction.
#include "kernels/texture/locality.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned TILE = 32, BLOCK_ROWS = 4;

// Fixed point, so that every path and the check agree on the pixel. The image repeats.
__device__ uint2 pixel_of(const Walk &walk, unsigned along, unsigned across) {
    unsigned mask = walk.width - 1;
    return {(along * walk.cosine - across * walk.sine) >> 16 & mask,
            (along * walk.sine + across * walk.cosine) >> 16 & mask};
}

template <ImagePath PATH> __device__ uint32_t read_pixel(const Walk &walk, uint2 at) {
    switch (PATH) {
    case FROM_ARRAY:
        return __float_as_uint(tex2D<float>(walk.array_texture, at.x, at.y));
    case FROM_PITCHED:
        return __float_as_uint(tex2D<float>(walk.pitched_texture, at.x, at.y));
    case FROM_SURFACE:
        return surf2Dread<uint32_t>(walk.surface, at.x * sizeof(uint32_t), at.y);
    default:
        return __ldg(row_at(walk.rows, walk.pitch_bytes, at.y) + at.x);
    }
}

template <ImagePath PATH> __global__ void walk_image(Walk walk, uint32_t *checksum) {
    unsigned tiles_across = walk.width / TILE;
    unsigned along = blockIdx.x % tiles_across * TILE + threadIdx.x % TILE;
    unsigned across = blockIdx.x / tiles_across * TILE + threadIdx.x / TILE;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned row = 0; row < TILE; row += BLOCK_ROWS) {
        sum += read_pixel<PATH>(walk, pixel_of(walk, along, across + row));
    }
    add_to_checksum(checksum, sum);
}

} // namespace

MbKernel launch_walk(Walk walk, ImagePath path, uint32_t *checksum, cudaStream_t stream) {
    void (*const kernels[])(Walk, uint32_t *) = {walk_image<FROM_GLOBAL>, walk_image<FROM_ARRAY>,
                                                 walk_image<FROM_PITCHED>,
                                                 walk_image<FROM_SURFACE>};
    unsigned tiles_across = walk.width / TILE;
    kernels[path]<<<tiles_across * tiles_across, TILE * BLOCK_ROWS, 0, stream>>>(walk, checksum);
    return as_kernel(kernels[path]);
}

uint32_t expected_walk_checksum(Walk walk, uint32_t seed) {
    return wrapping_sum(size_t{walk.width} * walk.width, [=] __device__(size_t i) {
        uint2 at = pixel_of(walk, i % walk.width, i / walk.width);
        return mb_input_word(seed, size_t{at.y} * walk.width + at.x);
    });
}
