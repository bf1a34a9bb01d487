#pragma once

#include "kernels/cache/paths.h"

// The driver sets 1 KiB of L1 aside for each block that could be resident, so the largest blocks
// get the largest L1.
enum { PROBE_THREADS = 1024, EVICTOR_BYTES = 1 << 20, EVICTOR_STRIDE = 128 };

// One word in each `stride_bytes` of a working set is a link. The block reads all links `laps`
// times, and one thread then reads some of them, one at a time.
typedef struct {
    Source source;
    size_t stride_bytes;
    size_t first_word; // of the working set
    uint32_t links, laps;
    uint32_t warm_steps, timed_steps; // of that thread
    const uint32_t *evictor;          // if not NULL, plain loads read a new part before those steps
    uint32_t rounds;                  // of both
    unsigned shared_bytes;            // the carve-out to ask for
} Probe;

typedef struct {
    uint64_t cycles;              // of the timed steps
    uint32_t sums[PROBE_THREADS]; // of the links that each thread read
} ProbeResult;

// Call it once before a probe by BY_CONSTANT. `words` fill a constant bank.
MB_EXTERN_C void set_probe_constants(const uint32_t *words);

// Writes only the input words that are links, in a working set of up to `bytes`.
MB_EXTERN_C void fill_links(Probe probe, size_t bytes);

MB_EXTERN_C MbKernel launch_probe(Probe probe, ProbeResult *result, cudaStream_t stream);
MB_EXTERN_C uint32_t expected_probe_sum(Probe probe);
