// The card's memory, of which FAKE_FREE_MIB are free.
#include "harness/support/memory.h"
#include "tests/measure/fake.h"

#include <stdlib.h>

// However large an allocation is, only its first word exists.
typedef struct {
    // cppcheck-suppress unusedStructMember ; the experiments write it through their own pointer
    uint64_t word;
    size_t bytes;
} Allocation;

static size_t allocated_bytes;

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
