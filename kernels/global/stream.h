#pragma once

#include "kernels/common/api.h"

// Arrays of `bytes` each, a multiple of 16. `a` holds input_word(seed), and `b` that of seed + 1.
typedef struct {
    const void *a, *b;
    void *out;
    size_t bytes;
    uint32_t seed;
} Stream;

KERNEL_API Kernel launch_stream_read(Stream stream, uint32_t *checksum);
KERNEL_API Kernel launch_stream_write(Stream stream);
KERNEL_API Kernel launch_stream_copy(Stream stream);

// Holds each SM to about so many bytes of loads in flight. NaN sets no limit.
KERNEL_API Kernel launch_stream_triad(Stream stream, double bytes_in_flight_an_sm);

KERNEL_API Mismatches check_stream_write(Stream stream);
KERNEL_API Mismatches check_stream_triad(Stream stream);
