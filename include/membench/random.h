// Seeded inputs that any thread, and the host, can work out again from their index alone, so that a
// check needs no copy of them. Also checksums, for kernels that only read.
// Functions that return a result wait for the GPU.
#pragma once

#include <membench/experiment.h>

#ifdef __CUDACC__
#define MB_HOST_DEVICE static inline __host__ __device__
#else
#define MB_HOST_DEVICE static inline
#endif

// The SplitMix64 generator, jumped to `index`.
MB_HOST_DEVICE uint64_t mb_random_bits(uint32_t seed, uint64_t index) {
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15 + seed * 0xD1B54A32D192ED03;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

// From 0 up to, but not including, 1.
MB_HOST_DEVICE double mb_random_fraction(uint32_t seed, uint64_t index) {
    return (double)(mb_random_bits(seed, index) >> 11) * 0x1p-53;
}

// Read as a float, this is a normal number between -2 and 2, with an exponent from -63 to 0. It
// never looks like poison.
MB_HOST_DEVICE uint32_t mb_input_word(uint32_t seed, uint64_t index) {
    return ((uint32_t)mb_random_bits(seed, index) & ~0x40000000U) | 0x20000000U;
}

// Device memory filled with mb_input_word(seed, index), or NULL if it does not fit.
MB_EXTERN_C void *mb_allocate_words(MbCase *c, size_t bytes, uint32_t seed);

// The same with floats that are spread evenly from -1 to 1, for arithmetic.
MB_EXTERN_C float *mb_allocate_floats(MbCase *c, size_t count, uint32_t seed);
// Likewise for __half and __nv_bfloat16. Words that are read as those may be NaN or infinite.
MB_EXTERN_C void *mb_allocate_halves(MbCase *c, size_t count, uint32_t seed);
MB_EXTERN_C void *mb_allocate_bfloat16s(MbCase *c, size_t count, uint32_t seed);

// Word (x, y) has the index y * width + x, whatever the pitch.
MB_EXTERN_C void mb_fill_rows(void *rows, size_t width, size_t height, size_t pitch_bytes,
                              uint32_t seed);
MB_EXTERN_C MbMismatches mb_check_rows(const void *rows, size_t width, size_t height,
                                       size_t pitch_bytes, uint32_t seed);

MB_EXTERN_C MbMismatches mb_compare_words(const void *actual, const void *expected, size_t count);

// The wrapping sum of the input words at first, first + stride, and so on. It reads no buffer.
MB_EXTERN_C uint32_t mb_sum_input_words(uint32_t seed, size_t first, size_t count, size_t stride);

// A kernel adds its words up in these slots with membench::add_to_checksum. Each slot has its own
// sector, so that the atomics spread over L2.
enum { MB_CHECKSUM_SLOTS = 1024, MB_CHECKSUM_SLOT_WORDS = 8 };

// Makes a set of slots the case's output.
MB_EXTERN_C void mb_allocate_checksum(MbCase *c);

// Fails the case unless that is what was added to the slots.
MB_EXTERN_C void mb_require_checksum(MbCase *c, uint32_t expected);
