// The memory map as a table and as JSON.
#pragma once

#include "harness/analysis/memory_map.h"
#include "harness/render/json.h"
#include "harness/render/table.h"

// Empty if the map is. The caller frees it with table_truncate.
Table map_table(const MemoryMap *map);

// What a reader must know about it.
char *map_legend(const MemoryMap *map); // the caller frees it

void map_write_json(Json *json, const MemoryMap *map);
