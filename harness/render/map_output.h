// The memory map and its parameters, as tables and as JSON.
#pragma once

#include "harness/analysis/memory_map.h"
#include "harness/render/json.h"
#include "harness/render/table.h"

// What a reader must know about either table.
extern const char map_legend[];

// The caller frees these with table_truncate. `any` is a row of the map's run.
Table map_table(const MemoryMap *map);
Table parameter_table(const MemoryMap *map, const Row *any);

// Into that run's object.
void map_write_json(Json *json, Rows run);

// The whole output of `bench map`.
void maps_print(FILE *out, Groups runs);
void maps_write_json(FILE *out, Groups runs);
