#include "kernels/texture/arrays.h"

#include <math.h>

static struct cudaChannelFormatDesc describe(TexelFormat format) {
    static const struct {
        int bits;
        enum cudaChannelFormatKind kind;
    } types[] = {
        [CHANNEL_F32] = {32, cudaChannelFormatKindFloat},
        [CHANNEL_F16] = {16, cudaChannelFormatKindFloat},
        [CHANNEL_U8] = {8, cudaChannelFormatKindUnsigned},
        [CHANNEL_BC5] = {8, cudaChannelFormatKindUnsignedBlockCompressed5},
    };
    int bits = types[format.type].bits;
    return (struct cudaChannelFormatDesc){bits, format.channels > 1 ? bits : 0,
                                          format.channels > 2 ? bits : 0,
                                          format.channels > 2 ? bits : 0, types[format.type].kind};
}

static size_t limit_of(enum cudaDeviceAttr which) {
    int device = 0, limit = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&limit, which, device);
    return (size_t)limit;
}

static struct cudaExtent largest_extent(Array array) {
    if (array.flags & cudaArrayLayered) {
        return (struct cudaExtent){limit_of(cudaDevAttrMaxTexture2DLayeredWidth),
                                   limit_of(cudaDevAttrMaxTexture2DLayeredHeight),
                                   limit_of(cudaDevAttrMaxTexture2DLayeredLayers)};
    }
    if (array.extent.depth) {
        return (struct cudaExtent){limit_of(cudaDevAttrMaxTexture3DWidth),
                                   limit_of(cudaDevAttrMaxTexture3DHeight),
                                   limit_of(cudaDevAttrMaxTexture3DDepth)};
    }
    return (struct cudaExtent){limit_of(cudaDevAttrMaxTexture2DWidth),
                               limit_of(cudaDevAttrMaxTexture2DHeight), 1};
}

static void release_array(void *array) {
    cudaFreeArray(array);
}

Array allocate_array(MbCase *c, TexelFormat format, struct cudaExtent extent, unsigned flags) {
    Array array = {NULL, format, extent, flags};
    struct cudaExtent most = largest_extent(array);
    if (extent.width > most.width || extent.height > most.height || extent.depth > most.depth) {
        mb_skip(c, "such a texture holds at most %zu x %zu x %zu texels", most.width, most.height,
                most.depth);
        return array;
    }
    struct cudaChannelFormatDesc texel = describe(format);
    size_t texels = extent.width * extent.height * (extent.depth ? extent.depth : 1);
    if (mb_claim(c, texels * texel_bytes(format))) {
        cudaMalloc3DArray(&array.handle, &texel, extent, flags);
    }
    mb_hold(c, array.handle, release_array);
    return array;
}

// Only an array that has no memory yet can be asked how much it needs.
double array_bytes(Array array) {
    struct cudaChannelFormatDesc texel = describe(array.format);
    struct cudaArrayMemoryRequirements needs = {0};
    cudaArray_t unmapped = NULL;
    int device = 0;
    cudaGetDevice(&device);
    if (!limit_of(cudaDevAttrDeferredMappingCudaArraySupported)) {
        return NAN;
    }
    cudaMalloc3DArray(&unmapped, &texel, array.extent, array.flags | cudaArrayDeferredMapping);
    cudaArrayGetMemoryRequirements(&needs, unmapped, device);
    cudaFreeArray(unmapped);
    return (double)needs.size;
}

void copy_to_array(Array array, const void *rows, size_t pitch_bytes, cudaStream_t stream) {
    struct cudaExtent extent = array.extent;
    size_t row_bytes = extent.width * texel_bytes(array.format);
    if (!extent.depth) {
        size_t block_height = array.format.type == CHANNEL_BC5 ? 4 : 1;
        cudaMemcpy2DToArrayAsync(array.handle, 0, 0, rows, pitch_bytes, row_bytes * block_height,
                                 extent.height / block_height, cudaMemcpyDeviceToDevice, stream);
        return;
    }
    struct cudaMemcpy3DParms copy = {
        .srcPtr = {(void *)rows, pitch_bytes, row_bytes, extent.height},
        .dstArray = array.handle,
        .extent = extent,
        .kind = cudaMemcpyDeviceToDevice,
    };
    cudaMemcpy3DAsync(&copy, stream);
}

static enum cudaTextureReadMode read_mode_of(TexelFormat format) {
    return format.type >= CHANNEL_U8 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
}

cudaTextureObject_t texture_of_array(MbCase *c, Array array, enum cudaTextureFilterMode filter) {
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                        .res.array = {array.handle}};
    return array.handle ? mb_texture(c, resource, filter, read_mode_of(array.format)) : 0;
}

cudaTextureObject_t texture_of_rows(MbCase *c, const void *rows, size_t pitch_bytes,
                                    TexelFormat format, struct cudaExtent extent,
                                    enum cudaTextureFilterMode filter) {
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = {(void *)rows, describe(format), extent.width, extent.height, pitch_bytes},
    };
    return rows ? mb_texture(c, resource, filter, read_mode_of(format)) : 0;
}
