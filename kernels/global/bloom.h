#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { BLOOM_PROBES = 4 };

typedef enum { QUERY_GLOBAL, QUERY_TEXTURE, QUERY_SHARED } BloomPath;

// The items are the numbers below `members`.
typedef struct {
    uint32_t bits; // a multiple of 128
    uint32_t members;
    uint32_t seed;
} Bloom;

// Double hashing: the two halves of one hash give every probe.
MB_HOST_DEVICE uint32_t bloom_bit(Bloom bloom, uint32_t item, uint32_t probe) {
    uint64_t hash = mb_random_bits(bloom.seed, item);
    uint32_t mixed = (uint32_t)hash + probe * (uint32_t)(hash >> 32);
    return (uint32_t)((uint64_t)mixed * bloom.bits >> 32);
}

// Inserts the members, over and over, until `count` inserts are done.
MB_EXTERN_C MbKernel launch_bloom_insert(Bloom bloom, uint32_t *table, uint32_t count,
                                         cudaStream_t stream);

typedef struct {
    unsigned threads;
    unsigned queries; // in flight per thread: 1 or 4, which must divide their count
    bool stops;       // at the first clear bit
} QueryShape;

// Even queries ask for a member, and odd ones for an item that is none.
MB_EXTERN_C MbKernel launch_bloom_query(Bloom bloom, BloomPath path, const uint32_t *table,
                                        cudaTextureObject_t texture, uint8_t *answers,
                                        uint32_t count, QueryShape shape, cudaStream_t stream);

// Sets a byte of `flags` for each bit, in parts of at most so many, and packs them into the table.
enum { MOST_REFERENCE_FLAGS = 32 << 20 };
MB_EXTERN_C void build_reference_filter(Bloom bloom, uint8_t *flags, uint32_t *table);

// No member is denied, and the other answers are those of `reference_table`.
MB_EXTERN_C MbMismatches check_bloom_answers(Bloom bloom, const uint32_t *reference_table,
                                             const uint8_t *answers, uint32_t count);
