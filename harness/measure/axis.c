#include "harness/measure/axis.h"

#include "harness/support/list.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

static bool takes_words(const Axis *axis) {
    return axis->choices && (axis->choices[0] < '0' || axis->choices[0] > '9');
}

static bool parse_word(const Axis *axis, const char *text, size_t *value, Problem *problem) {
    List choices = list_split(axis->choices, ", ");
    *value = 0;
    while (*value < choices.count && strcasecmp(choices.items[*value], text) != 0) {
        ++*value;
    }
    bool known = *value < choices.count ||
                 problem_unknown_name(problem, axis->name, text, choices.items, choices.count);
    list_free(&choices);
    return known;
}

static bool allows(const Axis *axis, double number) {
    if (!axis->choices) {
        return number >= (double)axis->min && number <= (double)axis->max &&
               fmod(number, axis->multiple_of ? (double)axis->multiple_of : 1) == 0;
    }
    List choices = list_split(axis->choices, ", ");
    bool listed = false;
    for (size_t i = 0; i < choices.count; i++) {
        double choice;
        listed |= parse_count(choices.items[i], &choice) && choice == number;
    }
    list_free(&choices);
    return listed;
}

static bool parse_number(const Axis *axis, const char *text, size_t *value, Problem *problem) {
    double number;
    if (parse_count(text, &number) && allows(axis, number)) {
        *value = (size_t)number;
        return true;
    }
    char limits[256];
    axis_describe_limits(axis, limits, sizeof limits);
    return problem_set(problem, "%s cannot be '%s': it takes %s", axis->name, text, limits);
}

static bool add_once(const Axis *axis, AxisValues *values, size_t value, Problem *problem) {
    for (size_t i = 0; i < values->count; i++) {
        if (values->items[i] == value) {
            return true;
        }
    }
    if (values->count == MAX_AXIS_VALUES) {
        return problem_set(problem, "%s takes at most %d values", axis->name, MAX_AXIS_VALUES);
    }
    values->items[values->count++] = value;
    return true;
}

bool axis_parse(const Axis *axis, const char *list, AxisValues *values, Problem *problem) {
    List typed = list_split(list, ", ");
    bool ok = typed.count > 0 || problem_set(problem, "%s is given no value", axis->name);
    for (size_t i = 0; ok && i < typed.count; i++) {
        size_t value = 0;
        ok = (takes_words(axis) ? parse_word : parse_number)(axis, typed.items[i], &value,
                                                             problem) &&
             add_once(axis, values, value, problem);
    }
    list_free(&typed);
    return ok;
}

size_t axis_default(const Axis *axis) {
    AxisValues values = {0};
    Problem unused;
    axis_parse(axis, axis->values, &values, &unused);
    return values.items[0];
}

ShortText axis_format(const Axis *axis, size_t value) {
    ShortText result;
    if (takes_words(axis)) {
        List choices = list_split(axis->choices, ", ");
        snprintf(result.text, sizeof result.text, "%s", choices.items[value]);
        list_free(&choices);
    } else {
        snprintf(result.text, sizeof result.text, "%zu", value);
    }
    return result;
}

void axis_describe_limits(const Axis *axis, char *text, size_t text_bytes) {
    text[0] = '\0';
    if (axis->choices) {
        append_text(text, text_bytes, "one of %s", axis->choices);
        return;
    }
    if (axis->multiple_of) {
        append_text(text, text_bytes, "multiples of %s",
                    format_count((double)axis->multiple_of).text);
    } else {
        append_text(text, text_bytes, "whole numbers");
    }
    append_text(text, text_bytes, " from %s to %s", format_count((double)axis->min).text,
                format_count((double)axis->max).text);
}
