// Textures, arrays and special kinds of memory that live as long as a point. As with mb_allocate,
// a result is NULL or 0 once mb_fits is false.
#pragma once

#include <membench/experiment.h>

#include <cuda_runtime_api.h>

MB_EXTERN_C void *mb_allocate_pitched(MbCase *c, size_t row_bytes, size_t rows,
                                      size_t *pitch_bytes);
MB_EXTERN_C void *mb_allocate_pinned(MbCase *c, size_t bytes); // kernels can address it too

// As mb_allocate_rest, at an address that is a multiple of a power of two no less than the size.
// Which pages share a set of the TLB depends on all bits of their addresses.
MB_EXTERN_C void *mb_allocate_rest_aligned(MbCase *c, size_t *bytes);

// Memory that L2 may compress on its way to DRAM. Where the GPU has none, it skips the case.
MB_EXTERN_C void *mb_allocate_compressible(MbCase *c, size_t bytes);

// A 2D array of floats, for textures and surfaces.
MB_EXTERN_C cudaArray_t mb_allocate_array(MbCase *c, size_t width, size_t height);

// Textures clamp at the edges, and take coordinates in texels. All but this one have float texels.
MB_EXTERN_C cudaTextureObject_t mb_texture(MbCase *c, struct cudaResourceDesc resource,
                                           enum cudaTextureFilterMode filter,
                                           enum cudaTextureReadMode read_mode);

// For tex1Dfetch, with 1, 2 or 4 floats per texel. Past the GPU's limit, it skips the case.
MB_EXTERN_C cudaTextureObject_t mb_linear_texture(MbCase *c, const void *memory, size_t bytes,
                                                  int floats);
MB_EXTERN_C cudaTextureObject_t mb_pitched_texture(MbCase *c, const void *memory, size_t width,
                                                   size_t height, size_t pitch_bytes);
MB_EXTERN_C cudaTextureObject_t mb_array_texture(MbCase *c, cudaArray_t array,
                                                 enum cudaTextureFilterMode filter);
MB_EXTERN_C cudaSurfaceObject_t mb_surface(MbCase *c, cudaArray_t array);
