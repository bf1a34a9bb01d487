#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { FROM_GLOBAL, FROM_ARRAY, FROM_PITCHED, FROM_SURFACE } ImagePath;

// A square image, as mb_fill_rows leaves it, and the direction in which neighbouring threads cross
// it.
typedef struct {
    const uint32_t *rows;
    size_t pitch_bytes;
    cudaTextureObject_t array_texture, pitched_texture;
    cudaSurfaceObject_t surface;
    unsigned width;        // a power of two, from 32
    uint32_t cosine, sine; // of the angle, times 2^16
} Walk;

// Fixed point, so that every path and the checks agree on the pixel. The image repeats.
MB_HOST_DEVICE uint2 walk_pixel(Walk walk, unsigned along, unsigned across) {
    uint2 pixel = {(along * walk.cosine - across * walk.sine) >> 16 & (walk.width - 1),
                   (along * walk.sine + across * walk.cosine) >> 16 & (walk.width - 1)};
    return pixel;
}

typedef struct {
    unsigned tile;        // the side of a block's square: 32 or 64
    unsigned patch_width; // a warp covers so many pixels along the walk, from 4 to 32
    unsigned band; // so many tiles, one below another, are read before the next along the line
} WalkShape;

// Reads width * width pixels.
MB_EXTERN_C MbKernel launch_walk(Walk walk, ImagePath path, uint32_t *checksum, WalkShape shape,
                                 cudaStream_t stream);
MB_EXTERN_C uint32_t expected_walk_checksum(Walk walk, uint32_t seed);
