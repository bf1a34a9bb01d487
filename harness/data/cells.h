// Cuts a line of a table file into its cells.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define FILLER BLANKS ",;\"" // all that a line of empty cells holds

// Cuts off a byte-order mark and any comment. What is left is "" if no cell holds anything.
char *line_content(char *line, bool *has_comment);

// Whether a line that a comma seems to part could as well be one number, as 1,5 could.
bool may_be_one_decimal(const char *line);

// Semicolon, tab, comma or blank, the first of these that parts the line. '\0' if none does.
char find_separator(const char *line);

typedef struct {
    size_t count;
    size_t filled_count; // without the empty ones at the end
    const char *picked;  // in the line, without quotes and blanks. NULL if there are too few cells
    size_t picked_bytes;
} Cells;

// `column` counts from 1. A run of blanks and tabs is one blank.
Cells cut_cells(const char *line, char separator, size_t column);
