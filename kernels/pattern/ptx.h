// Writes the kernel of a pattern in global memory or a texture. The driver compiles it, so the
// index costs what it would in a kernel of the user's, and no toolkit is needed.
#pragma once

#include "harness/pattern/pattern.h"

enum { MOST_IN_FLIGHT = 16 };

// The kernel's one parameter. Each access in flight has its own copy of the array's address, so
// that the compiler cannot merge two that go to the same place.
typedef struct {
    uint64_t arrays[MOST_IN_FLIGHT]; // or texture objects
    const void *sources[MOST_IN_FLIGHT];
    const uint32_t *list;
    uint32_t *checksum;
    uint32_t rounds; // of each block; a multiple of those in flight
    uint32_t seed;
    uint32_t zero;
} KernelArguments;

// Results depend on which access went where, so that no other order of the same indices passes.

// Each word of a store or an exchange gets this, and an addition adds it.
#define STORED_FACTOR 0x9E3779B1U
MB_HOST_DEVICE uint32_t stored_value(uint32_t seed, uint64_t i) {
    return (uint32_t)i * STORED_FACTOR + seed;
}

// What is loaded enters the checksum times this. Equal loads must not add up to zero, as they would
// with weights of 1, 2, 3 and so on.
MB_HOST_DEVICE uint32_t weight_of_load(Grid grid, uint64_t i) {
    uint32_t round = (uint32_t)(i / grid.threads);
    return (round ? round : 1) * (uint32_t)index_hash((int64_t)(i % grid.threads));
}

// The kernel `access`, which adds all that it loads to the checksum. With `only_indices` it makes
// no access, and adds up the indices. The caller frees the text.
char *write_kernel(const Pattern *pattern, unsigned in_flight, bool only_indices, int sm_version);
