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

// Reads width * width pixels.
MB_EXTERN_C MbKernel launch_walk(Walk walk, ImagePath path, uint32_t *checksum,
                                 cudaStream_t stream);
MB_EXTERN_C uint32_t expected_walk_checksum(Walk walk, uint32_t seed);
