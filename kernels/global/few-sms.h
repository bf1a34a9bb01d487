#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { MOST_WARPS = 32, QUEUE_WORDS = 64 }; // each queue is a counter, in a line of its own

// One block on each of `sms` SMs. Each warp works on one tile of the array at a time.
typedef struct {
    const void *in;
    void *out;    // the copy, or for a read the checksum
    size_t bytes; // a multiple of `warps` tiles
    unsigned sms, warps;
    unsigned tile_bytes; // for loads 2, 4 or 6 KiB; for bulk copies a multiple of 512
    unsigned *queues;    // one for each warp of a block, or NULL for fixed shares
} FewSms;

MB_EXTERN_C MbKernel launch_read_by_loads(FewSms job, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_copy_by_loads(FewSms job, cudaStream_t stream);

// These need compute capability 9.0, and a tile of shared memory for each warp.
MB_EXTERN_C MbKernel launch_read_in_bulk(FewSms job, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_copy_in_bulk(FewSms job, cudaStream_t stream);
