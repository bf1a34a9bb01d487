// What the commands print, as text and as JSON.
#pragma once

#include "harness/answers/comparison.h"
#include "harness/map/memory_map.h"
#include "harness/render/markup.h"
#include "harness/render/table.h"
#include "harness/results/rows.h"
#include "harness/verdict/verdict.h"

#include <stdio.h>

// Answers on a terminal, as plain text within 100 columns, and as JSON. In summary.c.

// For each experiment among the rows of one run: its question, answer and details, a table, and
// what was skipped or failed.
void summary_print_experiments(FILE *out, Rows rows);

// What a run ends with: all its answers, and then the memory map.
void summary_print_ending(FILE *out, Rows run);

// Both of those for each series.
void summary_print_report(FILE *out, const Report *report);

void summary_write_json(FILE *out, Groups runs);

// The memory map and its parameters, as tables and as JSON. In map_output.c.

// What a reader must know about either table.
extern const char map_legend[];

// `any` is a row of the map's run.
Table map_table(const MemoryMap *map);
Table parameter_table(const MemoryMap *map, const Row *any);

// Into that run's object.
void map_write_json(Json *json, Rows run);

// The whole output of `bench map`.
void maps_print(FILE *out, Groups runs);
void maps_write_json(FILE *out, Groups runs);

// The SMs of a chip with their latencies, arranged by partition and cluster group. In map_output.c.

void chip_write_html(FILE *out, Rows sms); // nothing if `sms` is empty

// The memory map as a drawing: a tier of boxes for each step from the SM to DRAM. In map_output.c.

// Writes HTML, which page.css lays out. `any` is a row of the run, for its GPU.
void hierarchy_write(FILE *out, const MemoryMap *map, const Row *any);

// What `bench compare` prints. In comparison_output.c.

// How the set-ups differ, a summary of each experiment, and where the best variant changes.
void comparison_print(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_json(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_csv(FILE *out, const Comparison *comparison); // every case

// What `bench check` prints. In verdict_output.c.

void verdicts_print(FILE *out, const Fleet *fleet);
void verdicts_write_json(FILE *out, const Fleet *fleet);
