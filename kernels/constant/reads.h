#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { CONSTANT_THREADS = 1024, CONSTANT_READS_PER_ROUND = 8, CONSTANT_BYTES = 64 << 10 };

// Where there is a barrier, it comes once per 2 KiB of rows of one word.
enum { ROUNDS_PER_BARRIER = 64 };

// Code that names each address of a larger table would measure the instruction cache.
#define FIXED_TABLE_WORDS 128, 256, 512

typedef enum {
    GLOBAL_BY_LANE,   // rows of 32 words, in which each thread has its column
    CONSTANT_BY_LANE, // the same
    CONSTANT_HIDDEN,  // rows of one word, but the compiler cannot see that all threads share it
    CONSTANT_UNIFORM, // it can
    CONSTANT_FIXED,   // it even knows each address. The table holds floats, which are added up
    CONSTANT_HIDDEN_SYNCED,    // as CONSTANT_HIDDEN, with the barrier that CONSTANT_UNIFORM has
    CONSTANT_UNIFORM_UNSYNCED, // and that without it
} ReadPath;

// Every warp goes round and round the table, row by row.
typedef struct {
    ReadPath path;
    const uint32_t *table; // on the device
    unsigned table_words;  // whole rounds of rows
    unsigned addresses;    // how many columns a warp reads
    unsigned read_words;   // 1; also 2 or 4 for CONSTANT_HIDDEN, and 2 for CONSTANT_HIDDEN_SYNCED
    unsigned rounds;
    unsigned blocks;
} TableReads;

MB_EXTERN_C void copy_table_to_constant(TableReads reads, cudaStream_t stream);
MB_EXTERN_C MbKernel launch_table_reads(TableReads reads, uint32_t *checksum, cudaStream_t stream);
