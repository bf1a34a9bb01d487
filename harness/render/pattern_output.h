// What `bench pattern` and `bench tile` print, and the page's picture of a request.
#pragma once

#include "harness/pattern/tile.h"
#include "harness/render/markup.h"

// `rows` are those of one run, or none if all is a prediction.

void patterns_print(FILE *out, const Patterns *patterns, Rows rows);
void patterns_write_json(FILE *out, const Patterns *patterns, Rows rows);

// In tile_output.c. `patterns` are those of tile_patterns.
void tile_print(FILE *out, const Tile *tile, const Patterns *patterns, Rows rows);
void tile_write_json(FILE *out, const Tile *tile, const Patterns *patterns, Rows rows);

// In request_picture.c. Both draw only a request that costs more than it needs to.
void request_print(FILE *out, const Request *request);
void requests_write_html(FILE *out, Rows rows); // once for each variant that has a `request`

// For those files.

const Row *find_variant(Rows rows, const char *name); // or NULL

// By the SM's clock, or else by the counters. NaN if the row, which may be NULL, has neither.
double measured_cost(const Pattern *pattern, const Row *row);
bool prediction_holds(const Pattern *pattern, const Row *row);

ShortText format_cost(double cost);
Phrase describe_source(Rows rows); // "measured on H100", or that it is a prediction
void json_source(Json *json, Rows rows);
