#pragma once

#include "kernels/sync/stencil.h"

// A kernel per step. With `waits`, the host waits for each. With `on_host`, a pinned array, it also
// copies the state there and back.
MB_EXTERN_C MbKernel launch_each_step(Stencil stencil, bool waits, float *on_host,
                                      cudaStream_t stream);

// The same launches as a graph, which the caller destroys. With `overlaps`, each kernel may start
// before the last has ended; that needs compute capability 9.0.
MB_EXTERN_C MbKernel capture_steps(Stencil stencil, bool overlaps, cudaGraphExec_t *graph);

MB_EXTERN_C MbKernel launch_grid_sync(Stencil stencil, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_resident(Stencil stencil, cudaStream_t stream);
