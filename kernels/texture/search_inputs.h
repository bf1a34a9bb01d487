// Makes the keys and queries of a search.
#pragma once

#include "kernels/texture/search.h"

typedef enum { DIST_LOG, DIST_UNIFORM, DIST_CLUSTERED, DIST_EDGES } Distribution;
typedef enum { ORDER_RANDOM, ORDER_SORTED, ORDER_SAME } QueryOrder;

MB_EXTERN_C void draw_keys(const Search *search, Distribution distribution, uint32_t seed);
MB_EXTERN_C void draw_queries(const Search *search, Distribution distribution, uint32_t seed);

// Each interval between two neighbouring keys is as likely as any other.
MB_EXTERN_C void draw_queries_between_keys(const Search *search, uint32_t seed);

// Fills the keys or the queries from `given`, on the device, repeating it as often as needed.
MB_EXTERN_C void copy_numbers(const Search *search, void *numbers, uint32_t count,
                              const double *given, uint32_t given_count);

MB_EXTERN_C void repeat_first_query(const Search *search);

MB_EXTERN_C size_t sort_scratch_bytes(const Search *search, uint32_t count);
MB_EXTERN_C void sort_numbers(const Search *search, void *numbers, uint32_t count, void *scratch);
