#include "harness/data/csv_record.h"

#include <stdbool.h>
#include <string.h>

static const char TOO_LONG[] = "the line is longer than 64 KiB, or a quote is never closed";
static const char NOT_TEXT[] = "this is not UTF-8 text. Save the file as \"CSV UTF-8\"";

static bool take(CsvCursor *cursor, char wanted) {
    bool there = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += there;
    return there;
}

static void skip_spaces(CsvCursor *cursor) {
    while (take(cursor, ' ')) {
    }
}

static bool at_field_end(const CsvCursor *cursor, char separator) {
    return cursor->at == cursor->end || *cursor->at == separator || *cursor->at == '\n' ||
           *cursor->at == '\r';
}

// Both copy one field to `*out` and advance it. There is room for all that the cursor has left.
static const char *copy_quoted(CsvCursor *cursor, char separator, char **out) {
    while (!take(cursor, '"') || (cursor->at < cursor->end && *cursor->at == '"')) {
        if (cursor->at == cursor->end) {
            return "a quote is never closed";
        }
        cursor->line += *cursor->at == '\n';
        *(*out)++ = *cursor->at++;
    }
    skip_spaces(cursor);
    return at_field_end(cursor, separator) ? NULL : "text follows a closing quote";
}

static void copy_plain(CsvCursor *cursor, char separator, char **out) {
    const char *start = cursor->at;
    while (!at_field_end(cursor, separator)) {
        cursor->at++;
    }
    size_t length = (size_t)(cursor->at - start);
    while (length && start[length - 1] == ' ') {
        length--;
    }
    memcpy(*out, start, length);
    *out += length;
}

static const char *split_fields(CsvCursor *cursor, char separator, CsvRecord *record) {
    char *out = record->text;
    do {
        if (record->count == MAX_RECORD_FIELDS) {
            return "the line has more than 1024 columns";
        }
        char *field = record->fields[record->count++] = out;
        const char *fault = NULL;
        skip_spaces(cursor);
        if (take(cursor, '"')) {
            fault = copy_quoted(cursor, separator, &out);
        } else {
            copy_plain(cursor, separator, &out);
        }
        record->filled += out > field;
        *out++ = '\0';
        if (fault) {
            return fault;
        }
    } while (take(cursor, separator));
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
    if (cut && window.at == window.end) {
        return TOO_LONG;
    }
    cursor->at = window.at;
    cursor->line = window.line + 1;
    take(cursor, '\r');
    take(cursor, '\n');
    return fault;
}
