#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { ARRAY_STATIC, ARRAY_UNIFORM, ARRAY_DIVERGENT, ARRAY_SHARED, ARRAY_GLOBAL } ArrayKind;

enum { ARRAY_BLOCK_THREADS = 128, READS_PER_ARRAY = 2048 };

// A thread fills an array of its own, and then reads all of it, again and again.
typedef struct {
    ArrayKind kind;
    unsigned words;   // a power of two from 8 to 256
    unsigned indices; // how many different ones a warp has at a time, where they diverge
    unsigned count;   // of arrays. A thread that is done with one takes the next
    unsigned blocks;
    uint32_t seed;
    uint32_t *in_global; // for ARRAY_GLOBAL: `words` per thread
    uint32_t *results;   // one per array
} ThreadArrays;

MB_EXTERN_C MbKernel launch_thread_arrays(ThreadArrays arrays, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_thread_arrays(ThreadArrays arrays);
