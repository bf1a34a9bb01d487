#include "harness/support/text.h"

#include "harness/support/memory.h"

#include <ctype.h>
#include <iconv.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// An error as a value: a function that can fail returns false and leaves the cause in a Problem.

bool problem_set(Problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    // cppcheck-suppress ctuuninitvar ; the text is only written
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

// Users' text.

// iconv also takes characters beyond Unicode, and two that XML forbids. They would break a chart.
static bool decodes(iconv_t decoder, char *text, size_t bytes) {
    while (bytes) {
        wchar_t code = 0;
        char *out = (char *)&code;
        iconv(decoder, &text, &bytes, &out, &(size_t){sizeof code});
        if (!code || code == 0xfffe || code == 0xffff || code > 0x10ffff) {
            return false;
        }
    }
    return true;
}

bool is_utf8(const char *text) {
    while (*text && isascii(*text)) {
        text++;
    }
    if (!*text) {
        return true;
    }
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8"); // built into libc, and of no locale
    if ((intptr_t)decoder == -1) {
        return false;
    }
    bool is_sound = decodes(decoder, (char *)text, strlen(text));
    iconv_close(decoder);
    return is_sound;
}

bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t text_columns(const char *text) {
    size_t columns = 0;
    for (; *text; text++) {
        columns += !continues_character(*text);
    }
    return columns;
}

char *make_printable(char *text) {
    bool is_sound = is_utf8(text);
    for (char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        *at = (char)(byte < ' ' || byte == 0x7f ? ' ' : byte > 0x7f && !is_sound ? '?' : byte);
    }
    return text;
}

// Numbers and names as people type and read them.

static const struct {
    const char *suffix;
    double factor;
} multiples[] = {
    {"", 1}, {"K", 1e3}, {"Ki", 0x1p10}, {"M", 1e6}, {"Mi", 0x1p20}, {"G", 1e9}, {"Gi", 0x1p30},
};

bool same_text(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text);
    return length >= strlen(ending) && same_text(text + length - strlen(ending), ending);
}

const char *text_or(const char *text, const char *otherwise) {
    return text && *text ? text : otherwise;
}

ShortText format_count(double count) {
    ShortText shortest;
    snprintf(shortest.text, sizeof shortest.text, "%.15g", count);
    for (size_t i = 1; i < COUNT_OF(multiples); i++) {
        ShortText form;
        snprintf(form.text, sizeof form.text, "%.15g%s", count / multiples[i].factor,
                 multiples[i].suffix);
        if (fmod(count, multiples[i].factor) == 0 && strlen(form.text) < strlen(shortest.text)) {
            shortest = form;
        }
    }
    return shortest;
}

ShortText format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    while (bytes >= 1024 && unit + 1 < COUNT_OF(units)) {
        bytes /= 1024;
        unit++;
    }
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.*g %s", bytes < 999.5 ? 3 : 4, bytes, units[unit]);
    return form;
}

ShortText format_figure(double figure) {
    double size = fabs(figure);
    ShortText form;
    if (size == 0 || (size >= 99.95 && size < 1e9)) {
        snprintf(form.text, sizeof form.text, "%.0f", figure);
    } else if (size >= 1e-3 && size < 1e9) {
        snprintf(form.text, sizeof form.text, "%#.3g", figure);
    } else {
        snprintf(form.text, sizeof form.text, "%.2g", figure);
    }
    return form;
}

ShortText format_cuda_version(int version) {
    ShortText result;
    snprintf(result.text, sizeof result.text, "%d.%d", version / 1000, version % 1000 / 10);
    return result;
}

bool parse_count(const char *text, double *count) {
    char *suffix;
    double number = strtod(text, &suffix);
    size_t length = (size_t)(suffix - text);
    // strtod also takes "nan", "inf" and hexadecimal.
    if (length == 0 || strspn(text, "0123456789.eE+-") < length) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(multiples); i++) {
        if (strcasecmp(suffix, multiples[i].suffix) == 0) {
            // Extended precision keeps 4.1M whole.
            *count = i ? (double)(strtold(text, NULL) * multiples[i].factor) : number;
            return true;
        }
    }
    return false;
}

double find_named_number(const char *settings, const char *name) {
    size_t length = strlen(name);
    for (const char *at = settings; length && (at = strstr(at, name)); at++) {
        if ((at == settings || at[-1] == ' ') && at[length] == '=') {
            return strtod(at + length + 1, NULL);
        }
    }
    return NAN;
}

void append_text(char *buffer, size_t buffer_bytes, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, buffer_bytes - used, format, arguments);
    va_end(arguments);
}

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

ShortText format_whole(double number) {
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.10g", round(number));
    return form;
}

ShortText format_ratio(double ratio) {
    ShortText form;
    int decimals = ratio < 0.095 ? 3 : ratio < 1.995 ? 2 : ratio < 9.95 ? 1 : 0;
    snprintf(form.text, sizeof form.text, "%.*f", decimals, ratio);
    return form;
}

ShortText format_times(double ratio) {
    ShortText form = format_ratio(ratio);
    append_text(form.text, sizeof form.text, "x");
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

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static ShortText format_hundredths(double percent) {
    return format_percent(percent / 100);
}

// Counts, such as of registers, are exact.
static ShortText format_number(double number) {
    ShortText form = format_figure(number);
    if (number == floor(number) && fabs(number) < 100) {
        snprintf(form.text, sizeof form.text, "%.0f", number);
    }
    return form;
}

Formatter formatter_for(const char *figure_name) {
    return ends_with(figure_name, "_bytes") ? format_bytes
           : ends_with(figure_name, "_pct") ? format_hundredths
                                            : format_number;
}

ShortText format_if_known(double figure, Formatter format) {
    static const ShortText blank = {""};
    return isfinite(figure) ? format(figure) : blank;
}
