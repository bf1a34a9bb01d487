#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { ACCESS_COPY, ACCESS_COLUMN, ACCESS_STENCIL } PitchAccess;

// Two arrays of one shape. `in` is as mb_fill_rows leaves it.
typedef struct {
    PitchAccess access;
    const uint32_t *in;
    uint32_t *out;
    unsigned width, height;
    size_t pitch_bytes;
} Grid2d;

MB_EXTERN_C MbKernel launch_pitch(Grid2d grid, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_pitch(Grid2d grid, uint32_t seed);
