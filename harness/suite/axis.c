// Reads and writes the values of an axis.
#include "harness/suite/descriptor.h"

#include "harness/support/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// Up to here, a row's x is written with all its digits.
static const size_t LARGEST_VALUE = 999999999999999;

static size_t upper_limit(const MbAxis *axis) {
    return axis->max ? axis->max : LARGEST_VALUE;
}

static bool parse_word(const MbAxis *axis, const char *text, size_t *value, Problem *problem) {
    List choices = list_split(axis->categories, ", ");
    *value = 0;
    while (*value < choices.count && strcasecmp(choices.items[*value], text) != 0) {
        ++*value;
    }
    bool known = *value < choices.count ||
                 problem_unknown_name(problem, axis->name, text, choices.items, choices.count);
    list_free(&choices);
    return known;
}

static bool allows(const MbAxis *axis, double number) {
    if (!axis->choices) {
        return number >= (double)axis->min && number <= (double)upper_limit(axis) &&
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

static bool parse_number(const MbAxis *axis, const char *text, size_t *value, Problem *problem) {
    double number;
    if (parse_count(text, &number) && allows(axis, number)) {
        *value = (size_t)number;
        return true;
    }
    return problem_set(problem, "%s cannot be '%s': it takes %s", axis->name, text,
                       axis_describe_limits(axis).text);
}

static bool add_once(const MbAxis *axis, AxisValues *values, size_t value, Problem *problem) {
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

// FIRST..LAST: each value between them that the axis allows.
static bool add_range(const MbAxis *axis, const char *text, AxisValues *values, Problem *problem) {
    const char *dots = strstr(text, "..");
    size_t first = 0, last = 0;
    bool ok = parse_number(axis, phrase("%.*s", (int)(dots - text), text).text, &first, problem) &&
              parse_number(axis, dots + 2, &last, problem) &&
              (first <= last || problem_set(problem, "the range '%s' runs backwards", text));
    for (; ok && first <= last; first += axis->multiple_of ? axis->multiple_of : 1) {
        ok = add_once(axis, values, first, problem);
    }
    return ok;
}

bool axis_parse(const MbAxis *axis, const char *list, AxisValues *values, Problem *problem) {
    List typed = list_split(list, ", ");
    bool ok = typed.count > 0 || problem_set(problem, "%s is given no value", axis->name);
    for (size_t i = 0; ok && i < typed.count; i++) {
        size_t value = 0;
        ok = !axis->categories && !axis->choices && strstr(typed.items[i], "..")
                 ? add_range(axis, typed.items[i], values, problem)
                 : (axis->categories ? parse_word : parse_number)(axis, typed.items[i], &value,
                                                                  problem) &&
                       add_once(axis, values, value, problem);
    }
    list_free(&typed);
    return ok;
}

const char *axis_default_values(const MbAxis *axis) {
    return text_or(axis->values, axis->categories);
}

size_t axis_default(const MbAxis *axis) {
    AxisValues values = {0};
    Problem unused;
    axis_parse(axis, axis_default_values(axis), &values, &unused);
    return values.items[0];
}

ShortText axis_format(const MbAxis *axis, size_t value) {
    ShortText result;
    if (axis->categories) {
        List choices = list_split(axis->categories, ", ");
        snprintf(result.text, sizeof result.text, "%s", choices.items[value]);
        list_free(&choices);
    } else {
        snprintf(result.text, sizeof result.text, "%zu", value);
    }
    return result;
}

Phrase axis_describe_limits(const MbAxis *axis) {
    if (axis->categories || axis->choices) {
        return phrase("one of %s", text_or(axis->categories, axis->choices));
    }
    Phrase kind = axis->multiple_of
                      ? phrase("multiples of %s", format_count((double)axis->multiple_of).text)
                      : phrase("whole numbers");
    return phrase("%s from %s%s", kind.text, format_count((double)axis->min).text,
                  axis->max ? phrase(" to %s", format_count((double)axis->max).text).text : "");
}

size_t axis_find(const MbExperiment *experiment, const char *name) {
    size_t i = 0;
    while (i < experiment->axes.count &&
           !(name && same_text(experiment->axes.items[i].name, name))) {
        i++;
    }
    return i;
}
