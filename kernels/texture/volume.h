#pragma once

#include "kernels/texture/arrays.h"

#include <math.h>

typedef enum {
    BY_TEX3D,
    BY_GATHERS,
    IN_ROWS,
    IN_PADDED_ROWS,
    IN_COLUMNS,
    IN_BRICKS,
    IN_CELLS,
} VolumeLayout;

enum { BRICK_SIDE = 4, BRICK_VOXELS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE, CELL_CORNERS = 8 };
enum { LARGEST_VOLUME_WIDTH = 1280 }; // the index of a voxel or an output has 32 bits

// A cube of random voxels between 0 and 1.
typedef struct {
    VolumeLayout layout;
    ChannelType type;
    unsigned width;
    void *voxels;
    unsigned row_stride, slice_stride; // in voxels; in bricks, those of a row and a slab of bricks
    cudaTextureObject_t texture;       // 3D for BY_TEX3D, and layered for BY_GATHERS
} Volume;

// Where the layout keeps a voxel or, in cells, the eight voxels from there on.
MB_HOST_DEVICE unsigned voxel_index(Volume volume, unsigned x, unsigned y, unsigned z) {
    switch (volume.layout) {
    case IN_COLUMNS:
        return z + x * volume.row_stride + y * volume.slice_stride;
    case IN_BRICKS:
        return x / BRICK_SIDE * BRICK_VOXELS + y / BRICK_SIDE * volume.row_stride +
               z / BRICK_SIDE * volume.slice_stride + x % BRICK_SIDE +
               BRICK_SIDE * (y % BRICK_SIDE + BRICK_SIDE * (z % BRICK_SIDE));
    default:
        return x + y * volume.row_stride + z * volume.slice_stride;
    }
}

typedef enum { ROTATION, OBLIQUE_RAYS, CT_RAYS, RANDOM_POINTS } VolumePattern;

// A rotation stores each sample. The others store the sum of each segment, as a ray caster does.
enum { SEGMENT_STEPS = 64 };

// A grid of rays, in texture coordinates, that stays inside the volume. Of random points, it only
// gives the number.
typedef struct {
    VolumePattern pattern;
    unsigned columns, rows;
    unsigned steps;      // along each ray: a multiple of 16
    unsigned segments;   // of each ray
    unsigned laps;       // over a small volume, so that a launch is long enough to time
    float3 origin, step; // of the ray in the middle
    float3 across, down; // from a ray's first sample to those of its neighbours
    float spread;        // by which those grow in each step: 0 for parallel rays
    float side;          // of the cube in which samples may lie
    uint32_t seed;
} Rays;

MB_HOST_DEVICE float3 moved(float3 from, float times, float3 by) {
    float3 to = {fmaf(times, by.x, from.x), fmaf(times, by.y, from.y), fmaf(times, by.z, from.z)};
    return to;
}

typedef struct {
    float3 start, step;
} Ray;

MB_HOST_DEVICE Ray ray_at(Rays rays, unsigned column, unsigned row) {
    float3 offset = {0, 0, 0};
    offset = moved(offset, (float)column - 0.5F * (float)(rays.columns - 1), rays.across);
    offset = moved(offset, (float)row - 0.5F * (float)(rays.rows - 1), rays.down);
    Ray ray = {moved(rays.origin, 1, offset), moved(rays.step, rays.spread, offset)};
    return ray;
}

MB_HOST_DEVICE size_t count_segments(Rays rays) {
    return (size_t)rays.columns * rays.rows * rays.segments;
}

MB_HOST_DEVICE size_t count_samples(Rays rays) {
    return (size_t)rays.columns * rays.rows * rays.steps;
}

MB_HOST_DEVICE size_t count_outputs(Rays rays) {
    return rays.pattern == ROTATION ? count_samples(rays) : count_segments(rays);
}

// A warp covers 2^column_bits columns and 2^row_bits rows. The lanes that this leaves, at most a
// factor of 4, take successive steps.
typedef struct {
    unsigned column_bits, row_bits;
} WarpPatch;

// A lane's column, row and step in the patch. Where they can, each four lanes form a square,
// because the texture unit serves them together.
MB_HOST_DEVICE uint3 place_in_patch(WarpPatch patch, unsigned lane) {
    unsigned columns = 1U << patch.column_bits, rows = 1U << patch.row_bits;
    uint3 place = {lane & (columns - 1), lane >> patch.column_bits & (rows - 1),
                   lane >> (patch.column_bits + patch.row_bits)};
    if (columns > 1 && rows > 1) {
        place.x = (lane & 1) + (lane >> 1 & (columns - 2));
        place.y = (lane >> 1 & 1) + (lane >> patch.column_bits & (rows - 2));
    }
    return place;
}

// In volume_plan.c.

// Without its memory.
MB_EXTERN_C Volume lay_out_volume(VolumeLayout layout, ChannelType type, unsigned width);
MB_EXTERN_C size_t volume_bytes(Volume volume);

// Rays are about one voxel apart.
MB_EXTERN_C Rays plan_rays(VolumePattern pattern, unsigned width, unsigned steps_per_voxel,
                           uint32_t seed);

// In volume.cu.

MB_EXTERN_C MbKernel launch_sampling(Volume volume, Rays rays, WarpPatch patch, float *outputs,
                                     cudaStream_t stream);

MB_EXTERN_C void fill_volume(Volume rows, uint32_t seed);
MB_EXTERN_C void rearrange_volume(Volume to, Volume rows, cudaStream_t stream);

// These two interpolate in doubles, and take the voxels from the seed.
MB_EXTERN_C void write_exact_outputs(Volume volume, Rays rays, float *outputs);
MB_EXTERN_C float largest_sample_error(Volume volume, Rays rays);

MB_EXTERN_C MbMismatches check_outputs(const float *outputs, const float *exact, size_t count,
                                       float tolerance);
