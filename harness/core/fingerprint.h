// A hash that tells whether memory has changed. The GPU and the host run this same code.
#pragma once

#include <membench/random.h>

#include <string.h>

// The part of the sum that comes from every `step`th word of 8 bytes, from word `first`.
MB_HOST_DEVICE uint64_t fingerprint_of(const void *memory, size_t bytes, size_t first,
                                       size_t step) {
    uint64_t sum = 0;
    for (size_t at = 8 * first; at < bytes; at += 8 * step) {
        const uint8_t *place = (const uint8_t *)memory + at;
        uint64_t word = 0;
        if ((uintptr_t)memory % 8 == 0 && at + 8 <= bytes) {
            memcpy(&word, __builtin_assume_aligned(place, 8), 8);
        } else {
            memcpy(&word, place, bytes - at < 8 ? bytes - at : 8);
        }
        sum += mb_random_bits(0, word + (uintptr_t)place * 0xD1B54A32D192ED03);
    }
    return sum;
}
