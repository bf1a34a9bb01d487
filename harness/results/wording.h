// The small phrases that tables, findings and verdicts share.
#pragma once

#include "harness/results/row.h"
#include "harness/results/utf8.h"
#include "harness/support/text.h"

#include <stdio.h>

enum { LINE_COLUMNS = 100 };

// Returned by value, like ShortText. What does not fit is cut between characters.
typedef struct {
    char text[256];
} Phrase;

extern const Phrase no_phrase;

Phrase phrase(const char *format, ...) PRINTF_LIKE(1);

bool x_is_bytes(const Row *row);
ShortText format_x(const Row *row);     // 16 KiB, 4M, 22.5
ShortText format_times(double ratio);   // 1.04x, 35x
ShortText format_percent(double share); // of 1: 96%, 0.4%
Phrase name_x(const Row *row);          // 16 KiB, keys=4M
Phrase name_case(const Row *row);       // btree at keys=4M dist=log
const char *plural(size_t count);       // "s" or ""

// "" for a figure that was not measured.
ShortText format_if_known(double figure, ShortText (*format)(double));

// The lowest and highest of some numbers. Begin with EMPTY_RANGE; NaN is passed over.
typedef struct {
    double low, high;
} Range;

#define EMPTY_RANGE ((Range){NAN, NAN})

void range_include(Range *range, double number);

// "1.2x to 3.4x", or one figure if both ends read alike.
Phrase format_range(Range range, ShortText (*format)(double));

// Prints the lines of `text`, each behind `lead` and broken at spaces to fit LINE_COLUMNS.
void print_wrapped(FILE *out, const char *lead, const char *text);
