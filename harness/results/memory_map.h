// Each memory space and cache level with its latency, bandwidth and capacity.
#pragma once

#include "harness/results/rows.h"
#include "harness/results/table.h"

// The maps of several runs side by side, each under its label; empty if none has map data.
// The caller frees it with table_truncate.
Table memory_map_table(Groups runs);

// What a reader must know about the map of these rows, as lines.
const char *memory_map_legend(Rows rows);

// The map of one run. Prints nothing if the rows hold no map data.
void memory_map_print(FILE *out, const Row *rows, size_t count);
void memory_map_print_rows(FILE *out, Rows run);
