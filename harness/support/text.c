#include "harness/support/text.h"

#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Two letters swapped are one edit, like a letter added, dropped or changed.
static size_t edit_distance(const char *typed, const char *name) {
    size_t height = strlen(typed) + 1, width = strlen(name) + 1;
    size_t *costs = allocate_zeroed(height * width, sizeof *costs);
    for (size_t at = 1; at < height * width; at++) {
        size_t i = at / width, j = at % width;
        if (i == 0 || j == 0) {
            costs[at] = i + j;
            continue;
        }
        costs[at] = smaller(costs[at - width - 1] + !same_letter(typed[i - 1], name[j - 1]),
                            smaller(costs[at - width], costs[at - 1]) + 1);
        if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
            same_letter(typed[i - 2], name[j - 1])) {
            costs[at] = smaller(costs[at], costs[at - 2 * width - 2] + 1);
        }
    }
    size_t distance = costs[height * width - 1];
    free(costs);
    return distance;
}

bool problem_unknown_name(Problem *problem, const char *kind, const char *typed,
                          const char *const *choices, size_t choice_count) {
    const char *nearest = NULL;
    size_t nearest_distance = strlen(typed + strspn(typed, "-")) / 3 + 2;
    for (size_t i = 0; i < choice_count; i++) {
        size_t distance = edit_distance(typed, choices[i]);
        if (distance < nearest_distance) {
            nearest = choices[i];
            nearest_distance = distance;
        }
    }
    problem_set(problem, "unknown %s '%.80s'.", kind, typed);
    if (nearest) {
        append_text(problem->text, sizeof problem->text, " Did you mean '%s'?", nearest);
    }
    for (size_t i = 0; i < choice_count; i++) {
        append_text(problem->text, sizeof problem->text, "%s%s",
                    i ? ", " : " Choose from: ", choices[i]);
    }
    return false;
}
