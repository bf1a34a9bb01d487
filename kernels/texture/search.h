#pragma once

#include "kernels/texture/index_case.h"
#include "kernels/texture/keys.h"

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

// All on the device.
typedef struct {
    Keys keys, queries;
    uint32_t *answers; // for each query, the number of keys below it
    cudaTextureObject_t texture;
    PackedIndex btree, buckets;
    unsigned threads;            // per block
    unsigned queries_per_thread; // 1 or QUERIES_TOGETHER
    bool stages_maps;
} Search;

// 0 for a method with no index.
MB_EXTERN_C size_t search_index_bytes(const Search *search, SearchMethod method);
MB_EXTERN_C void build_search_index(Search *search, SearchMethod method, void *storage,
                                    cudaStream_t stream);
MB_EXTERN_C void copy_keys_to_constant(const Search *search, cudaStream_t stream);

MB_EXTERN_C MbKernel launch_search(const Search *search, SearchMethod method, cudaStream_t stream);
MB_EXTERN_C MbMismatches check_search(const Search *search, SearchMethod method);
