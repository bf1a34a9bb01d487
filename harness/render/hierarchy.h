// The memory map as a drawing: a tier of boxes for each step from the SM to DRAM.
#pragma once

#include "harness/analysis/memory_map.h"

#include <stdio.h>

// Writes HTML, which page.css lays out. `any` is a row of the run, for its GPU.
void hierarchy_write(FILE *out, const MemoryMap *map, const Row *any);
