#pragma once

#include "harness/pattern/request.h"

#include <membench/random.h>

enum { REPEATING_WARPS = 32, REPEATS_PER_ROUND = 32 };

// In each block, every warp makes each request `repeats` times. The memory begins as
// mb_input_word(seed). The checksum gets all that is loaded, times load_weight, and then each word
// w of shared memory times 2w + 1.
typedef struct {
    Access access;
    const uint32_t *addresses; // 32 for each request
    unsigned requests, repeats, words, blocks;
    uint32_t seed;
    uint32_t zero;    // which the compiler cannot know
    uint32_t *cycles; // of each request's repeats: the least of all blocks and launches
} Repetition;

// Stores and exchanges write this, whichever lane wins. An addition adds the lane's number plus 1.
MB_HOST_DEVICE uint32_t stored_word(uint32_t seed, uint32_t address) {
    return mb_input_word(seed + 1, address / BANK_BYTES);
}

// It differs between threads, so that equal loads cannot add up to zero, nor lanes change places.
MB_HOST_DEVICE uint32_t load_weight(uint64_t thread) {
    return (uint32_t)mb_random_bits(0, thread);
}

MB_EXTERN_C void fill_constant_memory(uint32_t seed);
MB_EXTERN_C MbKernel launch_repetition(Repetition plan, uint32_t *checksum, MbStream stream);

// Either may be on the host or on the GPU.
MB_EXTERN_C void copy_bytes(void *to, const void *from, size_t bytes);
