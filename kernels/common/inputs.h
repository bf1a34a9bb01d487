// Makes and checks buffers of input_word(seed, index). What returns a value waits for the GPU.
#pragma once

#include "kernels/common/random.h"

KERNEL_API void fill_words(void *words, size_t count, uint32_t seed);

// Word (x, y) has the index y * width + x, whatever the pitch.
KERNEL_API void fill_rows(void *rows, size_t width, size_t height, size_t pitch_bytes,
                          uint32_t seed);
KERNEL_API Mismatches check_rows(const void *rows, size_t width, size_t height, size_t pitch_bytes,
                                 uint32_t seed);

KERNEL_API Mismatches compare_words(const void *actual, const void *expected, size_t count);

// The wrapping sum of the words at first, first + stride, and so on. It reads no buffer.
KERNEL_API uint32_t sum_input_words(uint32_t seed, size_t first, size_t count, size_t stride);

// What kernels have added to the slots since they were poisoned.
KERNEL_API uint32_t read_checksum(const uint32_t *slots);
