#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { ACCESS_COPY, ACCESS_COLUMN, ACCESS_STENCIL } PitchAccess;

// Two arrays of one width and height. `in` is as mb_fill_rows leaves it.
typedef struct {
    PitchAccess access;
    const uint32_t *in;
    uint32_t *out;
    unsigned width, height;
    size_t in_pitch_bytes, out_pitch_bytes;
} Grid2d;

typedef struct {
    unsigned threads;
    unsigned words; // that a thread loads before it stores one: 2, 4, 8 or 16
    bool aligns;    // the copy starts each row's warps on a 128-byte line of the output
} PitchShape;

MB_EXTERN_C MbKernel launch_pitch(Grid2d grid, PitchShape shape, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_pitch(Grid2d grid, uint32_t seed);
