#include "harness/data/wording.h"

#include "harness/data/meaning.h"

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
    return same_text(row->x_unit, MB_BYTES);
}

ShortText format_x(const Row *row) {
    if (*row->x_text) {
        ShortText category;
        snprintf(category.text, sizeof category.text, "%s", row->x_text);
        make_printable(category.text);
        return category;
    }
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

Phrase name_xs(const Row *row, const char *xs) {
    if (x_is_bytes(row)) {
        return phrase("%s", xs);
    }
    // Units are declared in the plural. Short ones, such as "us", are symbols.
    int length = (int)strlen(row->x_unit);
    if (same_text(xs, "1") && length > 3) {
        length -= ends_with(row->x_unit, "sses") ? 2 : ends_with(row->x_unit, "s");
    }
    return *row->x_unit ? phrase("%s %.*s", xs, length, row->x_unit)
                        : phrase("%s %s", text_or(row->x_label, row->x_name), xs);
}

Phrase name_x(const Row *row) {
    return name_xs(row, format_x(row).text);
}

Phrase name_case(const Row *row) {
    return phrase("%s at %s%s%s", row->variant, name_x(row).text, *row->params ? " with " : "",
                  row->params);
}

Phrase caption_values(const Row *row) {
    const char *counted = text_or(row->value_label, row->work_name);
    if (measures(row, MB_RATE)) {
        return phrase("In billions of %s per second:", text_or(counted, "operations"));
    }
    if (measures(row, MB_BANDWIDTH)) {
        return phrase("In %s of %s:", row->unit, text_or(counted, "bytes"));
    }
    Phrase caption = phrase(
        "%s (%s):",
        text_or(row->value_label, measures(row, MB_ERROR_RATE) ? "wrong elements" : row->quantity),
        row->unit);
    caption.text[0] = (char)toupper((unsigned char)caption.text[0]);
    return caption;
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

ShortText format_whole(double number) {
    ShortText form;
    snprintf(form.text, sizeof form.text, "%.10g", round(number));
    return form;
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

ShortText format_if_known(double figure, Formatter format) {
    static const ShortText blank = {""};
    return isfinite(figure) ? format(figure) : blank;
}

void range_include(Range *range, double number) {
    range->low = fmin(range->low, number);
    range->high = fmax(range->high, number);
}

Phrase format_range(Range range, Formatter format) {
    ShortText low = format(range.low);
    ShortText high = format(range.high);
    return same_text(low.text, high.text) ? phrase("%s", low.text)
                                          : phrase("%s to %s", low.text, high.text);
}
