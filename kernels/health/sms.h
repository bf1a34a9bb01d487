#pragma once

#include <membench/random.h>

typedef enum { THROUGH_SHARED, THROUGH_L1, THROUGH_L2, SM_PATHS } SmPath;

enum { SM_INPUT_BYTES = 32 << 10, SM_INPUT_WORDS = SM_INPUT_BYTES / sizeof(uint32_t) };

// Inputs lie one after another. Each odd one is the complement of the one before, so every bit of
// every word has both values.
MB_HOST_DEVICE uint32_t sm_input_word(uint32_t seed, size_t index) {
    bool is_odd = index / SM_INPUT_WORDS % 2 != 0;
    uint32_t bits = (uint32_t)mb_random_bits(seed, is_odd ? index - SM_INPUT_WORDS : index);
    return is_odd ? ~bits : bits;
}

typedef struct {
    unsigned claims;                        // 0 if no block came to the SM
    uint32_t wrong_bits;                    // set where any word differed
    unsigned long long cycles, nanoseconds; // of the SM at work, in all launches
} SmReport;

typedef struct {
    SmPath path;
    unsigned sm; // its %smid
    unsigned rounds;
    size_t bytes;          // of shared memory, or else SM_INPUT_BYTES
    const uint32_t *input; // of sm_input_word, of which those from `first_word` on are read
    size_t first_word;
    uint32_t seed;
    SmReport *report; // on the GPU
} SmTest;

MB_EXTERN_C void fill_sm_inputs(uint32_t *inputs, size_t words, uint32_t seed);
MB_EXTERN_C void clear_sm_report(SmReport *report);
MB_EXTERN_C void clear_sm_claims(SmReport *report, MbStream stream); // before each launch

// In each round, one SM reads the input, or writes and reads its shared memory.
MB_EXTERN_C MbKernel launch_sm_test(SmTest test, MbStream stream);

MB_EXTERN_C SmReport download_sm_report(const SmReport *report);
