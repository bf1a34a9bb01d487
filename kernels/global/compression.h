#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { DATA_RANDOM, DATA_ZEROS, DATA_INTEGERS, DATA_FLOATS, DATA_RELU } DataKind;

// An array of 4-byte words, each of which follows from its index.
typedef struct {
    uint32_t *words;
    size_t count;
    DataKind kind;
    uint32_t seed;
} Data;

enum { SCATTERED_READS = 8 << 20 };

MB_EXTERN_C void fill_data(Data data);

// Sums SCATTERED_READS words at random indices.
MB_EXTERN_C MbKernel launch_scattered_reads(Data data, uint32_t *checksum, cudaStream_t stream);

// These read nothing of `data.words`.
MB_EXTERN_C uint32_t expected_sum(Data data);
MB_EXTERN_C uint32_t expected_scattered_sum(Data data);
MB_EXTERN_C MbMismatches check_copy_of(Data data, const uint32_t *copy);
