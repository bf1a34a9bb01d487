#include "harness/results/wording.h"

#include "harness/results/ranking.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

const Phrase no_phrase = {""};

Phrase phrase(const char *format, ...) {
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof made.text) {
        size_t end = sizeof made.text - sizeof "...";
        while (end > 0 && continues_character(made.text[end])) {
            end--;
        }
        memcpy(made.text + end, "...", sizeof "...");
    }
    return made;
}

bool x_is_bytes(const Row *row) {
    return same_text(row->x_name, "bytes") || same_text(row->x_name, "tile");
}

ShortText format_x(const Row *row) {
    if (x_is_bytes(row)) {
        return format_bytes(row->x);
    }
    // 1000, 1001 and 1024 are easier to tell apart than 1K, 1001 and 1Ki.
    ShortText form = format_count(row->x);
    if (row->x != floor(row->x) || row->x < 1e4 || row->x >= 1e12) {
        snprintf(form.text, sizeof form.text, "%.6g", row->x);
    }
    return form;
}

ShortText format_times(double ratio) {
    ShortText form;
    int decimals = ratio < 0.095 ? 3 : ratio < 1.995 ? 2 : ratio < 9.95 ? 1 : 0;
    snprintf(form.text, sizeof form.text, "%.*fx", decimals, ratio);
    return form;
}

ShortText format_percent(double share) {
    double percent = 100 * share;
    ShortText form;
    if (percent < 9.95) {
        snprintf(form.text, sizeof form.text, "%.2g%%", percent);
    } else {
        snprintf(form.text, sizeof form.text, "%.*f%%", percent > 90 && percent < 99.95, percent);
    }
    return form;
}

Phrase name_x(const Row *row) {
    return same_text(row->x_name, "bytes") ? phrase("%s", format_x(row).text)
                                           : phrase("%s=%s", row->x_name, format_x(row).text);
}

Phrase name_case(const Row *row) {
    return phrase("%s at %s%s%s", row->variant, name_x(row).text, *row->params ? " " : "",
                  row->params);
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

ShortText format_if_known(double figure, ShortText (*format)(double)) {
    static const ShortText blank = {""};
    return isfinite(figure) ? format(figure) : blank;
}

void range_include(Range *range, double number) {
    range->low = fmin(range->low, number);
    range->high = fmax(range->high, number);
}

Phrase format_range(Range range, ShortText (*format)(double)) {
    ShortText low = format(range.low);
    ShortText high = format(range.high);
    return same_text(low.text, high.text) ? phrase("%s", low.text)
                                          : phrase("%s to %s", low.text, high.text);
}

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
