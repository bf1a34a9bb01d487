#pragma once

#include <membench/random.h>
#include <membench/resources.h>

// A thread adds up its samples and stores only their sum, so that writing is not what is timed.
enum { FILTER_GRID_WIDTH = 8192, SAMPLES_PER_SUM = 16 };

typedef enum { BY_HAND, IN_HARDWARE, NEAREST_BY_HAND, NEAREST_IN_HARDWARE } Sampling;

// A square image, sampled at FILTER_GRID_WIDTH^2 places between its pixels.
typedef struct {
    float *pixels;                         // packed rows
    cudaTextureObject_t filtered, nearest; // of a copy in a CUDA array
    unsigned width;
    unsigned places; // across the image: a power of two, after which the grid repeats
    float spacing;   // of those, in pixels
    float *sums;
} Resampling;

// Pixels are random, between 1 and 2.
MB_EXTERN_C void fill_filter_image(Resampling image, uint32_t seed);

// A warp covers `patch_width` places along a row: 4, 8, 16 or 32.
MB_EXTERN_C MbKernel launch_filter(Resampling image, Sampling sampling, unsigned patch_width,
                                   cudaStream_t stream);

// Holds the sums, bit for bit, against a plain loop.
MB_EXTERN_C MbMismatches check_filter_sums(Resampling image, Sampling sampling);

// Of single samples, relative to double precision: to the nearest pixel where there is no filter.
MB_EXTERN_C float largest_filter_error(Resampling image, Sampling sampling);
