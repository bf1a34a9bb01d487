#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { CONSTANT_THREADS = 1024, CONSTANT_READS_PER_ROUND = 8, CONSTANT_BYTES = 64 << 10 };

// Every warp goes round and round the table. Its i-th read is of the `addresses` words from word
// i * row_words on.
typedef struct {
    const uint32_t *table; // on the device
    unsigned table_words;  // a multiple of row_words * CONSTANT_READS_A_ROUND
    unsigned row_words;    // 32, or from constant memory also 1
    unsigned addresses;    // at most that
    unsigned rounds;
    unsigned blocks;
    bool from_constant;
} TableReads;

MB_EXTERN_C void copy_table_to_constant(TableReads reads, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_table_reads(TableReads reads, uint32_t *checksum, cudaStream_t stream);
