// Lists of borrowed rows, and the ways to split them up.
#pragma once

#include "harness/data/row.h"

typedef struct {
    const Row **at;
    size_t count;
} Rows;

// The caller frees `at` of every Rows that a function here fills or returns.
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
    BY_RUN = 1 << 0,
    BY_LABEL = 1 << 1,
    BY_GPU = 1 << 2,
    BY_UUID = 1 << 3,
    BY_EXPERIMENT = 1 << 4,
    BY_VARIANT = 1 << 5,
    BY_PARAMS = 1 << 6,
    BY_SPACE = 1 << 7,
    BY_LEVEL = 1 << 8,
    BY_STATUS = 1 << 9,
    BY_X = 1 << 10,
    BY_REVISION = 1 << 11,
    BY_HOST = 1 << 12,
    BY_POINT = BY_EXPERIMENT | BY_PARAMS | BY_X,
    BY_CASE = BY_POINT | BY_VARIANT,
};

typedef struct {
    Rows *at;
    size_t count;
} Groups;

// Groups come in the order of their first rows, and rows keep their order. Takes linear time.
// Freeing `at` of the result frees its groups too.
Groups group_rows(Rows rows, unsigned keys);

size_t count_groups(Rows rows, unsigned keys);
