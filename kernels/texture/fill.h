#pragma once

#include "kernels/texture/arrays.h"

// A 3D array, and the rows of random words that are to fill it.
typedef struct {
    const void *rows;
    unsigned pitch_bytes; // a multiple of 16
    uint3 size;           // in texels
    unsigned texel_bytes;
    cudaSurfaceObject_t surface;
} Filling;

// Each write has one texel or, if `is_wide`, 16 bytes. `row_threads` of a block's 256 take a row.
// With wide writes, a block may span several slices.
MB_EXTERN_C MbKernel launch_fill(Filling filling, bool is_wide, unsigned row_threads,
                                 unsigned slices, cudaStream_t stream);

MB_EXTERN_C void poison_array(Filling filling, cudaStream_t stream);

// Reads each texel through the surface.
MB_EXTERN_C MbMismatches check_array(Filling filling);
