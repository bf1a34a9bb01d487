// What the commands print, as text and as JSON.
#pragma once

#include "harness/answers/comparison.h"
#include "harness/map/memory_map.h"
#include "harness/render/markup.h"
#include "harness/render/table.h"
#include "harness/results/rows.h"
#include "harness/verdict/verdict.h"

#include <stdio.h>

// Answers on a terminal, and as JSON. In summary.c.

// For each experiment among the rows of one run: its question, answer and details, a table, and
// what was skipped or failed. Within 100 columns.
void summary_print_experiments(FILE *out, Rows rows);

// About two lines of 120 columns for each experiment. The rows may be of several series.
void summary_print_answers(FILE *out, Rows rows);

// What a run ends with: those answers, and then the memory hierarchy.
void summary_print_ending(FILE *out, Rows run);

// That, and then each series in full.
void summary_print_report(FILE *out, const Report *report);

// What a reader may not know of the terms that these rows bring up.
List explain_terms(Rows rows);

void summary_write_json(FILE *out, Groups runs);

// The memory map and its parameters, as tables and as JSON. In map_output.c.

// What a reader must know about either table.
extern const char map_legend[];

// `any` is a row of the map's run.
Table map_table(const MemoryMap *map);
Table parameter_table(const MemoryMap *map, const Row *any);

// Into that run's object.
void map_write_json(Json *json, Rows run);

// The whole output of `bench map`, and of `bench map --all`.
void maps_print(FILE *out, Groups runs);
void maps_print_all(FILE *out, Groups runs);
void maps_write_json(FILE *out, Groups runs);

// The SMs of a chip with their latencies, arranged by partition and cluster group. In map_output.c.

void chip_write_html(FILE *out, Rows sms); // nothing if `sms` is empty

// The memory hierarchy of some runs, side by side. In hierarchy.c.

Table hierarchy_table(Groups runs);

// A tier of boxes for each step from the SM to DRAM, as HTML that page.css lays out.
void hierarchy_write(FILE *out, Groups runs, bool names_card);

// One run's figures, traffic and counters for an experiment, folded away. In evidence.c.
void evidence_write_html(FILE *out, Rows rows);

// What `bench compare` prints. In comparison_output.c.

// How the set-ups differ, a summary of each experiment, and where the best variant changes.
void comparison_print(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_json(FILE *out, const Comparison *comparison, bool every_case);
void comparison_write_csv(FILE *out, const Comparison *comparison); // every case

// What `bench check` prints. In verdict_output.c.

void verdicts_print(FILE *out, const Fleet *fleet);
void verdicts_write_json(FILE *out, const Fleet *fleet);
