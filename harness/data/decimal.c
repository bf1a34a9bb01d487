#include "harness/data/decimal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With fewer, 1.5-3 is more likely a range than an exponent that lost its E.
enum { LONGEST_NUMBER = 4096, FORTRAN_DECIMALS = 4 };

long double parse_decimal_part(const char *text, size_t bytes, bool is_exact) {
    char plain[LONGEST_NUMBER + 2], *out = plain, *end; // as strtod wants it
    const char *mark = NULL;
    if (!bytes || bytes > LONGEST_NUMBER) {
        return NAN;
    }
    for (const char *at = text; at < text + bytes; at++) {
        if (*at == '.' || *at == ',') {
            mark = at;
            *out++ = '.';
        } else if (*at == '+' || *at == '-') {
            if (mark && at - mark > FORTRAN_DECIMALS && out[-1] != 'e' &&
                out - plain == at - text) {
                *out++ = 'e';
            }
            *out++ = *at;
        } else {
            *out++ = (char)(*at >= '0' && *at <= '9' ? *at : strchr("eEdD", *at) ? 'e' : '?');
        }
    }
    *out = '\0';
    errno = 0;
    long double number = is_exact ? strtold(plain, &end) : strtod(plain, &end);
    return *end ? NAN : errno == ERANGE && number == 0 ? INFINITY : number;
}

double parse_decimal(const char *text) {
    return (double)parse_decimal_part(text, strlen(text), false);
}

bool check_decimal_mark(DecimalMark *first, const char *number, size_t line, Problem *cause) {
    const char *mark = strpbrk(number, ".,");
    // 1,234 could be either of two numbers, but 1,2e-07 only one.
    if (!mark || strpbrk(mark, "eEdD+-")) {
        return true;
    }
    if (!first->mark) {
        *first = (DecimalMark){.mark = *mark, .line = line};
        snprintf(first->number.text, sizeof first->number.text, "%s", number);
    }
    return *mark == first->mark ||
           problem_set(cause,
                       "mixes commas and points: line %zu has '%c' in a number. Save the file with "
                       "one decimal mark and no thousands separators",
                       first->line, first->mark);
}
