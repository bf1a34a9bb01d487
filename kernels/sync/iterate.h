#pragma once

#include "kernels/sync/stencil.h"

typedef enum {
    STEPS_PLAIN,
    STEPS_OVERLAPPED, // each kernel may start before the last has ended: compute capability 9.0
    STEPS_BLOCKED,    // each kernel takes STEPS_BETWEEN_EXCHANGES steps, as the resident one does
} StepKind;

MB_EXTERN_C MbKernel launch_each_step(Stencil stencil, StepKind kind, StepShape shape,
                                      cudaStream_t stream);

// The host waits for each step. With `on_host`, a pinned array, it copies the state there and back.
MB_EXTERN_C MbKernel launch_and_wait(Stencil stencil, float *on_host, unsigned threads,
                                     cudaStream_t stream);

MB_EXTERN_C MbKernel launch_grid_sync(Stencil stencil, StepShape shape, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_resident(Stencil stencil, unsigned threads, cudaStream_t stream);
