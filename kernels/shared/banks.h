#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { BANKS_THREADS = 1024, BANKS_READS_PER_ROUND = 32, BANKS_READ_SPACING_BYTES = 128 };

// In each round, lane l makes its i-th read at byte l * stride * access_bytes + i * the spacing.
// Shared memory holds mb_input_word(seed).
typedef struct {
    unsigned access_bytes; // 4, 8 or 16
    unsigned stride;
    unsigned rounds;
    unsigned blocks;
    uint32_t seed;
} BankReads;

MB_EXTERN_C MbKernel launch_bank_reads(BankReads reads, uint32_t *checksum, cudaStream_t stream);
