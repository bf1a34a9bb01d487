#pragma once

#include "kernels/texture/arrays.h"

typedef enum { FETCH_POINT, FETCH_BILINEAR, FETCH_TRILINEAR, FETCH_GATHER } FetchKind;

// Each SM runs one block, whose threads go through the same places in each lap.
enum { FETCH_THREADS = 1024, FETCHES_PER_LAP = 32 };

// Of a texture of random texels between 0 and 1, which is small enough for L1.
typedef struct {
    cudaTextureObject_t texture;
    TexelFormat format;
    uint3 size; // in texels
    FetchKind kind;
    bool is_scattered;
    unsigned blocks, laps;
    uint32_t seed;
    float *sums;      // of each thread's fetches
    unsigned *cycles; // that each block took
} Fetches;

// As copy_to_array takes them, with no gaps between the rows.
MB_EXTERN_C void fill_texels(Fetches fetches, void *rows);

MB_EXTERN_C MbKernel launch_fetches(Fetches fetches, cudaStream_t stream);

// Against doubles: of the channels of single fetches, and of the threads' sums for one lap.
MB_EXTERN_C float largest_fetch_error(Fetches fetches);
MB_EXTERN_C float largest_lap_error(Fetches fetches);
