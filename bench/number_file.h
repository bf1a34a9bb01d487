// Reads a column of numbers from a text file, as people and their programs save them.
#pragma once

#include "harness/support/problem.h"

#include <stddef.h>

enum { NUMBER_FILE_LINE_BYTES = 4096, NUMBER_FILE_HEADER_LINES = 4 };

typedef struct {
    const char *path;
    unsigned column; // from 1; 0 if the file must have only one
    size_t most_numbers;
    bool must_fit_float;
} NumberFileRequest;

typedef struct {
    double *values; // finite; the caller frees them, also after an error
    size_t count;
    size_t last_header_line; // 0 if no line was passed over as a title or header
} Numbers;

// Passes over a byte-order mark, comments, blank lines, and a few lines of title or header.
// Anything else that is no number is refused, with file and line.
bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem);
