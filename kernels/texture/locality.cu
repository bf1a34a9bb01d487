// Does a texture win on 2D access? This reads single floats of a rotated image, with no filter.
//
// A warp that reads 32 pixels along a line spends a sector on each thread once the line runs down a
// column, and with a pitch that is a power of two it is slower still. A warp that covers 8 by 4
// pixels touches few sectors at any angle. A CUDA array has such patches built in.
//   global          Loads. global-padded changes only the pitch.
//   array, pitched  tex2D on a CUDA array, or on pitched memory.
//   surface         Surface reads of the array.
//   *-tiled         Each warp reads its best patch, and not a line.
#include "kernels/texture/locality.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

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

// A block reads a square tile, and each of its warps one patch of it at a time.
template <ImagePath PATH, unsigned TILE, unsigned PATCH_WIDTH>
__global__ void walk_image(Walk walk, unsigned band_bits, uint32_t *checksum) {
    constexpr unsigned WARPS = TILE / 8, PATCHES_ACROSS = TILE / PATCH_WIDTH;
    unsigned lane = threadIdx.x % WARP, tiles_across = walk.width / TILE;
    unsigned column = blockIdx.x >> band_bits, row_in_band = blockIdx.x - (column << band_bits);
    unsigned row = (column >> (__ffs(tiles_across) - 1) << band_bits) + row_in_band;
    unsigned along = (column & (tiles_across - 1)) * TILE + lane % PATCH_WIDTH;
    unsigned across = row * TILE + lane / PATCH_WIDTH;
    unsigned first_patch = threadIdx.x / WARP % WARPS;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned done = 0; done < TILE * TILE / WARP; done += WARPS) {
        unsigned patch = first_patch + done;
        sum += read_pixel<PATH>(walk,
                                walk_pixel(walk, along + patch % PATCHES_ACROSS * PATCH_WIDTH,
                                           across + patch / PATCHES_ACROSS * (WARP / PATCH_WIDTH)));
    }
    add_to_checksum(checksum, sum);
}

template <unsigned TILE, unsigned PATCH_WIDTH> auto kernel_for(ImagePath path) {
    void (*const kernels[])(Walk, unsigned, uint32_t *) = {
        walk_image<FROM_GLOBAL, TILE, PATCH_WIDTH>, walk_image<FROM_ARRAY, TILE, PATCH_WIDTH>,
        walk_image<FROM_PITCHED, TILE, PATCH_WIDTH>, walk_image<FROM_SURFACE, TILE, PATCH_WIDTH>};
    return kernels[path];
}

} // namespace

MbKernel launch_walk(Walk walk, ImagePath path, uint32_t *checksum, WalkShape shape,
                     cudaStream_t stream) {
    auto kernel = with_constant<32, 16, 8, 4, 1>(shape.patch_width, [&](auto patch_width) {
        return shape.tile == 32 ? kernel_for<32, patch_width>(path)
                                : kernel_for<64, patch_width>(path);
    });
    unsigned tiles_across = walk.width / shape.tile;
    unsigned band_bits = __builtin_ctz(min(shape.band, tiles_across));
    kernel<<<tiles_across * tiles_across, shape.tile / 8 * WARP, 0, stream>>>(walk, band_bits,
                                                                              checksum);
    return as_kernel(kernel);
}

uint32_t expected_walk_checksum(Walk walk, uint32_t seed) {
    return wrapping_sum(size_t{walk.width} * walk.width, [=] __device__(size_t i) {
        uint2 at = walk_pixel(walk, i % walk.width, i / walk.width);
        return mb_input_word(seed, size_t{at.y} * walk.width + at.x);
    });
}
