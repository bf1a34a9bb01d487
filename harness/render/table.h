// A table of text, built a column at a time, for the terminal or the page.
#pragma once

#include "harness/support/problem.h"

#include <stddef.h>
#include <stdio.h>

typedef enum {
    ALIGN_RIGHT,
    ALIGN_LEFT,
    ALIGN_SECTION, // left, and blank where it repeats the cell above
} Alignment;

typedef struct {
    char *caption; // stands above the heading, once for neighbours that share it; may be ""
    char *heading;
    Alignment alignment;
    char **cells;
    size_t cell_count;
} TableColumn;

// Begins as {0}, and owns copies of its text.
typedef struct {
    TableColumn *columns;
    size_t column_count;
    size_t key_columns; // the first columns, which name a line
    bool section_lines; // saves width: the first column is printed as headings between the lines
} Table;

// Both return or take the column's number.
size_t table_add_column(Table *table, const char *caption, const char *heading,
                        Alignment alignment);
void table_add_cell(Table *table, size_t column, const char *text);

// Drops all columns but the first `count`. With 0, frees the table.
void table_truncate(Table *table, size_t count);

size_t table_line_count(const Table *table);
bool table_has_captions(const Table *table);

// The columns from `first` on that share its caption.
size_t table_caption_span(const Table *table, size_t first);

// The cell as it is shown in a part of the table that begins at `top_line`.
const char *table_cell(const Table *table, size_t column, size_t line, size_t top_line);

// Whether table_print can show all columns next to each other.
bool table_fits(const Table *table);

// A wide table is cut into parts that repeat the key columns; a long, narrow one is folded.
void table_print(FILE *out, const Table *table);
