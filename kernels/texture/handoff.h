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

MB_EXTERN_C void launch_field_writer(Field field, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_field_reader(Field field, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_field_reader(Field field);
