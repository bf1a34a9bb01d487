#pragma once

#include "kernels/common/api.h"

// How a stream kernel is launched. All zeros is the usual shape: 256 threads with one vector each.
typedef struct {
    unsigned threads;       // a block
    unsigned vectors;       // of 16 bytes, a thread: 1, 2 or 4. The read takes twice as many
    unsigned blocks_per_sm; // at most so many, from 4 on; 0 for as many as fit
} StreamShape;

// Arrays of `bytes` each, a multiple of 16. `a` holds input_word(seed), and `b` that of seed + 1.
typedef struct {
    const void *a, *b;
    void *out;
    size_t bytes;
    uint32_t seed;
    StreamShape shape;
} Stream;

KERNEL_API Kernel launch_stream_read(Stream stream, uint32_t *checksum);
KERNEL_API Kernel launch_stream_write(Stream stream);
KERNEL_API Kernel launch_stream_copy(Stream stream);
KERNEL_API Kernel launch_stream_triad(Stream stream);

KERNEL_API Mismatches check_stream_write(Stream stream);
KERNEL_API Mismatches check_stream_triad(Stream stream);
