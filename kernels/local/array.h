#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { ARRAY_STATIC, ARRAY_UNIFORM, ARRAY_DIVERGENT, ARRAY_SHARED, ARRAY_GLOBAL } ArrayKind;

enum { ARRAY_BLOCK_THREADS = 128, ARRAY_READS_PER_THREAD = 2048 };

// Every thread fills an array of its own, and then reads all of it, again and again.
typedef struct {
    ArrayKind kind;
    unsigned words; // a power of two from 8 to 256
    unsigned blocks;
    uint32_t seed;
    uint32_t *in_global; // for ARRAY_GLOBAL: `words` a thread
    uint32_t *results;   // one per thread
} ThreadArrays;

MB_EXTERN_C MbKernel launch_thread_arrays(ThreadArrays arrays, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_thread_arrays(ThreadArrays arrays);
