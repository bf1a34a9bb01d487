// Device memory at an address that is a multiple of its size. cudaMalloc offers no such choice, so
// this maps the memory through the driver's own calls.
#include <membench/resources.h>

#include "harness/cuda/driver.h"
#include "harness/measure/case_memory.h"
#include "harness/measure/gpu.h"
#include "harness/support/memory.h"

#include <stdlib.h>

typedef struct {
    CUdeviceptr address;
    size_t bytes;
    bool is_mapped;
} Mapping;

static void release_mapping(void *resource) {
    Mapping *mapping = resource;
    if (mapping->is_mapped) {
        cudaDeviceSynchronize();
        DRIVER(cuMemUnmap)(mapping->address, mapping->bytes);
        gpu_note_freed(mapping->bytes);
    }
    if (mapping->address) {
        DRIVER(cuMemAddressFree)(mapping->address, mapping->bytes);
    }
    free(mapping);
}

static CUresult map_aligned(Mapping *mapping) {
    size_t alignment = 1;
    while (alignment < mapping->bytes) {
        alignment *= 2;
    }
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cudaGetDevice(&access.location.id);
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = access.location};
    CUmemGenericAllocationHandle memory = 0;
    CUresult error =
        DRIVER(cuMemAddressReserve)(&mapping->address, mapping->bytes, alignment, 0, 0);
    error = error ? error : DRIVER(cuMemCreate)(&memory, mapping->bytes, &kind, 0);
    if (error) {
        return error;
    }
    error = DRIVER(cuMemMap)(mapping->address, mapping->bytes, 0, memory, 0);
    mapping->is_mapped = !error;
    DRIVER(cuMemRelease)(memory); // it lives on until it is unmapped
    if (mapping->is_mapped) {
        error = DRIVER(cuMemSetAccess)(mapping->address, mapping->bytes, &access, 1);
    }
    // cppcheck-suppress returnDanglingLifetime ; it takes the call for a cast
    return error;
}

void *mb_allocate_rest_aligned(MbCase *c, size_t *bytes) {
    *bytes = case_free_bytes(c);
    if (!mb_claim(c, *bytes) || !*bytes) {
        return NULL;
    }
    Mapping *mapping = mb_hold(c, allocate_zeroed(1, sizeof *mapping), release_mapping);
    mapping->bytes = *bytes;
    CUresult error = map_aligned(mapping);
    if (error == CUDA_ERROR_OUT_OF_MEMORY && mapping->address) {
        return mb_hold(c, NULL, free);
    }
    if (error) {
        const char *cause = "unknown error";
        DRIVER(cuGetErrorString)(error, &cause);
        mb_skip(c, "needs an aligned range of addresses, which the driver refuses: %s", cause);
        return NULL;
    }
    return (void *)mapping->address; // NOLINT(performance-no-int-to-ptr): the driver's type
}
