// Reads a user's numbers from a text or NumPy file (docs/search.md).
#pragma once

#include "harness/support/problem.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define ALL_COLUMNS UINT_MAX
#define CHOOSE_COLUMNS "If all are wanted, use --column all; otherwise pick one with --column N"

typedef enum { AS_F32, AS_I32, AS_U32, AS_I64, AS_U64, NUMBER_TYPES } NumberType;
extern const char *const number_type_names[NUMBER_TYPES];

typedef struct {
    const char *path;
    unsigned column;          // from 1, or ALL_COLUMNS; 0 if the file must have only one
    bool may_have_one_column; // which is then taken, whatever `column` is
    bool has_decimal_commas;  // known from elsewhere, so that no comma parts columns
    size_t most_numbers;
    unsigned types;        // that the numbers must fit besides double: a bit for each NumberType
    const char *type_axis; // which asks for those
} NumberFileRequest;

typedef struct {
    double *values;        // finite
    uint64_t *integers;    // the same exactly, if an integer type was asked for
    size_t large_integers; // so many values are integers that a double rounds
    size_t count;
    size_t column_count;  // of the file
    size_t comment_count; // of whole lines
    bool has_decimal_commas;
    char header[320]; // the lines that were passed over as a title or header, to show the user
    Problem warning;  // if the file may have been meant otherwise
} Numbers;

// What is no number, or could be two different ones, is refused with its place in the file. Free
// the numbers either way.
bool number_file_read(const NumberFileRequest *request, Numbers *numbers, Problem *problem);

void numbers_free(Numbers *numbers);

// Its parts: a reader per format, and their way to add a value, if the request allows it. `exact`
// has more digits, where they could matter.
bool read_number_text(FILE *file, const NumberFileRequest *request, Numbers *numbers,
                      Problem *problem);
bool read_npy(FILE *file, const NumberFileRequest *request, Numbers *numbers, Problem *problem);
bool numbers_add(Numbers *numbers, double value, long double exact,
                 const NumberFileRequest *request, Problem *cause);
