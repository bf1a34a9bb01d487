// All steps of the stencil in one kernel, in which nothing waits for more than its two neighbours.
#pragma once

#include "kernels/sync/stencil.h"

// Each flag or inbox in global memory has a line of its own.
enum { SIGNAL_BYTES = 128 };

// `signals` has room for one per resident block.
MB_EXTERN_C MbKernel launch_with_flags(Stencil stencil, void *signals, StepShape shape,
                                       cudaStream_t stream);

// How the state is spread over registers.
typedef struct {
    unsigned threads; // per block
    unsigned values;  // per thread: 4, 8, 16, 32 or 64
} Spread;

static inline unsigned warps_to_hold(unsigned elements, Spread spread) {
    return (elements - 1) / (spread.values * MB_WARP_THREADS) + 1;
}

MB_EXTERN_C bool fits_in_registers(unsigned elements, Spread spread);
MB_EXTERN_C bool fits_in_cluster(unsigned elements, Spread spread);

// `signals` has room for two per warp.
MB_EXTERN_C MbKernel launch_tagged(Stencil stencil, void *signals, Spread spread,
                                   cudaStream_t stream);
MB_EXTERN_C MbKernel launch_cluster(Stencil stencil, Spread spread, cudaStream_t stream);
