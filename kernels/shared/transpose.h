#pragma once

#include "kernels/common/api.h"

typedef enum {
    TRANSPOSE_NAIVE,
    TRANSPOSE_TILE,
    TRANSPOSE_PADDED,
    TRANSPOSE_SWIZZLED
} TransposeMethod;

// Square, with packed rows. `in` holds input_word(seed).
KERNEL_API Kernel launch_transpose(TransposeMethod method, uint32_t *out, const uint32_t *in,
                                   unsigned width);
KERNEL_API Mismatches check_transpose(const uint32_t *out, unsigned width, uint32_t seed);
