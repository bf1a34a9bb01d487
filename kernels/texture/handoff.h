#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { READ_BY_LOAD, READ_BY_TEX1D, READ_BY_TEX2D } FieldRead;

// A square field that one kernel writes, and over which the next sums five points.
typedef struct {
    float *rows;
    size_t pitch_bytes;
    cudaSurfaceObject_t surface; // if not 0, the field is written here instead
    FieldRead read;
    cudaTextureObject_t texture;
    float *out; // packed rows
    unsigned width;
    uint32_t salt; // shapes the field's values
} Field;

// A warp of the writer and of the copy covers `patch_width` by 32 / `patch_width` elements.
MB_EXTERN_C void launch_field_writer(Field field, unsigned patch_width, cudaStream_t stream);
MB_EXTERN_C void launch_copy_to_surface(Field field, cudaSurfaceObject_t surface,
                                        unsigned patch_width, cudaStream_t stream);

// Each thread sums 4, 8 or 16 `rows`. With `shuffles`, threads get the values to their left and
// right from each other.
MB_EXTERN_C MbKernel launch_field_reader(Field field, bool shuffles, unsigned rows,
                                         cudaStream_t stream);
MB_EXTERN_C MbMismatches check_field_reader(Field field);

// Whether the texture has what the writer writes.
MB_EXTERN_C MbMismatches check_field_texture(Field field);
