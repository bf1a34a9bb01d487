// The card's memory. Without this process FAKE_FREE_MIB are free, and its context takes
// FAKE_CONTEXT_MIB. A neighbour takes FAKE_NEIGHBOUR_MIB more when FAKE_ARRIVAL strikes an
// allocation. Getting or freeing a GiB takes FAKE_GIB_SECONDS of real time. With FAKE_NO_MAPPING,
// there are only plain allocations. FAKE_KERNEL is the release of the host's kernel.
#include "harness/core/device.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "tests/measure/fake.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

// An allocation takes host memory only where it is touched. Its size is kept before it.
enum { HEADER_BYTES = 4096 };

static size_t allocated_bytes, neighbour_bytes;

// Takes the place of the C library's.
int uname(struct utsname *name) {
    *name = (struct utsname){0};
    snprintf(name->release, sizeof name->release, "%s", text_or(getenv("FAKE_KERNEL"), "6.8.0"));
    return 0;
}

size_t gpu_context_bytes(const MbDevice *device) {
    (void)device;
    return (size_t)fake_number("FAKE_CONTEXT_MIB", 0) * MB_MIB;
}

size_t gpu_free_bytes(void) {
    size_t free_bytes = (size_t)fake_fault("FAKE_FREE_MIB", 16 << 10) * MB_MIB;
    size_t used_bytes = gpu_context_bytes(NULL) + allocated_bytes + neighbour_bytes;
    return free_bytes > used_bytes ? free_bytes - used_bytes : 0;
}

static void wait_for_driver(size_t bytes) {
    double seconds = fake_number("FAKE_GIB_SECONDS", 0) * (double)bytes / MB_GIB;
    if (seconds > 0) {
        usleep((useconds_t)(1e6 * seconds));
    }
}

static bool take(size_t bytes) {
    if (fake_strikes("FAKE_ARRIVAL")) {
        neighbour_bytes = (size_t)fake_number("FAKE_NEIGHBOUR_MIB", 0) * MB_MIB;
    }
    if (bytes > gpu_free_bytes()) {
        return false;
    }
    wait_for_driver(bytes);
    allocated_bytes += bytes;
    return true;
}

static void give_back(size_t bytes) {
    wait_for_driver(bytes);
    allocated_bytes -= bytes;
}

static void *reserve(size_t bytes, int protection) {
    void *first = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return must_have(first == MAP_FAILED ? NULL : first);
}

void *gpu_allocate(size_t bytes) {
    fake_event("allocate %zu", bytes);
    if (fake.status == GPU_ERROR || !take(bytes)) {
        fake.status = GPU_OUT_OF_MEMORY;
        return NULL;
    }
    size_t *header = reserve(HEADER_BYTES + bytes, PROT_READ | PROT_WRITE);
    *header = bytes;
    return (char *)header + HEADER_BYTES;
}

void gpu_release(void *memory) {
    void *header = (char *)memory - HEADER_BYTES;
    size_t bytes = *(size_t *)header;
    fake_event("release %zu", bytes);
    give_back(bytes);
    munmap(header, HEADER_BYTES + bytes);
}

void gpu_set_bytes(void *memory, int byte, size_t bytes) {
    fake_event("%s", byte ? "poison" : "clear");
    memset(memory, byte, bytes);
}

// None of it can be touched.
void *gpu_reserve_addresses(size_t bytes, Problem *problem) {
    if (getenv("FAKE_NO_MAPPING")) {
        problem_set(problem, "operation not supported");
        return NULL;
    }
    return reserve(bytes, PROT_NONE);
}

void gpu_release_addresses(void *first, size_t bytes) {
    fake_event("release %zu", bytes);
    munmap(first, bytes);
}

GpuStatus gpu_map(void *address, size_t bytes, Problem *problem) {
    (void)address;
    fake_event("map %zu", bytes);
    return take(bytes) || problem_set(problem, "out of memory") ? GPU_FINE : GPU_OUT_OF_MEMORY;
}

void gpu_unmap(void *address, size_t bytes) {
    (void)address;
    fake_event("unmap %zu", bytes);
    give_back(bytes);
}
