// What a panel says about the hardware: limits, cache sizes, and the names of latency plateaus.
#pragma once

#include "harness/data/rows.h"
#include "harness/data/wording.h"

// A later plateau of a level is short, so its label stands to its left.
typedef enum { MARK_LIMIT, MARK_SIZE, MARK_PLATEAU, MARK_LATER_PLATEAU } MarkKind;

// A limit has only a y, and a size only an x.
typedef struct {
    MarkKind kind;
    double x, y;
    Phrase label;
    const char *level; // of a plateau
    Range cycles;      // its latency, over the panel's curves
} Mark;

enum { MAX_MARKS = 12 };

typedef struct {
    Mark at[MAX_MARKS];
    size_t count;
} Marks;

// `rows` are one curve's, in rising x.
void marks_add_curve(Marks *marks, Rows rows);
