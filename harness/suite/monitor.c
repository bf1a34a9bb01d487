// NVML comes with the driver, and its header is missing from some toolkits. So it is loaded at run
// time, and the few calls in use are declared here. Each returns 0 on success.
#include "harness/suite/monitor.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <dlfcn.h>
#include <math.h>
#include <sched.h>

typedef struct NvmlDevice *NvmlDevice;
enum { NVML_SUCCESS = 0, NVML_ERROR_INSUFFICIENT_SIZE = 7 };
enum { NVML_ERROR_GPU_IS_LOST = 15, NVML_ERROR_RESET_REQUIRED = 16 };
enum { NVML_FI_DEV_GET_GPU_RECOVERY_ACTION = 230 };
enum { NVML_MEMORY_ERROR_TYPE_CORRECTED = 0, NVML_MEMORY_ERROR_TYPE_UNCORRECTED = 1 };
enum { NVML_VOLATILE_ECC = 0 }; // counted since the driver was loaded
enum { NVML_TEMPERATURE_GPU = 0, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN = 1 };
enum { NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE = 80 };

static void *library;
// A MIG slice has processes of its own. Clocks, link and faults are those of its whole card.
static NvmlDevice nvml_device, nvml_instance;

// The first member of a versioned struct.
#define VERSION_1(name) ((unsigned)sizeof(name) | 1U << 24)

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
                          &nvml_instance);
    }
    if (error != NVML_SUCCESS) {
        nvml_device = NULL;
        return problem_set(problem, "NVML refuses with error %d", error);
    }
    nvml_device = nvml_instance;
    if (device->is_mig_slice) {
        NVML_CALL("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", (NvmlDevice, NvmlDevice *),
                  nvml_instance, &nvml_device);
    }
    move_near_gpu();
    return true;
}

