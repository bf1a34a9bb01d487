#include "harness/render/lines.h"

#include "harness/support/utf8.h"

#include <ctype.h>
#include <string.h>

// The bytes at the start of `text` that make one line of at most `room` columns.
static size_t first_line_bytes(const char *text, size_t room) {
    size_t last_space = 0;
    size_t columns = 0;
    size_t end = 0;
    for (; text[end] && text[end] != '\n'; end++) {
        // A figure stays with its unit: 16 KiB, 3229 GB/s.
        bool before_unit =
            end && isdigit((unsigned char)text[end - 1]) && isupper((unsigned char)text[end + 1]);
        if (text[end] == ' ' && !before_unit) {
            last_space = end;
        }
        if (!continues_character(text[end]) && ++columns > room) {
            return last_space ? last_space : end;
        }
    }
    return end;
}

void print_wrapped(FILE *out, const char *lead, const char *text) {
    size_t indent = strlen(lead);
    bool starts_line = true;
    while (*text) {
        size_t bytes = first_line_bytes(text, LINE_COLUMNS - indent);
        fprintf(out, "%*s%.*s\n", (int)indent, starts_line ? lead : "", (int)bytes, text);
        text += bytes;
        starts_line = *text == '\n';
        text += *text == '\n' || *text == ' ';
    }
}

void print_lines(FILE *out, const char *lead, const List *lines) {
    for (size_t i = 0; i < lines->count; i++) {
        print_wrapped(out, lead, lines->items[i]);
    }
}
