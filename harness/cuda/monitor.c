// NVML comes with the driver, and its header is missing from some toolkits. So it is loaded at run
// time, and the few calls in use are declared here. Each returns 0 on success.
#include "harness/measure/monitor.h"

#include "harness/support/memory.h"

#include <dlfcn.h>
#include <sched.h>

typedef struct NvmlDevice *NvmlDevice;
enum { NVML_SUCCESS = 0, NVML_ERROR_INSUFFICIENT_SIZE = 7 };

static void *library;
static NvmlDevice nvml_device;

// Gives -1 if this driver lacks the function.
#define NVML_CALL(name, parameters, ...)                                                           \
    (dlsym(library, name)                                                                          \
         ? (int)(__extension__(int(*) parameters) dlsym(library, name))(__VA_ARGS__)               \
         : -1)

// Stays within any binding that the user or the scheduler has made.
static void move_near_gpu(void) {
    cpu_set_t allowed, nearest;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        NVML_CALL("nvmlDeviceSetCpuAffinity", (NvmlDevice), nvml_device);
        sched_getaffinity(0, sizeof nearest, &nearest);
        CPU_AND(&nearest, &nearest, &allowed);
        sched_setaffinity(0, sizeof allowed, CPU_COUNT(&nearest) ? &nearest : &allowed);
    }
}

bool monitor_open(const MbDevice *device, Problem *problem) {
    library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library) {
        return problem_set(problem, "%s", dlerror());
    }
    int error = NVML_CALL("nvmlInitWithFlags", (unsigned), 0);
    // NVML numbers GPUs in another order than CUDA, and ignores CUDA_VISIBLE_DEVICES.
    if (error == NVML_SUCCESS) {
        error = NVML_CALL("nvmlDeviceGetHandleByUUID", (const char *, NvmlDevice *), device->uuid,
                          &nvml_device);
    }
    if (error != NVML_SUCCESS) {
        nvml_device = NULL;
        return problem_set(problem, "NVML refuses with error %d", error);
    }
    move_near_gpu();
    return true;
}

const char *monitor_throttle_reason(void) {
    static const struct {
        unsigned long long bits;
        const char *name;
    } reasons[] = {
        {0x20 | 0x40, "thermal throttling"},
        {0x80, "power brake"},
        {0x04, "power cap"},
        {0x08, "hardware slowdown"},
    };
    unsigned long long bits = 0;
    if (nvml_device) {
        NVML_CALL("nvmlDeviceGetCurrentClocksThrottleReasons", (NvmlDevice, unsigned long long *),
                  nvml_device, &bits);
    }
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (bits & reasons[i].bits) {
            return reasons[i].name;
        }
    }
    return NULL;
}

static void read_number(const char *function, double *column) {
    unsigned value = 0;
    if (nvml_device &&
        NVML_CALL(function, (NvmlDevice, unsigned *), nvml_device, &value) == NVML_SUCCESS) {
        *column = value;
    }
}

void monitor_describe_link(Row *row) {
    read_number("nvmlDeviceGetCurrPcieLinkGeneration", &row->pcie_generation);
    read_number("nvmlDeviceGetCurrPcieLinkWidth", &row->pcie_width);
}

int monitor_process_count(void) {
    if (!nvml_device) {
        return -1;
    }
    // Given no room for the list, the call says how long it is.
    unsigned count = 0;
    int error = NVML_CALL("nvmlDeviceGetComputeRunningProcesses_v3",
                          (NvmlDevice, unsigned *, void *), nvml_device, &count, NULL);
    return error == NVML_SUCCESS || error == NVML_ERROR_INSUFFICIENT_SIZE ? (int)count : -1;
}
