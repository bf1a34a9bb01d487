#include "harness/core/device.h"
#include "harness/core/cuda/driver.h"
#include "harness/core/cuda/kernels.h"
#include "harness/core/diagnostics.h"
#include "harness/support/text.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    MbMeter *meter;
    bool is_integrated;
    OpenFailure failure;
} opened;

// HBM has pins of its own for check bits, and its narrowest bus is twice this.
enum { WIDEST_GDDR_BITS = 512 };

int gpu_toolkit_version(void) {
    return CUDART_VERSION;
}

int gpu_count(Problem *problem) {
    int count;
    has_gpu(&count, problem);
    return count;
}

// As nvidia-smi -L writes it. The properties of a MIG slice have the UUID of its parent.
static void write_uuid(MbDevice *device, cudaUUID_t *uuid, int index) {
    CUdevice handle;
    if (device->is_mig_slice && DRIVER(cuDeviceGet) &&
        DRIVER(cuDeviceGet)(&handle, index) == CUDA_SUCCESS) {
        DRIVER(cuDeviceGetUuid)(uuid, handle);
    }
    append_text(device->uuid, sizeof device->uuid, device->is_mig_slice ? "MIG" : "GPU");
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        append_text(device->uuid, sizeof device->uuid, "%s%02x", starts_group ? "-" : "",
                    (unsigned char)uuid->bytes[i]);
    }
}

// Only a coherent link lets a GPU use the host's page tables and atomics, as on a GH200.
static const char *host_link_of(const struct cudaDeviceProp *properties) {
    bool is_coherent =
        properties->pageableMemoryAccessUsesHostPageTables && properties->hostNativeAtomicSupported;
    return properties->integrated ? "SoC" : is_coherent ? "NVLink" : "PCIe";
}

static MbDevice describe_device(int index) {
    struct cudaDeviceProp properties = {0};
    cudaGetDeviceProperties(&properties, index);
    MbGpu gpu = describe_gpu(index, &properties);
    MbDevice device = {
        .sm_version = gpu.sm_version,
        .toolkit_version = CUDART_VERSION,
        .sm_count = gpu.sm_count,
        .threads_per_sm = (unsigned)properties.maxThreadsPerMultiProcessor,
        .memory_bytes = gpu.memory_bytes,
        .l2_bytes = gpu.l2_bytes,
        .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
        .peak_clock_mhz = gpu.peak_clock_mhz,
        .dram_peak_gbs = gpu.dram_peak_gbs,
        .has_ecc = properties.ECCEnabled,
        .is_mig_slice = strstr(properties.name, " MIG ") != NULL,
        .has_watchdog = device_attribute(cudaDevAttrKernelExecTimeout, index),
        .can_launch_cooperatively = properties.cooperativeLaunch,
        .registers_per_sm = (unsigned)properties.regsPerMultiprocessor,
        .shared_bytes_per_sm = properties.sharedMemPerMultiprocessor,
        .is_integrated = properties.integrated,
        .has_inline_ecc = properties.ECCEnabled && properties.memoryBusWidth <= WIDEST_GDDR_BITS,
    };
    snprintf(device.name, sizeof device.name, "%s", properties.name);
    snprintf(device.host_link, sizeof device.host_link, "%s", host_link_of(&properties));
    write_uuid(&device, &properties.uuid, index);
    cudaDeviceGetPCIBusId(device.pci_address, sizeof device.pci_address, index);
    cudaDriverGetVersion(&device.driver_version);
    return device;
}

bool find_device(const char *choice, int *index, MbDevice *device, Problem *problem) {
    int count = gpu_count(problem), matches = 0;
    char choices[sizeof problem->text] = "";
    for (int i = 0; i < count; i++) {
        MbDevice candidate = describe_device(i);
        if (strcmp(choice, format_count(i).text) == 0 ||
            strncasecmp(choice, candidate.uuid, strlen(choice)) == 0) {
            *index = i;
            *device = candidate;
            matches++;
        }
        append_text(choices, sizeof choices, "\n  --device %d  %s  %s", i, candidate.name,
                    candidate.uuid);
    }
    if (matches > 1) {
        *device = (MbDevice){0};
    }
    return matches == 1 || problem_set(problem, "--device %s matches %s. Choose from:%s", choice,
                                       matches ? "several GPUs" : "no GPU", choices);
}

OpenFailure gpu_open_failure(void) {
    return opened.failure;
}

static OpenFailure classify(cudaError_t error) {
    switch (error) {
    case cudaErrorDevicesUnavailable:
    case cudaErrorDeviceAlreadyInUse:
    case cudaErrorMemoryAllocation:
        return OPEN_TAKEN;
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
        return OPEN_BROKEN;
    default:
        return OPEN_REFUSED;
    }
}

// Unlike a stream that is created, this one is ordered with both kinds of default stream, and
// unlike the legacy one it can be captured.
MbStream gpu_stream(void) {
    return cudaStreamPerThread;
}

MbMeter *gpu_meter(void) {
    return opened.meter;
}

