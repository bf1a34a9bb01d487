// Makes the keys and queries of the lookup experiments.
#pragma once

#include <membench/experiment.h>

#define KEY_TYPES "f32,f64,i32,u32,i64,u64"
typedef enum { KEY_F32, KEY_F64, KEY_I32, KEY_U32, KEY_I64, KEY_U64 } KeyType;

#define DISTRIBUTIONS "log,uniform,clustered,edges,outliers,two-clusters,self-similar,runs"
typedef enum {
    DIST_LOG,
    DIST_UNIFORM,
    DIST_CLUSTERED,
    DIST_EDGES,
    DIST_OUTLIERS,
    DIST_TWO_CLUSTERS,
    DIST_SELF_SIMILAR,
    DIST_RUNS,
} Distribution;

typedef enum { ORDER_RANDOM, ORDER_SORTED, ORDER_SAME } QueryOrder;

enum { MOST_USER_NUMBERS = 256 << 20 };

// An array of keys or of queries on the device.
typedef struct {
    void *at;
    uint32_t count;
    KeyType type;
} Keys;

static inline size_t key_bytes(KeyType type) {
    return type == KEY_F64 || type >= KEY_I64 ? 8 : 4;
}

MB_EXTERN_C Keys allocate_keys(MbCase *c, size_t count, KeyType type);

// All of these do nothing once mb_fits is false.

MB_EXTERN_C void draw_keys(MbCase *c, Keys keys, Distribution distribution);

// Fills the array from the file input `name`, repeating that as often as needed. False if the user
// gave none.
MB_EXTERN_C bool upload_keys(MbCase *c, Keys keys, const char *name);

// The user's own, or else evenly over the intervals of the user's `table`, or else drawn as keys
// are.
MB_EXTERN_C void make_queries(MbCase *c, Keys queries, Keys table, Distribution distribution);

MB_EXTERN_C void repeat_first_key(MbCase *c, Keys keys);

// Sorts each part of the array. The part_count + 1 offsets are on the host.
MB_EXTERN_C void sort_parts(MbCase *c, Keys keys, const uint32_t *offsets, size_t part_count);
MB_EXTERN_C void sort_keys(MbCase *c, Keys keys);

#ifdef __cplusplus
// Calls `use` with a zero of that type.
template <typename Use> auto with_key_type(KeyType type, Use use) {
    switch (type) {
    case KEY_F32:
        return use(float{});
    case KEY_F64:
        return use(double{});
    case KEY_I32:
        return use(int32_t{});
    case KEY_U32:
        return use(uint32_t{});
    case KEY_I64:
        return use(int64_t{});
    default:
        return use(uint64_t{});
    }
}
#endif
