#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum {
    SEARCH_GLOBAL,
    SEARCH_LDG,
    SEARCH_TEXTURE,
    SEARCH_CONSTANT,
    SEARCH_THRUST,
    SEARCH_BTREE,
    SEARCH_INDEXED,
    SEARCH_GATHER,
} SearchMethod;

enum { CONSTANT_TABLE_BYTES = 64 << 10, QUERIES_TOGETHER = 4 };

// Room for a built BTree or BucketIndex, which C cannot name.
typedef struct {
    uint64_t opaque[8];
} SearchIndex;

// All on the device. Keys and queries are floats, or doubles if `is_double`.
typedef struct {
    bool is_double;
    void *keys;
    uint32_t key_count;
    void *queries;
    uint32_t query_count;
    uint32_t *answers; // for each query, the number of keys below it
    cudaTextureObject_t texture;
    SearchIndex btree, buckets;
    unsigned threads;            // per block
    unsigned queries_per_thread; // of a bisection: 1 or QUERIES_TOGETHER
} Search;

// 0 for a method with no index.
MB_EXTERN_C size_t search_index_bytes(const Search *search, SearchMethod method);
MB_EXTERN_C void build_search_index(Search *search, SearchMethod method, void *storage,
                                    cudaStream_t stream);
MB_EXTERN_C void copy_keys_to_constant(const Search *search, cudaStream_t stream);

MB_EXTERN_C MbKernel launch_search(const Search *search, SearchMethod method, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_search(const Search *search, SearchMethod method);
