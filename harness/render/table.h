// Tables of text, and printing on a terminal.
#pragma once

#include "harness/results/rows.h"
#include "harness/results/sweep.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <stddef.h>
#include <stdio.h>

// Sentences on a terminal.

enum { LINE_COLUMNS = 100 };

// Prints the lines of `text`, each behind `lead` and broken at spaces to fit LINE_COLUMNS.
void print_wrapped(FILE *out, const char *lead, const char *text);
void print_lines(FILE *out, const char *lead, const List *lines);

// Lines after the first are indented.
void print_hanging(FILE *out, size_t columns, const char *text);

// A table of text, built a column at a time, for the terminal or the page.

typedef enum {
    ALIGN_RIGHT,
    ALIGN_LEFT,
    ALIGN_SECTION, // left, and blank where it repeats the cell above
} Alignment;

typedef struct {
    const char *caption; // stands above the heading, once for neighbours that share it; may be ""
    const char *heading;
    Alignment alignment;
    const char **cells;
    size_t cell_count;
} TableColumn;

// Begins as {0}, and keeps copies of its text.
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

// An experiment's figures as a table: a line for each point, a column for each variant. In
// result_tables.c.

// Error, local memory, index size and the like follow the values if they tell variants apart.
// With `overflow`, those that would not fit a terminal are added there instead, as a line of
// ranges each.
Table sweep_table(const Sweep *sweep, List *overflow);

// For an experiment that checks no counters: what they saw of each variant, at the largest point.
// Empty otherwise.
Table traffic_table(const Sweep *sweep, Phrase *title);

// The hardware and software that runs were measured with. In result_tables.c.

// A line for each property, and a column for each group of rows under its first row's label.
Table setup_table(Groups machines, bool only_differences);