const char *monitor_throttle_reason(void) {
    static const struct {
        unsigned long long bits;
        const char *name;
    } reasons[] = {
        {0x80, POWER_BRAKE}, // the gravest first
        {0x40, THERMAL_SLOWDOWN},     {0x08, HARDWARE_SLOWDOWN},
        {0x20, "thermal throttling"}, {0x04, "power cap"},
    };
    unsigned long long bits = 0;
    const char *function = "nvmlDeviceGetCurrentClocksEventReasons";
    if (nvml_device) { // older drivers have only the deprecated name
        function =
            dlsym(library, function) ? function : "nvmlDeviceGetCurrentClocksThrottleReasons";
        NVML_CALL(function, (NvmlDevice, unsigned long long *), nvml_device, &bits);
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

static void read_ecc_errors(int type, double *column) {
    unsigned long long count = 0;
    if (NVML_CALL("nvmlDeviceGetTotalEccErrors", (NvmlDevice, int, int, unsigned long long *),
                  nvml_device, type, NVML_VOLATILE_ECC, &count) == NVML_SUCCESS) {
        *column = (double)count;
    }
}

// Cards before Ampere retire pages instead.
static void read_remapping(Row *row) {
    unsigned corrected = 0, uncorrected = 0, is_pending = 0, has_failed = 0;
    if (NVML_CALL("nvmlDeviceGetRemappedRows",
                  (NvmlDevice, unsigned *, unsigned *, unsigned *, unsigned *), nvml_device,
                  &corrected, &uncorrected, &is_pending, &has_failed) == NVML_SUCCESS) {
        row->remap_pending = is_pending != 0;
        row->remap_failed = has_failed != 0;
    } else {
        read_number("nvmlDeviceGetRetiredPagesPendingStatus", &row->remap_pending);
    }
}

static void read_repairs(Row *row) {
    struct {
        unsigned version, is_channel_pending, is_tpc_pending;
    } repair = {VERSION_1(repair)};
    if (NVML_CALL("nvmlDeviceGetRepairStatus", (NvmlDevice, void *), nvml_device, &repair) ==
        NVML_SUCCESS) {
        row->repair_pending = repair.is_channel_pending || repair.is_tpc_pending;
    }
    read_number("nvmlDeviceGetUnrepairableMemoryFlag_v1", &row->repair_failed);
}

// Draining peer traffic and recovering an IMEX domain, the other two actions, need no reset.
static void read_recovery_action(Row *row) {
    enum { GPU_RESET = 1, NODE_REBOOT, DRAIN_AND_RESET = 4, BUS_RESET = 6, SYSTEM_REBOOT };
    struct {
        unsigned id, scope;
        long long timestamp, latency_us;
        int type, error;
        unsigned action, padding; // a union of 8 bytes
    } field = {NVML_FI_DEV_GET_GPU_RECOVERY_ACTION};
    if (NVML_CALL("nvmlDeviceGetFieldValues", (NvmlDevice, int, void *), nvml_device, 1, &field) ==
            NVML_SUCCESS &&
        field.error == NVML_SUCCESS) {
        row->reset_needed = field.action == GPU_RESET || field.action == NODE_REBOOT ||
                            field.action == DRAIN_AND_RESET || field.action == BUS_RESET ||
                            field.action == SYSTEM_REBOOT;
    }
    // Any driver says so by refusing an ordinary query.
    int state, error = NVML_CALL("nvmlDeviceGetPerformanceState", (NvmlDevice, int *), nvml_device,
                                 &state);
    if (error == NVML_ERROR_RESET_REQUIRED || error == NVML_ERROR_GPU_IS_LOST) {
        row->reset_needed = 1;
    }
}

// From Ada on, a driver may count a threshold from another limit, and not from 0 C.
static void read_temperatures(Row *row) {
    unsigned now_c = 0, slowdown_c = 0;
    struct {
        unsigned version;
        int sensor, celsius;
    } now = {VERSION_1(now), NVML_TEMPERATURE_GPU};
    // Older drivers have only the deprecated call.
    if (NVML_CALL("nvmlDeviceGetTemperatureV", (NvmlDevice, void *), nvml_device, &now) ==
        NVML_SUCCESS) {
        row->temperature_c = now.celsius;
    } else if (NVML_CALL("nvmlDeviceGetTemperature", (NvmlDevice, int, unsigned *), nvml_device,
                         NVML_TEMPERATURE_GPU, &now_c) == NVML_SUCCESS) {
        row->temperature_c = now_c;
    }
    NVML_CALL("nvmlDeviceGetTemperatureThreshold", (NvmlDevice, int, unsigned *), nvml_device,
              NVML_TEMPERATURE_THRESHOLD_SLOWDOWN, &slowdown_c);
    if (slowdown_c >= 60 && slowdown_c <= 150) {
        row->slowdown_temperature_c = slowdown_c;
    }
}

static void read_watts(const char *function, double *column) {
    double milliwatts = NAN;
    read_number(function, &milliwatts);
    *column = round(milliwatts / 1000);
}

void monitor_describe_status(Row *row) {
    if (!nvml_device) {
        return;
    }
    read_ecc_errors(NVML_MEMORY_ERROR_TYPE_CORRECTED, &row->ecc_corrected);
    read_ecc_errors(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, &row->ecc_uncorrected);
    read_remapping(row);
    read_repairs(row);
    read_recovery_action(row);
    read_temperatures(row);
    read_watts("nvmlDeviceGetEnforcedPowerLimit", &row->power_limit_w);
    read_watts("nvmlDeviceGetPowerManagementDefaultLimit", &row->default_power_limit_w);
    read_number("nvmlDeviceGetMaxPcieLinkGeneration", &row->pcie_max_generation);
    read_number("nvmlDeviceGetMaxPcieLinkWidth", &row->pcie_max_width);
}

ShortText monitor_driver_version(void) {
    char full[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE] = "";
    if (library) {
        NVML_CALL("nvmlSystemGetDriverVersion", (char *, unsigned), full, (unsigned)sizeof full);
    }
    ShortText version = {""};
    append_text(version.text, sizeof version.text, "%s", full);
    return version;
}

int monitor_process_count(void) {
    if (!nvml_device) {
        return -1;
    }
    // Given no room for the list, the call says how long it is.
    unsigned count = 0;
    int error = NVML_CALL("nvmlDeviceGetComputeRunningProcesses_v3",
                          (NvmlDevice, unsigned *, void *), nvml_instance, &count, NULL);
    return error == NVML_SUCCESS || error == NVML_ERROR_INSUFFICIENT_SIZE ? (int)count : -1;
}
