// What each memory level gives: the flat stretches of a latency curve, and its best bandwidth.
#pragma once

#include "harness/data/rows.h"

typedef struct {
    const Row *typical;      // the point of median latency
    const Row *first, *last; // the smallest and largest working sets on it
    bool steps;              // the curve was seen to rise after it
} Plateau;

enum { MAX_PLATEAUS = 12 };

typedef struct {
    Plateau at[MAX_PLATEAUS];
    size_t count;
} Plateaus;

// A speed that one level served alone: "L2", not "L1+L2".
bool has_pure_level(const Row *row);

bool is_latency(const Row *row);   // cycles at a working set
bool is_bandwidth(const Row *row); // GB/s from one level

// Its GB/s, less what other levels served. A row is named after a level that served nearly all.
double served_rate(const Row *row);

// The best bandwidth that the rows show for a level, or NULL.
const Row *best_bandwidth(Rows rows, const char *level);

// Of the first curve among the latency rows, in rising x. A level may have more than one.
Plateaus find_plateaus(Rows rows);
