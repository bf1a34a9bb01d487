// Each memory space and cache level with its latency, bandwidth and capacity.
#pragma once

#include "harness/data/rows.h"

// What was not measured is NaN.
typedef struct {
    const char *space, *level;
    size_t step; // from 0: a level may have several plateaus of latency
    double cycles, nanoseconds, gbs, limit_pct, holds_bytes;
} MapEntry;

typedef struct {
    MapEntry *at; // space by space, from the nearest level; the caller frees it
    size_t count;
    bool is_inferred;       // some levels go by sizes, for lack of counters
    size_t contended_count; // rows left out, because another process was using the GPU
} MemoryMap;

// Borrows from the rows of one run.
MemoryMap memory_map_of(Rows run);
