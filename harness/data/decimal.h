// Decimal numbers as programs and spreadsheets write them, with a point or a comma.
#pragma once

#include "harness/support/text.h"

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
