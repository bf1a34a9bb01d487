// Reads and writes result files.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/text.h"

#include <stdio.h>

// Reads result files, also as they come back from spreadsheets and scripts (docs/reports.md).

typedef struct {
    const char *name; // of the file, for messages
    FILE *warnings;
    // Gets each row, whose text lasts only for the call. Returning false ends the reading.
    bool (*take_row)(void *context, const Row *row, size_t line, Problem *problem);
    void *context;
    const bool *is_ignored; // NULL, or for each of result_columns whether to leave it empty
} CsvSource;

// A problem names file, line and cause. Text without any row is a problem too. Reading stops at
// the first problem, so an endless pipe is refused as soon as it shows one.
bool csv_read(FILE *in, const CsvSource *source, Problem *problem);

// Whether the text opens as a result file does, whatever state its rows are in.
bool csv_has_result_header(FILE *in);

// Writes RFC 4180 CSV. Errors stay on the stream, for the caller to check once.

// One field, quoted if need be, and behind a ' if a spreadsheet would run it.
void csv_write_text(FILE *out, const char *text);

// Whole numbers exactly, others to six digits, NaN as an empty field.
void csv_write_number(FILE *out, double number);

void csv_write_header(FILE *out);
void csv_write_row(FILE *out, const Row *row);
