#pragma once

#include "kernels/common/api.h"

typedef enum { ACCESS_COPY, ACCESS_COLUMN, ACCESS_STENCIL } PitchAccess;

// Two arrays of one shape. `in` is as fill_rows leaves it.
typedef struct {
    PitchAccess access;
    const uint32_t *in;
    uint32_t *out;
    unsigned width, height;
    size_t pitch_bytes;
} Grid2d;

KERNEL_API Kernel launch_pitch(Grid2d grid);
KERNEL_API Mismatches check_pitch(Grid2d grid, uint32_t seed);
