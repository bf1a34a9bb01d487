// Reads a column of numbers from a text file, as people and their programs save them.
#pragma once

#include "harness/support/problem.h"

#include <stddef.h>

enum { NUMBER_FILE_LINE_BYTES = 4096, NUMBER_FILE_HEADER_LINES = 4 };

typedef struct {
    const char *path;
    unsigned column;          // from 1; 0 if the file must have only one
    bool may_have_one_column; // which is then taken, whatever `column` is
    bool has_decimal_commas;  // known from elsewhere, so that no comma parts columns
    size_t most_numbers;
    const char *float_axis; // if the numbers must fit a float: the axis that says so
} NumberFileRequest;

typedef struct {
    double *values; // finite; the caller frees them, also after an error
    size_t count;
    size_t column_count;  // of the file
    size_t comment_count; // of whole lines
    bool has_decimal_commas;
    bool may_be_split; // every line is like 1,5, and no header has two columns
    char header[320];  // the lines that were passed over as a title or header, to show the user
} Numbers;

// Passes over a byte-order mark, comments, blank lines, and a few lines of title or header.
// Anything else that is no number, or could be two different ones, is refused, with file and line.
bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem);