bool gpu_open(const char *choice, MbDevice *device, Problem *problem) {
    int index = 0;
    opened.failure = OPEN_REFUSED;
    if (!find_device(choice, &index, device, problem)) {
        return false;
    }
    cudaError_t error = cudaSetDevice(index);
    if (error == cudaSuccess) {
        device->code_version = compiled_sm_version();
        error = device->code_version ? cudaSuccess : cudaGetLastError();
        if (!device->code_version && classify(error) == OPEN_REFUSED) {
            return explain_no_code(problem, device->name, device->sm_version, CUDART_VERSION);
        }
    }
    if (error != cudaSuccess) {
        opened.failure = classify(error);
        return problem_set(
            problem, "cannot use %s: %s. %s", device->name, cudaGetErrorString(error),
            opened.failure == OPEN_TAKEN ? "`nvidia-smi` shows what holds it"
                                         : "See what `nvidia-smi -q` and `dmesg` say");
    }
    opened.is_integrated = device->is_integrated;
    if (meter_open_as_owner(gpu_stream(), &opened.meter) != MB_OK) {
        // It only allocates, so with a sound context it has found too little memory.
        opened.failure = cudaDeviceSynchronize() == cudaSuccess ? OPEN_TAKEN : OPEN_BROKEN;
        return problem_set(problem, "cannot use %s: %s", device->name, mb_error(opened.meter));
    }
    return true;
}

GpuStatus gpu_finish(Problem *problem) {
    cudaError_t refusal = cudaGetLastError();
    cudaError_t fault = cudaDeviceSynchronize();
    cudaError_t error = fault != cudaSuccess ? fault : refusal;
    if (error == cudaSuccess) {
        return GPU_FINE;
    }
    problem_set(problem, "%s (%s)", cudaGetErrorString(error), cudaGetErrorName(error));
    if (fault != cudaSuccess) {
        return GPU_LOST;
    }
    return error == cudaErrorMemoryAllocation ? GPU_OUT_OF_MEMORY : GPU_ERROR;
}

void gpu_wait(void) {
    cudaDeviceSynchronize();
}

bool gpu_describe_kernel(MbKernel kernel, int *registers, size_t *local_bytes) {
    struct cudaFuncAttributes attributes = {0};
    bool is_known = cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess;
    *registers = attributes.numRegs;
    *local_bytes = attributes.localSizeBytes;
    return is_known;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): of the C++ ABI, whose header is not for C
char *__cxa_demangle(const char *mangled, char *buffer, size_t *bytes, int *status);

Phrase gpu_kernel_name(MbKernel kernel) {
    const char *mangled = "", *const noise[] = {"void ", "(anonymous namespace)::"};
    cudaFuncGetName(&mangled, kernel);
    char *whole = __cxa_demangle(mangled, NULL, NULL, NULL);
    Phrase name = no_phrase;
    int depth = 0;
    for (const char *at = text_or(whole, mangled); *at;) {
        size_t skipped = 0;
        for (size_t i = 0; i < sizeof noise / sizeof *noise; i++) {
            skipped += strncmp(at, noise[i], strlen(noise[i])) == 0 ? strlen(noise[i]) : 0;
        }
        if (!skipped && *at == '(' && !depth) {
            break;
        }
        depth += (*at == '<') - (*at == '>');
        append_text(name.text, sizeof name.text, "%.*s", !skipped, at);
        at += skipped ? skipped : 1;
    }
    free(whole);
    return name;
}

// --- Memory ---

static size_t available_host_bytes(void) {
    FILE *file = fopen("/proc/meminfo", "r");
    size_t kib = 0;
    for (char line[128]; file && !kib && fgets(line, sizeof line, file);) {
        sscanf(line, "MemAvailable: %zu", &kib); // NOLINT(cert-err34-c): the kernel wrote it
    }
    if (file) {
        fclose(file);
    }
    return kib * MB_KIB;
}

// CUDA leaves out the page cache, which the kernel gives up for an integrated GPU's allocations.
size_t free_device_bytes(bool is_integrated) {
    size_t free_bytes = 0, total_bytes = 0, on_host = is_integrated ? available_host_bytes() : 0;
    cudaMemGetInfo(&free_bytes, &total_bytes);
    return on_host > free_bytes ? on_host : free_bytes;
}

size_t gpu_free_bytes(void) {
    return free_device_bytes(opened.is_integrated);
}

void *gpu_allocate(size_t bytes) {
    void *memory = NULL;
    return cudaMalloc(&memory, bytes ? bytes : 1) == cudaSuccess ? memory : NULL;
}

void gpu_release(void *memory) {
    size_t free_before = gpu_free_bytes();
    cudaFree(memory);
    size_t free_after = gpu_free_bytes();
    meter_note_freed(opened.meter, free_after > free_before ? free_after - free_before : 0);
}

void gpu_set_bytes(void *memory, int byte, size_t bytes) {
    cudaMemsetAsync(memory, byte, bytes, gpu_stream());
}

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
    meter_note_freed(opened.meter, bytes);
}
