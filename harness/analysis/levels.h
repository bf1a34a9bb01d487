// Which rows speak for a memory level, and its best bandwidth.
#pragma once

#include "harness/data/rows.h"

// A speed that one level served alone: "L2", not "L1+L2".
bool has_pure_level(const Row *row);

bool is_latency(const Row *row);   // cycles at a working set
bool is_bandwidth(const Row *row); // GB/s from one level

// Its GB/s, less what other levels served. A row is named after a level that served nearly all.
double served_rate(const Row *row);

// The best bandwidth among the rows of one level, or NULL.
const Row *best_bandwidth(Rows rows);
