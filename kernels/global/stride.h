#pragma once

#include <membench/random.h>
#include <membench/resources.h>

// Adds up words[0], words[stride], and so on: `count` of them. A thread makes 1, 4 or 16 `reads`.
MB_EXTERN_C MbKernel launch_strided_read(const uint32_t *words, size_t count, unsigned stride,
                                         uint32_t *checksum, unsigned threads, unsigned reads,
                                         cudaStream_t stream);
