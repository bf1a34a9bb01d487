// Textures, arrays and special kinds of memory that live as long as a point. As with
// point_allocate, a result is NULL or 0 once point_fits is false.
#pragma once

#include "harness/measure/holdings.h"

#include <cuda_runtime_api.h>

void *point_allocate_pitched(Point *point, size_t row_bytes, size_t rows, size_t *pitch_bytes);
void *point_allocate_pinned(Point *point, size_t bytes); // kernels can address it too
void *point_allocate_pageable(Point *point, size_t bytes);

// A 2D array of floats, for textures and surfaces.
cudaArray_t point_allocate_array(Point *point, size_t width, size_t height);

// Textures have float texels, clamp at the edges, and take coordinates in texels.

// For tex1Dfetch, with 1, 2 or 4 floats a texel. Skips the case, and gives 0, past the GPU's limit.
cudaTextureObject_t case_linear_texture(Case *trial, const void *memory, size_t bytes, int floats);
cudaTextureObject_t point_pitched_texture(Point *point, const void *memory, size_t width,
                                          size_t height, size_t pitch_bytes);
cudaTextureObject_t point_array_texture(Point *point, cudaArray_t array,
                                        enum cudaTextureFilterMode filter);
cudaSurfaceObject_t point_surface(Point *point, cudaArray_t array);
