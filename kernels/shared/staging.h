#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum {
    STAGE_BY_REGISTERS,
    STAGE_BY_ASYNC_COPY,
    STAGE_BY_BULK_COPY,
    STAGE_BY_SYNCED_BULK_COPY
} StagingMethod;

// The registers hold as much as shared memory does, and no more fit.
enum { MOST_STAGED_BYTES = 128 << 10 };

// Each block brings tiles into shared memory, and adds them up from there. Up to `stages` tiles
// are on their way at once.
typedef struct {
    const void *memory;
    unsigned tile_bytes; // a power of two from 4 KiB to 64 KiB
    unsigned stages;     // 2, 4, 8 or 16
    unsigned tile_count;
    unsigned blocks;
    unsigned producers; // warps that only start bulk copies; it divides `stages`
} Staging;

// With 256 or 512 threads, or for tiles of 4 KiB with 128 or 256.
MB_EXTERN_C MbKernel launch_staging(Staging staging, StagingMethod method, uint32_t *checksum,
                                    unsigned threads, cudaStream_t stream);
