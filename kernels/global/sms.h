#pragma once

#include "kernels/common/chase.h"

enum {
    VISIT_LINKS = 2048, // spread over all of L2's slices, and far too few to fill it
    VISIT_STEPS = 1024,
    ATOMIC_LINES = 64,
};

typedef struct {
    unsigned claims;                      // 0 if no block came to the SM
    ChaseResult loads;                    // of VISIT_STEPS loads
    uint32_t atomic_cycles[ATOMIC_LINES]; // the least of several tries; 0 after a wrong result
} Visit;

// On the SM whose %smid is `sm`, follows a chain of VISIT_LINKS in global memory, or times atomics
// on some of its lines. `visit` is on the GPU.
MB_EXTERN_C MbKernel launch_loads_on(unsigned sm, Chain chain, Visit *visit, cudaStream_t stream);
MB_EXTERN_C void launch_atomics_on(unsigned sm, Chain chain, Visit *visit, cudaStream_t stream);

// Runs clusters of `cluster_blocks` blocks, and writes the %smid of each block. Needs compute
// capability 9.0. False if the GPU has no room for such a cluster.
MB_EXTERN_C bool launch_cluster_census(unsigned blocks, unsigned cluster_blocks, unsigned *sms,
                                       cudaStream_t stream);
