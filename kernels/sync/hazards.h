#pragma once

#include "kernels/sync/stencil.h"

// Undefined behaviour: launch_grid_sync without its barrier.
MB_EXTERN_C MbKernel launch_without_grid_sync(Stencil stencil, cudaStream_t stream);

// Negates each element of `field`, and then copies it to `seen` through `texture`, which is over
// the same memory. In the same kernel that is undefined behaviour.
MB_EXTERN_C MbKernel launch_write_then_fetch(float *field, cudaTextureObject_t texture, float *seen,
                                             unsigned elements, bool in_same_kernel,
                                             cudaStream_t stream);

// Which elements of `seen` are not the negated input. With `or_stale`, the input passes too.
MB_EXTERN_C MbMismatches check_fetched(const float *seen, unsigned elements, uint32_t seed,
                                       bool or_stale);

// Even a racing stencil only averages, so its values stay between -2 and 2.
MB_EXTERN_C MbMismatches check_within_input_range(const float *values, unsigned elements);
