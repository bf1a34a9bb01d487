// Text that needs no allocation: errors, short phrases, and numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// An error as a value: a function that can fail returns false and leaves the cause in a Problem.

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct {
    char text[1024];
} Problem;

// Always returns false, so that a caller can write `return problem_set(...)`.
bool problem_set(Problem *problem, const char *format, ...) PRINTF_LIKE(2);

// Numbers and names as people type and read them.

bool same_text(const char *a, const char *b);
bool ends_with(const char *text, const char *ending);
const char *text_or(const char *text, const char *otherwise); // if `text` is NULL or empty

// Returned by value, so that `format_count(n).text` can be an argument of printf.
typedef struct {
    char text[32];
} ShortText;

// Exact, in the shortest form that parse_count reads back: 1000, 1Ki, 4M, 4Mi, 8191.
ShortText format_count(double count);

// Rounded, with a binary unit: 512 B, 16 KiB, 1.5 GiB.
ShortText format_bytes(double bytes);

// Three significant digits, or all the digits before the point: 0.112, 35.5, 3229, 8.1e-08.
ShortText format_figure(double figure);

// CUDA counts 12.6 as 12060.
ShortText format_cuda_version(int version);

// Reads a decimal number with an optional K, M, G, Ki, Mi or Gi. False unless that is all of
// `text`.
bool parse_count(const char *text, double *count);

// The number of that name in "threads=256 words=4", or NaN.
double find_named_number(const char *settings, const char *name);

// Appends to the string in `buffer`, cutting what does not fit.
void append_text(char *buffer, size_t buffer_bytes, const char *format, ...) PRINTF_LIKE(3);

// Users' text, which is UTF-8 whatever the locale.

bool is_utf8(const char *text);

// Whether the byte is not the first of its character.
bool continues_character(char byte);

// The columns that the text takes, at one a character.
size_t text_columns(const char *text);

// Turns control characters into spaces, and in text that is not UTF-8 all but ASCII into question
// marks. Returns the text.
char *make_printable(char *text);

// Returned by value, like ShortText. What does not fit is cut between characters.
typedef struct {
    char text[320];
} Phrase;

extern const Phrase no_phrase;
Phrase phrase(const char *format, ...) PRINTF_LIKE(1);

ShortText format_whole(double number);  // 132, 65536
ShortText format_ratio(double ratio);   // 1.04, 35
ShortText format_times(double ratio);   // 1.04x, 35x
ShortText format_percent(double share); // of 1: 96%, 0.4%
const char *plural(size_t count);       // "s" or ""

// How to show a figure of that name, whose ending gives its unit.
typedef ShortText (*Formatter)(double);
Formatter formatter_for(const char *figure_name);
// "" for a figure that was not measured.
ShortText format_if_known(double figure, Formatter format);
