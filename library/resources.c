#include <membench/resources.h>

#include "harness/core/cuda/driver.h"
#include "harness/core/device.h"
#include "harness/suite/case.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stdlib.h>

static struct cudaChannelFormatDesc texel_of(int floats) {
    return (struct cudaChannelFormatDesc){32, floats > 1 ? 32 : 0, floats > 2 ? 32 : 0,
                                          floats > 2 ? 32 : 0, cudaChannelFormatKindFloat};
}

void *mb_allocate_pitched(MbCase *c, size_t row_bytes, size_t rows, size_t *pitch_bytes) {
    void *memory = NULL;
    size_t usual_pitch_bytes = (row_bytes + 511) / 512 * 512;
    size_t all_rows = rows + 2 * GUARD_BYTES / (row_bytes ? row_bytes : 1) + 1;
    if (mb_claim(c, usual_pitch_bytes * all_rows)) {
        cudaMallocPitch(&memory, pitch_bytes, row_bytes, all_rows);
    }
    return between_guards(c, mb_hold(c, memory, gpu_release), memory ? *pitch_bytes * rows : 0,
                          false);
}

void *mb_allocate_rest_aligned(MbCase *c, size_t *bytes) {
    Problem refusal;
    void *memory = case_map_rest(c, bytes, &refusal);
    if (!memory && mb_fits(c)) {
        mb_skip(c, "needs an aligned range of addresses, which the driver refuses: %s",
                refusal.text);
    }
    return memory;
}

typedef struct {
    CUmemGenericAllocationHandle memory;
    void *address;
    size_t bytes;
    bool is_mapped;
} Mapping;

static void release_mapping(void *resource) {
    Mapping *mapping = resource;
    DRIVER(cuMemRelease)(mapping->memory); // it lives on until it is unmapped
    if (mapping->is_mapped) {
        gpu_unmap(mapping->address, mapping->bytes);
    }
    if (mapping->address) {
        gpu_release_addresses(mapping->address, mapping->bytes);
    }
    free(mapping);
}

static bool map_at_new_address(Mapping *mapping, CUmemLocation location) {
    Problem refusal;
    mapping->address = gpu_reserve_addresses(mapping->bytes, &refusal);
    CUdeviceptr address = (CUdeviceptr)mapping->address;
    CUmemAccessDesc access = {location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    mapping->is_mapped =
        address && !DRIVER(cuMemMap)(address, mapping->bytes, 0, mapping->memory, 0);
    return mapping->is_mapped && !DRIVER(cuMemSetAccess)(address, mapping->bytes, &access, 1);
}

void *mb_allocate_compressible(MbCase *c, size_t bytes) {
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                                .allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_GENERIC};
    cudaGetDevice(&kind.location.id);
    int is_supported = 0;
    size_t unit = 1;
    DRIVER(cuDeviceGetAttribute)
    (&is_supported, CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED, kind.location.id);
    if (!is_supported ||
        DRIVER(cuMemGetAllocationGranularity)(&unit, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM)) {
        mb_skip(c, "needs a GPU with compressible memory");
        return NULL;
    }
    Mapping *mapping = allocate_zeroed(1, sizeof *mapping);
    mapping->bytes = (with_guards(bytes) + unit - 1) / unit * unit;
    if (!mb_claim(c, mapping->bytes) ||
        DRIVER(cuMemCreate)(&mapping->memory, mapping->bytes, &kind, 0)) {
        free(mapping);
        return mb_hold(c, NULL, release_mapping);
    }
    mb_hold(c, mapping, release_mapping);
    // The request is only a hint, and the driver may give plain memory instead.
    DRIVER(cuMemGetAllocationPropertiesFromHandle)(&kind, mapping->memory);
    if (kind.allocFlags.compressionType != CU_MEM_ALLOCATION_COMP_GENERIC ||
        !map_at_new_address(mapping, kind.location)) {
        mb_skip(c, "needs %s of compressible memory, which the driver refuses",
                format_bytes((double)bytes).text);
        return NULL;
    }
    return between_guards(c, mapping->address, bytes, false);
}

static void release_pinned(void *memory) {
    cudaFreeHost(memory);
}

void *mb_allocate_pinned(MbCase *c, size_t bytes) {
    void *memory = NULL;
    if (case_claim_on_host(c, bytes)) {
        cudaHostAlloc(&memory, with_guards(bytes), cudaHostAllocMapped);
    }
    return between_guards(c, mb_hold(c, memory, release_pinned), bytes, true);
}

static void release_array(void *array) {
    cudaFreeArray(array);
}

cudaArray_t mb_allocate_array(MbCase *c, size_t width, size_t height) {
    cudaArray_t array = NULL;
    struct cudaChannelFormatDesc texel = texel_of(1);
    if (mb_claim(c, width * height * sizeof(float))) {
        cudaMallocArray(&array, &texel, width, height, cudaArraySurfaceLoadStore);
    }
    return mb_hold(c, array, release_array);
}

static void release_texture(void *texture) {
    cudaDestroyTextureObject(*(cudaTextureObject_t *)texture);
    free(texture);
}

cudaTextureObject_t mb_texture(MbCase *c, struct cudaResourceDesc resource,
                               enum cudaTextureFilterMode filter,
                               enum cudaTextureReadMode read_mode) {
    if (!mb_fits(c)) {
        return 0;
    }
    struct cudaTextureDesc sampling = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = filter,
        .readMode = read_mode,
    };
    cudaTextureObject_t *texture = allocate_zeroed(1, sizeof *texture);
    cudaCreateTextureObject(texture, &resource, &sampling, NULL);
    mb_hold(c, texture, release_texture);
    return *texture;
}

cudaTextureObject_t mb_linear_texture(MbCase *c, const void *memory, size_t bytes, int floats) {
    size_t texels = bytes / sizeof(float) / (size_t)floats;
    struct cudaChannelFormatDesc texel = texel_of(floats);
    size_t limit = 0;
    int device = 0;
    cudaGetDevice(&device);
    cudaDeviceGetTexture1DLinearMaxWidth(&limit, &texel, device);
    if (texels > limit) {
        mb_skip(c, "a 1D texture holds at most %s texels", format_count((double)limit).text);
        return 0;
    }
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypeLinear,
        .res.linear = {(void *)memory, texel, bytes},
    };
    return mb_texture(c, resource, cudaFilterModePoint, cudaReadModeElementType);
}

cudaTextureObject_t mb_pitched_texture(MbCase *c, const void *memory, size_t width, size_t height,
                                       size_t pitch_bytes) {
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = {(void *)memory, texel_of(1), width, height, pitch_bytes},
    };
    return mb_texture(c, resource, cudaFilterModePoint, cudaReadModeElementType);
}

static struct cudaResourceDesc resource_of(cudaArray_t array) {
    return (struct cudaResourceDesc){.resType = cudaResourceTypeArray, .res.array = {array}};
}

cudaTextureObject_t mb_array_texture(MbCase *c, cudaArray_t array,
                                     enum cudaTextureFilterMode filter) {
    return mb_texture(c, resource_of(array), filter, cudaReadModeElementType);
}

static void release_surface(void *surface) {
    cudaDestroySurfaceObject(*(cudaSurfaceObject_t *)surface);
    free(surface);
}

cudaSurfaceObject_t mb_surface(MbCase *c, cudaArray_t array) {
    if (!mb_fits(c)) {
        return 0;
    }
    struct cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t *surface = allocate_zeroed(1, sizeof *surface);
    cudaCreateSurfaceObject(surface, &resource);
    mb_hold(c, surface, release_surface);
    return *surface;
}
