// CUDA arrays and textures of any format and shape, which live as long as a point.
#pragma once

#include <membench/random.h>
#include <membench/resources.h>

// A fetch gives a float for each: the last two are scaled to lie between 0 and 1.
typedef enum { CHANNEL_F32, CHANNEL_F16, CHANNEL_U8, CHANNEL_BC5 } ChannelType;

typedef struct {
    ChannelType type;
    unsigned channels; // 1, 2 or 4. BC5 has 2
} TexelFormat;

MB_HOST_DEVICE unsigned texel_bytes(TexelFormat format) {
    return format.type == CHANNEL_BC5 ? 1 : (4U >> format.type) * format.channels;
}

// The filter's weights come in steps of 1/256. These bound the error of one fetch, as a share of
// the data's range.
#define MOST_BILINEAR_ERROR (2.0 / 256)
#define MOST_TRILINEAR_ERROR (4.0 / 256)

typedef struct {
    cudaArray_t handle;
    TexelFormat format;
    struct cudaExtent extent; // in texels, with a depth of 0 in 2D
    unsigned flags;           // of cudaMalloc3DArray
} Array;

// Past the GPU's limits for a texture, it skips the case.
MB_EXTERN_C Array allocate_array(MbCase *c, TexelFormat format, struct cudaExtent extent,
                                 unsigned flags);

// What the array takes of the GPU's memory, or NaN if the driver does not say.
MB_EXTERN_C double array_bytes(Array array);

// `rows` is on the GPU. In BC5, a row is one of blocks of 4 by 4 texels.
MB_EXTERN_C void copy_to_array(Array array, const void *rows, size_t pitch_bytes,
                               cudaStream_t stream);

// Textures clamp at the edges, and take coordinates in texels.
MB_EXTERN_C cudaTextureObject_t texture_of_array(MbCase *c, Array array,
                                                 enum cudaTextureFilterMode filter);
MB_EXTERN_C cudaTextureObject_t texture_of_rows(MbCase *c, const void *rows, size_t pitch_bytes,
                                                TexelFormat format, struct cudaExtent extent,
                                                enum cudaTextureFilterMode filter);
