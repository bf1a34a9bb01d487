#include "harness/support/fields.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Splits delimited text into records and fields.

static const char TOO_LONG[] = "the line is longer than 64 KiB, or a quote is never closed";
static const char NOT_TEXT[] = "this is not UTF-8 text. Save the file as \"CSV UTF-8\"";
static const char UNCLOSED[] = "a quote is never closed";

static bool take(CsvCursor *cursor, char wanted) {
    bool there = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += there;
    return there;
}

static void skip_blanks(CsvCursor *cursor, char separator) {
    while (take(cursor, ' ') || (separator != '\t' && take(cursor, '\t'))) {
    }
}

// Moves past a text in quotes, in which a quote is doubled. False if there is none.
static bool skip_quoted(CsvCursor *cursor) {
    const char *start = cursor->at;
    for (const char *closing; take(cursor, '"'); cursor->at = closing + 1) {
        if (!(closing = memchr(cursor->at, '"', (size_t)(cursor->end - cursor->at)))) {
            cursor->at = start;
            return false;
        }
    }
    for (const char *at = start; (at = memchr(at, '\n', (size_t)(cursor->at - at))); at++) {
        cursor->line++;
    }
    return cursor->at > start;
}

// Quotes also protect a part of a field, as in name="a b", but not after a word, as in 5".
static void skip_plain(CsvCursor *cursor, char separator) {
    static const bool is_special[256] = {['"'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    const char *start = cursor->at, *at = start;
    for (; at < cursor->end && *at != separator; at++) {
        if (!is_special[(unsigned char)*at]) {
            continue;
        }
        if (*at == '\n' || *at == '\r' || (*at == '\t' && separator == ' ')) {
            break;
        }
        if (*at == '"' && at > start && !isalnum((unsigned char)at[-1])) {
            const char *closing = memchr(at + 1, '"', (size_t)(cursor->end - at - 1));
            at = closing && !memchr(at, '\n', (size_t)(closing - at)) ? closing : at;
        }
    }
    cursor->at = at;
}

// Inline, as a fleet's files have millions of fields.
static inline CsvField next_field(CsvCursor *cursor, char separator) {
    skip_blanks(cursor, separator);
    const char *start = cursor->at;
    const char *closed =
        start < cursor->end && *start == '"' && skip_quoted(cursor) ? cursor->at : NULL;
    skip_plain(cursor, separator);
    const char *end = cursor->at;
    while (end > start && isblank((unsigned char)end[-1])) {
        end--;
    }
    CsvField field = {start, (size_t)(end - start), .is_quoted = closed && end == closed};
    if (field.is_quoted) {
        field.text++;
        field.bytes -= 2;
    } else if (field.bytes && *start == '"') {
        field.fault = closed ? "text follows a closing quote" : UNCLOSED;
    }
    skip_blanks(cursor, separator);
    field.is_last = separator == ' ' ? cursor->at == cursor->end : !take(cursor, separator);
    return field;
}

CsvField csv_next_field(CsvCursor *cursor, char separator) {
    return next_field(cursor, separator);
}

static const char *split_fields(CsvCursor *cursor, char separator, CsvRecord *record) {
    char *out = record->text;
    for (CsvField field = {0}; !field.is_last; *out++ = '\0') {
        if (record->count == MAX_RECORD_FIELDS) {
            return "the line has more than 1024 columns";
        }
        record->fields[record->count++] = out;
        if (take(cursor, separator)) { // most counters are empty
            continue;
        }
        field = next_field(cursor, separator);
        if (field.fault) {
            return field.fault;
        }
        record->filled += field.bytes > 0;
        const char *at = field.text, *end = at + field.bytes, *quote;
        for (; field.is_quoted && (quote = memchr(at, '"', (size_t)(end - at))); at = quote + 2) {
            out = mempcpy(out, at, (size_t)(quote + 1 - at));
        }
        out = mempcpy(out, at, (size_t)(end - at));
    }
    return NULL;
}

const char *csv_next_record(CsvCursor *cursor, char separator, CsvRecord *record) {
    if (cursor->end - cursor->at >= 3 && memcmp(cursor->at, "\xef\xbb\xbf", 3) == 0) {
        cursor->at += 3;
    }
    // Fields take no more room than the text they came from, so a window on it bounds them.
    CsvCursor window = *cursor;
    bool cut = cursor->end - cursor->at >= MAX_RECORD_BYTES;
    window.end = cut ? cursor->at + MAX_RECORD_BYTES - 1 : cursor->end;
    record->count = record->filled = 0;
    const char *fault = split_fields(&window, separator, record);
    if (memchr(cursor->at, '\0', (size_t)(window.at - cursor->at))) {
        return NOT_TEXT;
    }
    if (cut && (window.at == window.end || fault == UNCLOSED)) {
        return TOO_LONG;
    }
    cursor->at = window.at;
    cursor->line = window.line + 1;
    take(cursor, '\r');
    take(cursor, '\n');
    return fault;
}

// Decimal numbers as programs and spreadsheets write them, with a point or a comma.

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
