// One case of one run: all that tables, findings, charts and verdicts are made from.
#pragma once

#include "harness/data/columns.h"

#include <stdbool.h>
#include <stddef.h>

// How much of its run a row's file holds. Readers work it out: see extent.h.
typedef struct {
    size_t held;
    double planned; // NaN if the file does not say
    bool is_unfinished, is_excerpt;
    bool stops_here; // in this row's experiment
} Extent;

// What was not measured is NaN or "", never 0 or NULL. A row borrows its text.
typedef struct {
#define TEXT_FIELD(name) const char *name;
#define NUMBER_FIELD(name) double name;
    RESULT_COLUMNS(TEXT_FIELD, NUMBER_FIELD)
#undef TEXT_FIELD
#undef NUMBER_FIELD
    Extent extent; // no column
} Row;

typedef struct {
    const char *name;
    bool is_text;
    size_t offset;
} Column;

// Initialisers for the Column of a field of Row.
#define TEXT_COLUMN_OF(name)                                                                       \
    { #name, true, offsetof(Row, name) }
#define NUMBER_COLUMN_OF(name)                                                                     \
    { #name, false, offsetof(Row, name) }

extern const Column result_columns[];
extern const size_t result_column_count;

extern const Column status_columns[];
extern const size_t status_column_count;

// Raises each of STATUS_COLUMNS to that of `other`, where it is known.
void row_raise_status(Row *row, const Row *other);

// A row in which nothing is filled in.
Row row_blank(void);

// Inline, as `bench check` calls these a billion times for a large fleet.
static inline const char *row_text(const Row *row, const Column *column) {
    return *(const char *const *)((const char *)row + column->offset);
}

static inline double row_number(const Row *row, const Column *column) {
    const void *field = (const char *)row + column->offset;
    return *(const double *)field;
}

static inline void row_set_text(Row *row, const Column *column, const char *text) {
    *(const char **)((char *)row + column->offset) = text;
}

static inline void row_set_number(Row *row, const Column *column, double number) {
    void *field = (char *)row + column->offset;
    *(double *)field = number;
}

const Column *find_column(const char *name); // NULL if there is none

// The number in that column, or under that name in `figures`. NaN if there is none.
double row_figure(const Row *row, const char *name);
