// Seeded inputs that any thread, and the host, can work out again from their index alone.
// So a check needs no copy of the input.
#pragma once

#include "kernels/common/api.h"

// The SplitMix64 generator, jumped to `index`.
BOTH_SIDES uint64_t random_bits(uint32_t seed, uint64_t index) {
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15 + seed * 0xD1B54A32D192ED03;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

// From 0 up to, but not including, 1.
BOTH_SIDES double random_fraction(uint32_t seed, uint64_t index) {
    return (double)(random_bits(seed, index) >> 11) * 0x1p-53;
}

// Read as a float, this is a normal number between -2 and 2. It never looks like poison.
BOTH_SIDES uint32_t input_word(uint32_t seed, uint64_t index) {
    return ((uint32_t)random_bits(seed, index) & ~0x40000000U) | 0x20000000U;
}
