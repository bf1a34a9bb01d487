// The hardware's parameters under the names that programs read, such as l2.near_bytes.
#pragma once

#include "harness/analysis/memory_map.h"

typedef struct {
    char *name;
    const char *unit;
    double value;
    double low, high;       // the bracket or spread; the value itself if it has none
    const char *experiment; // that measured it, or NULL for a figure of the driver's
} Parameter;

typedef struct {
    Parameter *at;
    size_t count;
} Parameters;

// What was not measured is left out. `any` is a row of the map's run. Borrows from the rows.
Parameters parameters_of(const MemoryMap *map, const Row *any);
void parameters_free(Parameters *parameters);
