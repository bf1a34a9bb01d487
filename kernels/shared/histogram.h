#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { MOST_BYTE_BINS = 256 };
enum { TILE_BYTES_PER_THREAD = 64 };
enum { HISTOGRAM_STATIC_SHARED_BYTES = 16 }; // what a block takes besides its bins

// Keys are bytes up to MOST_BYTE_BINS bins, and 32-bit words beyond. Each is below `bins`.
typedef struct {
    const void *keys; // aligned to 16 bytes
    size_t key_count; // below 2^31
    uint32_t bins;
    uint32_t *counts; // followed by one more word, with which the kernels hand out tiles
    uint32_t *copies; // scratch memory for BINS_NARROW: as much as all SMs have of shared memory
} Histogram;

typedef enum {
    BINS_IN_GLOBAL,
    BINS_IN_SHARED,
    BINS_PER_LANE,
    // These take only 32-bit keys.
    BINS_CACHED,
    BINS_SLICED,
    BINS_IN_CLUSTER,
    BINS_NARROW,
} BinPlace;

typedef struct {
    unsigned threads;
    unsigned parts;  // the slices of the bins, or the blocks of a cluster; otherwise 1
    unsigned slots;  // of the cache
    unsigned bits;   // of a counter: 3, 4, 8 or 16 for BINS_NARROW, and otherwise 32
    bool is_dynamic; // blocks take their tiles from a counter; not for several slices
} HistogramShape;

MB_HOST_DEVICE unsigned cache_slot_of(uint32_t key, unsigned slots) {
    uint32_t hash = key * 0x9E3779B1;
    return (unsigned)((uint64_t)hash * slots >> 32);
}

// Clears the counts, and then counts the keys.
MB_EXTERN_C MbKernel launch_histogram(Histogram histogram, BinPlace place, HistogramShape shape,
                                      cudaStream_t stream);

// The same by CUB. Without `scratch`, it only returns the bytes that it needs there.
MB_EXTERN_C size_t launch_cub_histogram(Histogram histogram, void *scratch, size_t scratch_bytes,
                                        cudaStream_t stream);

typedef enum { KEYS_UNIFORM, KEYS_SKEWED, KEYS_EQUAL } KeyDistribution;

MB_HOST_DEVICE uint32_t uniform_key(uint32_t bins, uint32_t seed, size_t index) {
    return (uint32_t)((mb_random_bits(seed, index) >> 32) * bins >> 32);
}

// A skewed key is the AND of three uniform ones, so each of its bits is set one time in eight.
MB_HOST_DEVICE uint32_t histogram_key(uint32_t bins, KeyDistribution distribution, uint32_t seed,
                                      size_t index) {
    if (distribution == KEYS_SKEWED) {
        return uniform_key(bins, seed, 3 * index) & uniform_key(bins, seed, 3 * index + 1) &
               uniform_key(bins, seed, 3 * index + 2);
    }
    return uniform_key(bins, seed, distribution == KEYS_EQUAL ? 0 : index);
}

MB_EXTERN_C void make_histogram_keys(void *keys, size_t key_count, uint32_t bins,
                                     KeyDistribution distribution, uint32_t seed);

// Each bin has a random weight. The counts are right if these two sums of weights agree.
MB_EXTERN_C uint32_t weigh_histogram_keys(Histogram histogram);
MB_EXTERN_C uint32_t weigh_histogram_counts(Histogram histogram);
