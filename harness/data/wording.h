// The small phrases that tables, findings and verdicts share.
#pragma once

#include "harness/data/row.h"
#include "harness/support/text.h"
#include "harness/support/utf8.h"

#include <stdio.h>

// Returned by value, like ShortText. What does not fit is cut between characters.
typedef struct {
    char text[320];
} Phrase;

extern const Phrase no_phrase;

Phrase phrase(const char *format, ...) PRINTF_LIKE(1);

bool x_is_bytes(const Row *row);
ShortText format_x(const Row *row);     // 16 KiB, 4M, 22.5, or a category
ShortText format_whole(double number);  // 132, 65536
ShortText format_ratio(double ratio);   // 1.04, 35
ShortText format_times(double ratio);   // 1.04x, 35x
ShortText format_percent(double share); // of 1: 96%, 0.4%
Phrase name_x(const Row *row);          // 16 KiB, 4M keys, width 1001
Phrase name_case(const Row *row);       // btree at 4M keys with dist=log
Phrase caption_values(const Row *row);  // "In GB/s of bytes read:", "Time per copy (us):"
const char *plural(size_t count);       // "s" or ""

// As name_x, for any text made with format_x: "1001 and 2047" gives "width 1001 and 2047".
Phrase name_xs(const Row *row, const char *xs);

// How to show a figure of that name, whose ending gives its unit.
typedef ShortText (*Formatter)(double);
Formatter formatter_for(const char *figure_name);

// "" for a figure that was not measured.
ShortText format_if_known(double figure, Formatter format);

// The lowest and highest of some numbers. Begin with EMPTY_RANGE; NaN is passed over.
typedef struct {
    double low, high;
} Range;

#define EMPTY_RANGE ((Range){NAN, NAN})

void range_include(Range *range, double number);

// "1.2x to 3.4x", or one figure if both ends read alike.
Phrase format_range(Range range, Formatter format);
