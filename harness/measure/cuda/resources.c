#include "harness/measure/cuda/resources.h"

#include "harness/measure/gpu.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>

static struct cudaChannelFormatDesc texel_of(int floats) {
    return (struct cudaChannelFormatDesc){32, floats > 1 ? 32 : 0, floats > 2 ? 32 : 0,
                                          floats > 2 ? 32 : 0, cudaChannelFormatKindFloat};
}

void *point_allocate_pitched(Point *point, size_t row_bytes, size_t rows, size_t *pitch_bytes) {
    void *memory = NULL;
    size_t usual_pitch_bytes = (row_bytes + 511) / 512 * 512;
    if (point_claim(point, usual_pitch_bytes * rows)) {
        cudaMallocPitch(&memory, pitch_bytes, row_bytes, rows);
    }
    return point_hold(point, memory, gpu_release);
}

static void release_pinned(void *memory) {
    cudaFreeHost(memory);
}

void *point_allocate_pinned(Point *point, size_t bytes) {
    void *memory = NULL;
    if (point_fits(point)) {
        cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
    }
    return point_hold(point, memory, release_pinned);
}

void *point_allocate_pageable(Point *point, size_t bytes) {
    return point_hold(point, point_fits(point) ? malloc(bytes) : NULL, free);
}

static void release_array(void *array) {
    cudaFreeArray(array);
}

cudaArray_t point_allocate_array(Point *point, size_t width, size_t height) {
    cudaArray_t array = NULL;
    struct cudaChannelFormatDesc texel = texel_of(1);
    if (point_claim(point, width * height * sizeof(float))) {
        cudaMallocArray(&array, &texel, width, height, cudaArraySurfaceLoadStore);
    }
    return point_hold(point, array, release_array);
}

static void release_texture(void *texture) {
    cudaDestroyTextureObject(*(cudaTextureObject_t *)texture);
    free(texture);
}

static cudaTextureObject_t make_texture(Point *point, struct cudaResourceDesc resource,
                                        enum cudaTextureFilterMode filter) {
    if (!point_fits(point)) {
        return 0;
    }
    struct cudaTextureDesc sampling = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = filter,
        .readMode = cudaReadModeElementType,
    };
    cudaTextureObject_t *texture = allocate_zeroed(1, sizeof *texture);
    cudaCreateTextureObject(texture, &resource, &sampling, NULL);
    point_hold(point, texture, release_texture);
    return *texture;
}

cudaTextureObject_t case_linear_texture(Case *trial, const void *memory, size_t bytes, int floats) {
    size_t texels = bytes / sizeof(float) / (size_t)floats;
    struct cudaChannelFormatDesc texel = texel_of(floats);
    size_t limit = 0;
    int device = 0;
    cudaGetDevice(&device);
    cudaDeviceGetTexture1DLinearMaxWidth(&limit, &texel, device);
    if (texels > limit) {
        case_skip(trial, "a 1D texture holds at most %s texels", format_count((double)limit).text);
        return 0;
    }
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypeLinear,
        .res.linear = {(void *)memory, texel, bytes},
    };
    return make_texture(trial->point, resource, cudaFilterModePoint);
}

cudaTextureObject_t point_pitched_texture(Point *point, const void *memory, size_t width,
                                          size_t height, size_t pitch_bytes) {
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = {(void *)memory, texel_of(1), width, height, pitch_bytes},
    };
    return make_texture(point, resource, cudaFilterModePoint);
}

static struct cudaResourceDesc resource_of(cudaArray_t array) {
    return (struct cudaResourceDesc){.resType = cudaResourceTypeArray, .res.array = {array}};
}

cudaTextureObject_t point_array_texture(Point *point, cudaArray_t array,
                                        enum cudaTextureFilterMode filter) {
    return make_texture(point, resource_of(array), filter);
}

static void release_surface(void *surface) {
    cudaDestroySurfaceObject(*(cudaSurfaceObject_t *)surface);
    free(surface);
}

cudaSurfaceObject_t point_surface(Point *point, cudaArray_t array) {
    if (!point_fits(point)) {
        return 0;
    }
    struct cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t *surface = allocate_zeroed(1, sizeof *surface);
    cudaCreateSurfaceObject(surface, &resource);
    point_hold(point, surface, release_surface);
    return *surface;
}
