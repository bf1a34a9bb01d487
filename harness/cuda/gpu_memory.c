#include "harness/measure/gpu_memory.h"

#include "harness/cuda/driver.h"

// The driver's own tables and the kernels' code.
static const size_t FIXED_CONTEXT_BYTES = 256 * MB_MIB;

// Every thread that can be resident has a stack, which grows with the kernels' local memory and
// never shrinks. The buffer that flushes L2 is three times its size.
size_t gpu_context_bytes(const MbDevice *device) {
    size_t stack_bytes = 0;
    cudaDeviceGetLimit(&stack_bytes, cudaLimitStackSize);
    return FIXED_CONTEXT_BYTES + stack_bytes * device->threads_per_sm * device->sm_count +
           3 * device->l2_bytes;
}

static GpuStatus status_of(CUresult error, Problem *problem) {
    if (!error) {
        return GPU_FINE;
    }
    const char *cause = NULL;
    DRIVER(cuGetErrorString)(error, &cause);
    problem_set(problem, "%s", cause ? cause : "unknown error");
    return error == CUDA_ERROR_OUT_OF_MEMORY ? GPU_OUT_OF_MEMORY : GPU_ERROR;
}

void *gpu_reserve_addresses(size_t bytes, Problem *problem) {
    size_t alignment = 1;
    while (alignment < bytes) {
        alignment *= 2;
    }
    CUdeviceptr first = 0;
    CUresult error = DRIVER(cuMemAddressReserve)(&first, bytes, alignment, 0, 0);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's type
    return status_of(error, problem) == GPU_FINE ? (void *)first : NULL;
}

void gpu_release_addresses(void *first, size_t bytes) {
    DRIVER(cuMemAddressFree)((CUdeviceptr)first, bytes);
}

GpuStatus gpu_map(void *address, size_t bytes, Problem *problem) {
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cudaGetDevice(&access.location.id);
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = access.location};
    CUmemGenericAllocationHandle memory = 0;
    CUresult error = DRIVER(cuMemCreate)(&memory, bytes, &kind, 0);
    if (error) {
        return status_of(error, problem);
    }
    error = DRIVER(cuMemMap)((CUdeviceptr)address, bytes, 0, memory, 0);
    DRIVER(cuMemRelease)(memory); // it lives on until it is unmapped
    if (error) {
        return status_of(error, problem);
    }
    error = DRIVER(cuMemSetAccess)((CUdeviceptr)address, bytes, &access, 1);
    if (error) {
        gpu_unmap(address, bytes);
    }
    return status_of(error, problem);
}

void gpu_unmap(void *address, size_t bytes) {
    cudaDeviceSynchronize();
    DRIVER(cuMemUnmap)((CUdeviceptr)address, bytes);
    gpu_note_freed(bytes);
}
