#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { FEW_THREADS = 128, MANY_THREADS = 1024 };
enum { MOST_LOADS_OF_MANY = 8 }; // with more, only few threads have enough registers
enum { BYSTANDER_STEPS = 128, BYSTANDER_STRIDE_BYTES = 4096 + 128 };

// Every thread keeps `loads` 16-byte loads in flight, until the grid has read the array once.
typedef struct {
    const void *array;
    size_t rounds; // the array has so many vectors for each load of each thread
    unsigned blocks, threads;
    unsigned loads;  // 1, 2, 3, 4, 6, 8, 12, 16, 24 or 32
    unsigned *queue; // a counter that hands out the tiles in order, or NULL for fixed shares
} InFlight;

// One SM reads nothing, and times dependent loads from a cold array instead.
typedef struct {
    const uint32_t *words;
    unsigned claims;
    uint32_t cycles, sum; // of the later half of its steps, and of all their words
} Bystander;

MB_EXTERN_C MbKernel launch_in_flight(InFlight reads, uint32_t *checksum, cudaStream_t stream);

// `bystander` is on the GPU, with no claims. The checksum lacks that SM's part.
MB_EXTERN_C void launch_with_bystander(InFlight reads, Bystander *bystander, uint32_t *checksum,
                                       cudaStream_t stream);
