#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { FILTER_OUTPUT_WIDTH = 4096 };

// A square image, sampled at FILTER_OUTPUT_WIDTH^2 places between its pixels.
typedef struct {
    float *pixels;               // packed rows
    cudaTextureObject_t texture; // of a copy in a CUDA array, with linear filtering
    unsigned width;
    float *samples;
} Resampling;

// Pixels are random, between 1 and 2.
MB_EXTERN_C void fill_filter_image(Resampling image, uint32_t seed);
MB_EXTERN_C MbKernel launch_filter(Resampling image, bool in_hardware, cudaStream_t stream);

// Relative, against double precision. NaN if a sample was not written.
MB_EXTERN_C float largest_filter_error(Resampling image);
