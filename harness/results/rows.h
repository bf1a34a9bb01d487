// Rows of results, and the ways to group and choose them.
#pragma once

#include "harness/results/columns.h"
#include "harness/support/memory.h"

#include <stdbool.h>
#include <stddef.h>

// One case of one run: all that tables, findings, charts and verdicts are made from.

// How much of its run a row's file holds. Readers work it out: see mark_extent.
typedef struct {
    size_t held;
    double planned; // NaN if the file does not say
    bool is_unfinished, is_excerpt;
    bool stops_here; // in this row's experiment
} Extent;

// Where a row's `analysis`, `advice` and `chart` come from. A file has them only in the first row
// of each experiment of a run.
typedef enum {
    WORDING_OWN,
    WORDING_REPEATED, // from that first row
    WORDING_MIGRATED, // written for the rows of one earlier release
    WORDING_LOST,     // that row was removed
} WordingSource;

// What was not measured is NaN or "", never 0 or NULL. A row borrows its text.
typedef struct {
#define TEXT_FIELD(name) const char *name;
#define NUMBER_FIELD(name) double name;
    RESULT_COLUMNS(TEXT_FIELD, NUMBER_FIELD)
#undef TEXT_FIELD
#undef NUMBER_FIELD
    Extent extent;         // no column
    WordingSource wording; // no column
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

bool is_wording_column(const Column *column);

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

// As strcmp. A missing number comes first, and equals another.
int compare_column(const Row *a, const Row *b, const Column *column);

const Column *find_column(const char *name); // NULL if there is none

// The number in that column, or under that name in `figures`. NaN if there is none.
double row_figure(const Row *row, const char *name);

// Lists of borrowed rows, and the ways to split them up. The lists are in the pool.

typedef struct {
    const Row **at;
    size_t count;
} Rows;

Rows rows_of(const Row *array, size_t count);
Rows rows_where(Rows rows, bool (*wanted)(const Row *));
void rows_append(Rows *rows, const Row *row); // to a list that began as {0}
void rows_extend(Rows *rows, Rows more);      // likewise

const Row *first_where(Rows rows, bool (*wanted)(const Row *)); // or NULL

// In place, rising. The list must not be empty.
void rows_sort_by_x(Rows rows);
void rows_sort_by_value(Rows rows);

// What the rows of one group agree in. Combine with |.
enum {
    BY_X = 1 << 0,
    BY_RUN = 1 << 1,
    BY_LABEL = 1 << 2,
    BY_GPU = 1 << 3,
    BY_UUID = 1 << 4,
    BY_EXPERIMENT = 1 << 5,
    BY_VARIANT = 1 << 6,
    BY_PARAMS = 1 << 7,
    BY_SPACE = 1 << 8,
    BY_LEVEL = 1 << 9,
    BY_REVISION = 1 << 10,
    BY_HOST = 1 << 11,
    BY_POINT = BY_EXPERIMENT | BY_PARAMS | BY_X,
    BY_CASE = BY_POINT | BY_VARIANT,
};

typedef struct {
    Rows *at;
    size_t count;
} Groups;

// Groups come in the order of their first rows, and rows keep their order.
Groups group_rows(Rows rows, unsigned keys);

size_t count_groups(Rows rows, unsigned keys);

// Chooses experiments by name, as --suite and --experiment do.

// Whether a glob matches the name, in any letter case, or there is none.
bool globs_admit(const List *globs, const char *name);

typedef struct {
    List suites, experiments; // globs
} Choice;

bool is_chosen(const Choice *choice, const Row *row);
Rows chosen_rows(const Choice *choice, Rows rows);

// Replaces each part of a name, such as "pitch", by the name. False if several have that part.
bool complete_names(List *globs, const List *names, Problem *problem);

// Completes its names. False if a glob matches none of the rows, or none is left.
bool check_choice(Choice *choice, Rows rows, Problem *problem);

// Chooses rows by the values of their axes, as `where` does in an analysis or a chart.

// Each filter is "AXIS=V,V", and a row must pass all.
Rows rows_passing(Rows rows, const List *filters);
