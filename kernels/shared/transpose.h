#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum {
    TRANSPOSE_NAIVE,
    TRANSPOSE_TILE,
    TRANSPOSE_PADDED,
    TRANSPOSE_SWIZZLED,
    TRANSPOSE_IN_REGISTERS,
    TRANSPOSE_GATHERING,
} TransposeMethod;

// Square, with packed rows. `in` holds mb_input_word(seed). A block has 4, 8 or 16 `rows` of
// threads, or in registers a warp has.
MB_EXTERN_C MbKernel launch_transpose(TransposeMethod method, uint32_t *out, const uint32_t *in,
                                      unsigned width, unsigned rows, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_transpose(const uint32_t *out, unsigned width, uint32_t seed);
