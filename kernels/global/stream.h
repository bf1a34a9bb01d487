#pragma once

#include "kernels/common/copy.h"

// Arrays of `bytes` each, a multiple of 16. `a` holds mb_input_word(seed), and `b` that of seed
// + 1.
typedef struct {
    const void *a, *b;
    void *out;
    size_t bytes;
    uint32_t seed;
} StreamArrays;

// The read takes 2, 4 or 8 vectors per thread, and the others 1, 2 or 4.
MB_EXTERN_C MbKernel launch_stream_read(StreamArrays arrays, uint32_t *checksum, StreamShape shape,
                                        cudaStream_t stream);
MB_EXTERN_C MbKernel launch_stream_write(StreamArrays arrays, StreamShape shape,
                                         cudaStream_t stream);
MB_EXTERN_C MbKernel launch_stream_triad(StreamArrays arrays, StreamShape shape,
                                         cudaStream_t stream);

MB_EXTERN_C MbMismatches check_stream_write(StreamArrays arrays);
MB_EXTERN_C MbMismatches check_stream_triad(StreamArrays arrays);
