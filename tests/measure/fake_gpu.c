// The card: FAKE_GPUS (how many), FAKE_DRIVER, FAKE_SM, FAKE_CODE (0: none), FAKE_FREE_MIB,
// FAKE_MIG, FAKE_DISPLAY, FAKE_INTEGRATED and FAKE_CLOCK_MHZ. The probes that FAKE_BUSY matches
// lose FAKE_LOST_SHARE, and those that FAKE_ASLEEP matches see a low clock. FAKE_SLOW_HOST makes
// gates time out. Probe 0 is the first of the wake-up. With FAKE_OPEN_ERROR as CUDA's words, a
// faulty card cannot be opened.
#include "harness/measure/diagnostics.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOOLKIT_VERSION = 13000, PEAK_CLOCK_MHZ = 2000 };

// However large an allocation is, only its first word exists.
typedef struct {
    // cppcheck-suppress unusedStructMember ; the experiments write it through their own pointer
    uint64_t word;
    size_t bytes;
} Allocation;

static size_t allocated_bytes;
static bool is_gated;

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
    bool is_mig_slice = getenv("FAKE_MIG");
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
        .dram_peak_gbs = is_mig_slice ? NAN : 4000,
        .is_mig_slice = is_mig_slice,
        .has_watchdog = getenv("FAKE_DISPLAY"),
        .is_integrated = getenv("FAKE_INTEGRATED"),
    };
    snprintf(device.name, sizeof device.name, "NVIDIA F100 16GB%s",
             is_mig_slice ? " MIG 1g.2gb" : "");
    snprintf(device.uuid, sizeof device.uuid, "GPU-fa4e%d-0000", index);
    snprintf(device.pci_address, sizeof device.pci_address, "0000:0%d:00.0", index);
    return device;
}

static bool create_context(const MbDevice *device, Problem *problem) {
    if (!device->code_version) {
        return explain_no_code(problem, device);
    }
    const char *error = fake_is_faulty() ? getenv("FAKE_OPEN_ERROR") : NULL;
    return gpu_finish(problem) == GPU_FINE &&
           (!error || problem_set(problem, "cannot use %s: %s", device->name, error));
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

GpuStatus gpu_finish(Problem *problem) {
    GpuStatus status = fake.status;
    if (status == GPU_LOST) {
        problem_set(problem, "an illegal memory access");
    } else if (status != GPU_FINE) {
        problem_set(problem, "invalid argument");
        fake.status = GPU_FINE;
    }
    return status;
}

MbStream gpu_stream(void) {
    return (MbStream)&fake;
}

size_t gpu_free_bytes(void) {
    return ((size_t)fake_fault("FAKE_FREE_MIB", 16 << 10) << 20) - allocated_bytes;
}

void *gpu_allocate(size_t bytes) {
    fake_event("allocate %zu", bytes);
    if (bytes > gpu_free_bytes() || fake.status == GPU_ERROR) {
        fake.status = GPU_OUT_OF_MEMORY;
        return NULL;
    }
    Allocation *allocation = allocate_zeroed(1, sizeof *allocation);
    allocation->bytes = bytes;
    allocated_bytes += bytes;
    return allocation;
}

void gpu_release(void *memory) {
    Allocation *allocation = memory;
    fake_event("release %zu", allocation->bytes);
    allocated_bytes -= allocation->bytes;
    free(allocation);
}

void gpu_poison(void *memory, size_t bytes) {
    fake_event("poison");
    memset(memory, 0xFF, bytes);
}

void gpu_download(void *to_host, const void *from, size_t bytes) {
    memcpy(to_host, from, bytes);
}

void gpu_flush_l2(void) {
    fake_event("flush");
}

// A graph is the time that its launches take.
void gpu_begin_graph(void) {
    fake_event("begin graph");
    fake.elapsed_us = 0;
}

void *gpu_end_graph(void) {
    fake_event("end graph");
    if (fake.status != GPU_FINE) {
        return NULL;
    }
    double *graph = allocate_zeroed(1, sizeof *graph);
    *graph = fake.elapsed_us;
    return graph;
}

void gpu_launch_graph(void *graph) {
    fake_event("replay");
    fake.elapsed_us += *(const double *)graph;
}

void gpu_release_graph(void *graph) {
    fake_event("destroy graph");
    free(graph);
}

void gpu_await_wipe(void) {}

void gpu_start_timer(bool gated) {
    fake_event("start %s", gated ? "gated" : "ungated");
    is_gated = gated;
    fake.is_timing = true;
    fake.elapsed_us = 0;
}

Timing gpu_stop_timer(void) {
    fake_event("stop");
    fake.is_timing = false;
    return (Timing){fake.elapsed_us, is_gated && getenv("FAKE_SLOW_HOST")};
}

Probe gpu_probe(void) {
    static int probes;
    fake_event("probe %d", probes++);
    return (Probe){
        .clock_mhz =
            fake_strikes("FAKE_ASLEEP") ? 300 : fake_fault("FAKE_CLOCK_MHZ", PEAK_CLOCK_MHZ),
        .lost_share = fake_strikes("FAKE_BUSY") ? fake_number("FAKE_LOST_SHARE", 0.5) : 0,
    };
}

void gpu_describe_kernel(MbKernel kernel, Row *row) {
    row->registers = *(const int *)kernel;
    row->local_bytes = 0;
}
