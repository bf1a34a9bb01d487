// Numbers and names as people type and read them.
#pragma once

#include "harness/support/problem.h"

#include <stddef.h>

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

// Sets "unknown KIND 'TYPED'", with the nearest choice if one is close, and all choices. False.
bool problem_unknown_name(Problem *problem, const char *kind, const char *typed,
                          const char *const *choices, size_t choice_count);
