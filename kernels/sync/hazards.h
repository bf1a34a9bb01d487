#pragma once

#include "kernels/sync/stencil.h"

// Undefined behaviour: launch_grid_sync without its barrier.
KERNEL_API Kernel launch_without_grid_sync(Stencil stencil);

// Negates each element of `field`, and then copies it to `seen` through `texture`, which is over
// the same memory. In the same kernel that is undefined behaviour.
KERNEL_API Kernel launch_write_then_fetch(float *field, cudaTextureObject_t texture, float *seen,
                                          unsigned elements, bool in_same_kernel);

// Which elements of `seen` are not the negated input. With `or_stale`, the input passes too.
KERNEL_API Mismatches check_fetched(const float *seen, unsigned elements, uint32_t seed,
                                    bool or_stale);

// Even a racing stencil only averages, so its values stay between -2 and 2.
KERNEL_API Mismatches check_within_input_range(const float *values, unsigned elements);
