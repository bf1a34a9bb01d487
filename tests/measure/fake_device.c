// The card: FAKE_GPUS (how many), FAKE_DRIVER, FAKE_SM, FAKE_CODE (0: none), FAKE_MIG,
// FAKE_DISPLAY, FAKE_INTEGRATED and FAKE_CLOCK_MHZ. The probes that FAKE_BUSY matches lose
// FAKE_LOST_SHARE, and those that FAKE_ASLEEP matches see a low clock. ClockProbe 0 is the first of
// the wake-up. With FAKE_OPEN_ERROR as CUDA's words, a faulty card cannot be opened.
#include "harness/core/device.h"
#include "harness/core/diagnostics.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOOLKIT_VERSION = 13000 };

static int driver_version(void) {
    return (int)fake_number("FAKE_DRIVER", TOOLKIT_VERSION);
}

int gpu_toolkit_version(void) {
    return TOOLKIT_VERSION;
}

int gpu_count(Problem *problem) {
    fake_event("count");
    int count = driver_version() < TOOLKIT_VERSION ? 0 : (int)fake_number("FAKE_GPUS", 1);
    if (!count) {
        explain_no_gpu(problem, driver_version(), TOOLKIT_VERSION, "no device is detected");
    }
    return count;
}

static MbDevice describe_device(int index) {
    bool is_mig_slice = getenv("FAKE_MIG"), is_integrated = getenv("FAKE_INTEGRATED");
    int sm_version = (int)fake_number("FAKE_SM", 90);
    MbDevice device = {
        .sm_version = sm_version,
        .code_version = (int)fake_number("FAKE_CODE", sm_version),
        .driver_version = driver_version(),
        .toolkit_version = TOOLKIT_VERSION,
        .sm_count = 100,
        .threads_per_sm = 1536,
        .registers_per_sm = 1 << 16,
        .shared_bytes_per_sm = (size_t)129 << 10,
        .memory_bytes = (size_t)16 << 30,
        .l2_bytes = (size_t)32 << 20,
        .shared_bytes_per_block = (size_t)128 << 10,
        .peak_clock_mhz = PEAK_CLOCK_MHZ,
        .dram_peak_gbs = is_mig_slice || is_integrated ? NAN : 4000,
        .is_mig_slice = is_mig_slice,
        .has_watchdog = getenv("FAKE_DISPLAY"),
        .is_integrated = is_integrated,
    };
    snprintf(device.name, sizeof device.name, "NVIDIA F100 16GB%s",
             is_mig_slice ? " MIG 1g.2gb" : "");
    snprintf(device.host_link, sizeof device.host_link, "%s", is_integrated ? "SoC" : "PCIe");
    snprintf(device.uuid, sizeof device.uuid, "GPU-fa4e%d-0000", index);
    snprintf(device.pci_address, sizeof device.pci_address, "0000:0%d:00.0", index);
    return device;
}

static const char *open_error;

OpenFailure gpu_open_failure(void) {
    const char *error = text_or(open_error, "");
    if (fake.status == GPU_LOST || strstr(error, "uncorrectable")) {
        return OPEN_BROKEN;
    }
    return strstr(error, "busy or unavailable") || strstr(error, "already in use") ||
                   strstr(error, "out of memory")
               ? OPEN_TAKEN
               : OPEN_REFUSED;
}

static bool create_context(const MbDevice *device, Problem *problem) {
    if (!device->code_version) {
        return explain_no_code(problem, device->name, device->sm_version, TOOLKIT_VERSION);
    }
    open_error = fake_is_faulty() ? getenv("FAKE_OPEN_ERROR") : NULL;
    return gpu_finish(problem) == GPU_FINE &&
           (!open_error || problem_set(problem, "cannot use %s: %s", device->name, open_error));
}

bool gpu_open(const char *choice, MbDevice *device, Problem *problem) {
    fake_event("find %s", choice);
    for (int index = 0, count = gpu_count(problem); index < count; index++) {
        MbDevice candidate = describe_device(index);
        if (strcmp(choice, format_count(index).text) == 0 ||
            strncmp(choice, candidate.uuid, strlen(choice)) == 0) {
            *device = candidate;
            fake.card = index;
            fake_event("open %d", index);
            return create_context(device, problem);
        }
    }
    return problem_set(problem, "--device %s matches no GPU", choice);
}

MbMeter *gpu_meter(void) {
    static MbMeter meter = {(MbStream)&fake, .owns_device = true};
    return &meter;
}

MbStream gpu_stream(void) {
    return gpu_meter()->stream;
}

GpuStatus gpu_finish(Problem *problem) {
    return fake_take_error(problem);
}

void gpu_wait(void) {}

bool gpu_describe_kernel(MbKernel kernel, int *registers, size_t *local_bytes) {
    *registers = *(const int *)kernel;
    *local_bytes = 0;
    return true;
}

Phrase gpu_kernel_name(MbKernel kernel) {
    (void)kernel;
    return phrase("move<4>");
}
