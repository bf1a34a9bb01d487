#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { STAGE_BY_REGISTERS, STAGE_BY_ASYNC_COPY, STAGE_BY_BULK_COPY } StagingMethod;

// Each block brings tiles into shared memory, two at a time, and adds them up from there.
typedef struct {
    const void *memory;
    unsigned tile_bytes; // a power of two from 4 KiB to 64 KiB
    unsigned tile_count;
    unsigned blocks;
} Staging;

MB_EXTERN_C MbKernel launch_staging(Staging staging, StagingMethod method, uint32_t *checksum,
                                    cudaStream_t stream);
