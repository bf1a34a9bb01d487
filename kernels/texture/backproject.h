#pragma once

#include "kernels/texture/arrays.h"

#include <math.h>

typedef enum {
    VIEWS_BY_TEX3D,
    VIEWS_BY_LAYER,
    VIEWS_BY_GATHER,
    VIEWS_BY_LOADS,
    VIEWS_TRANSPOSED,
    VIEWS_IN_SHARED,
    VIEWS_BY_TENSOR_COPY,
    VIEWS_IN_SHARED_HALVES,
} ViewPath;

// A cone-beam scan with a flat detector. The source goes once around the z axis of a cubic volume,
// and each view sees all of it. Lengths are in voxels.
//
// With several channels, a texel holds views that are half or a quarter of a turn apart: channel k
// of layer n is view n + k * layers.
typedef struct {
    unsigned width;    // of the volume: even, and at least 32
    unsigned detector; // its pixels across and down
    unsigned views, layers;
    TexelFormat format;          // one or two floats, or four halves
    float source_distance;       // from the axis
    float pixels_per_voxel;      // at the axis
    const float2 *directions;    // of the source in each view, as cosine and sine
    void *texels;                // layer by layer. A row is a detector's row, unless transposed
    unsigned pitch;              // in texels
    cudaTextureObject_t texture; // of the same texels: filtered, but for VIEWS_BY_GATHER
    float *volume;               // with x fastest or, for VIEWS_TRANSPOSED, z
} Scan;

// Of the voxels that come nearest to the source: those at the volume's vertical edges.
static inline double largest_magnification(Scan scan) {
    return scan.source_distance / (scan.source_distance - scan.width * M_SQRT1_2);
}

// Without its memory. `views` is a multiple of the channels.
static inline Scan plan_scan(unsigned width, unsigned detector, unsigned views,
                             TexelFormat format) {
    Scan scan = {width, detector, views, views / format.channels, format, 2.0F * (float)width};
    scan.pixels_per_voxel = (float)((detector - 2) / (width * largest_magnification(scan)));
    scan.pitch = (detector + 15) / 16 * 16;
    return scan;
}

static inline size_t scan_bytes(Scan scan) {
    return (size_t)scan.layers * scan.detector * scan.pitch * texel_bytes(scan.format);
}

// In backproject.cu.

// Sets each voxel to the sum over all views of its bilinear sample, times the square of its
// magnification. A thread takes `slices` voxels along z in each channel: 4, 8, 16 or, with one
// channel, 32.
MB_EXTERN_C MbKernel launch_backprojection(Scan scan, ViewPath path, unsigned slices,
                                           cudaStream_t stream);
MB_EXTERN_C size_t backprojection_shared_bytes(Scan scan, ViewPath path, unsigned slices);

// In backproject_inputs.cu.

MB_EXTERN_C void write_directions(float2 *directions, unsigned views);

// `pixels` has the views one after another, in packed rows of floats.
MB_EXTERN_C void pack_views(Scan scan, const float *pixels, bool transposes, cudaStream_t stream);

// Between 0 and 1.
MB_EXTERN_C void fill_views(Scan scan, float *pixels, uint32_t seed);

// Against doubles, from the floats before they were packed, as a share of the voxel's value if all
// pixels were 1. It checks a million voxels, which are spread over all blocks.
MB_EXTERN_C float largest_voxel_error(Scan scan, const float *pixels, bool is_transposed);

// Counts the voxels that are not positive, as one is that was not written.
MB_EXTERN_C MbMismatches check_all_voxels(Scan scan);
