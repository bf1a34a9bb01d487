// Delimited text: its records, their fields, and the numbers in those.
#pragma once

#include "harness/support/text.h"

#include <stdbool.h>
#include <stddef.h>

// Splits delimited text into records and fields. It knows nothing of what they mean.

enum { MAX_RECORD_BYTES = 64 * 1024, MAX_RECORD_FIELDS = 1024 };

typedef struct {
    const char *at, *end;
    size_t line; // of `at`, from 1
} CsvCursor;

typedef struct {
    const char *text; // in the source, without the blanks and quotes around it
    size_t bytes;
    bool is_quoted, is_last;
    const char *fault; // if its quotes are amiss. They are then part of the text
} CsvField;

// Moves past one field and its separator. The separator ' ' stands for any run of blanks and tabs.
CsvField csv_next_field(CsvCursor *cursor, char separator);

typedef struct {
    char *fields[MAX_RECORD_FIELDS];
    size_t count;
    size_t filled; // how many are not empty
    char text[MAX_RECORD_BYTES];
} CsvRecord;

// Reads the record at the cursor and moves past it. Lines may end in LF, CRLF or CR, and begin
// with a byte order mark. Returns NULL, or what is wrong with the record.
const char *csv_next_record(CsvCursor *cursor, char separator, CsvRecord *record);

// Decimal numbers as programs and spreadsheets write them, with a point or a comma.

#define DIGITS "0123456789"

// Also takes Fortran's 1.0D-5 and 3.000000-4. NaN if the text is no number, and infinity if it is
// too large or too small for a double.
double parse_decimal(const char *text);
// The same for so many bytes. To be exact is slower, and keeps every digit of a 64-bit integer.
long double parse_decimal_part(const char *text, size_t bytes, bool is_exact);

// The first decimal mark of a file. Begins as {0}.
typedef struct {
    char mark;
    size_t line;
    ShortText number;
} DecimalMark;

// False, with a cause that follows the number in a message, if it has the other mark.
bool check_decimal_mark(DecimalMark *first, const char *number, size_t line, Problem *cause);
