#pragma once

#include "kernels/sync/stencil.h"

// A kernel a step. With `waits`, the host waits for each. With `on_host`, a pinned array, it also
// copies the state there and back.
KERNEL_API Kernel launch_each_step(Stencil stencil, bool waits, float *on_host);

// The same launches as a graph, which the caller destroys. With `overlaps`, each kernel may start
// before the last has ended; that needs compute capability 9.0.
KERNEL_API Kernel capture_steps(Stencil stencil, bool overlaps, cudaGraphExec_t *graph);

KERNEL_API Kernel launch_grid_sync(Stencil stencil);
KERNEL_API Kernel launch_resident(Stencil stencil);
