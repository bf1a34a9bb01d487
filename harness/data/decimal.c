#include "harness/data/decimal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With fewer, 1.5-3 is more likely a range than an exponent that lost its E.
enum { LONGEST_NUMBER = 4096, FORTRAN_DECIMALS = 4 };

// As strtod wants it.
static bool make_plain(const char *text, char plain[LONGEST_NUMBER + 2]) {
    char *out = plain;
    const char *mark = NULL;
    if (!*text || strlen(text) > LONGEST_NUMBER) {
        return false;
    }
    for (const char *at = text; *at; at++) {
        if (*at >= '0' && *at <= '9') {
            *out++ = *at;
        } else if (*at == '.' || *at == ',') {
            mark = at;
            *out++ = '.';
        } else if (*at == '+' || *at == '-') {
            if (mark && at - mark > FORTRAN_DECIMALS && out[-1] != 'e' &&
                out - plain == at - text) {
                *out++ = 'e';
            }
            *out++ = *at;
        } else {
            *out++ = strchr("eEdD", *at) ? 'e' : '?';
        }
    }
    *out = '\0';
    return true;
}

double parse_decimal(const char *text) {
    char plain[LONGEST_NUMBER + 2], *end;
    if (!make_plain(text, plain)) {
        return NAN;
    }
    errno = 0;
    double number = strtod(plain, &end);
    return *end ? NAN : errno == ERANGE && number == 0 ? INFINITY : number;
}

long double parse_exactly(const char *text) {
    char plain[LONGEST_NUMBER + 2];
    return make_plain(text, plain) ? strtold(plain, NULL) : NAN;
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
