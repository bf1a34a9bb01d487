#pragma once

#include <membench/random.h>

typedef enum { THROUGH_SHARED, THROUGH_L1, THROUGH_L2, SM_PATHS } SmPath;

enum { SM_INPUT_BYTES = 32 << 10 };

typedef struct {
    unsigned claims;     // 0 if no block came to the SM
    uint32_t wrong_bits; // set where any word differed
} SmReport;

typedef struct {
    SmPath path;
    unsigned sm, rounds;
    size_t bytes;          // of shared memory, or else SM_INPUT_BYTES
    const uint32_t *input; // input words, of which those from `first_word` on are read
    size_t first_word;
    uint32_t seed;
    SmReport *report; // on the GPU
} SmTest;

MB_EXTERN_C void clear_sm_report(SmReport *report);
MB_EXTERN_C void clear_sm_claims(SmReport *report, MbStream stream); // before each launch

// In each round, one SM reads the input, or writes and reads its shared memory.
MB_EXTERN_C MbKernel launch_sm_test(SmTest test, MbStream stream);

MB_EXTERN_C SmReport download_sm_report(const SmReport *report);
