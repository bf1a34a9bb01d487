#include "harness/plan/shapes.h"

#include "harness/support/text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// Adds every way to go on from `start` with the settings from `next` on.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a shape has names
static bool combine(const List *settings, size_t next, const char *start, List *shapes,
                    Problem *problem) {
    if (strlen(start) + 1 == SHAPE_TEXT_BYTES) {
        return problem_set(problem, "a shape takes at most %d characters", SHAPE_TEXT_BYTES - 2);
    }
    if (next == settings->count) {
        list_add_once(shapes, start);
        return shapes->count <= MAX_SHAPES ||
               problem_set(problem, "a variant has at most %d shapes", MAX_SHAPES);
    }
    const char *setting = settings->items[next];
    int name_length = (int)strcspn(setting, "=");
    List values = list_split(setting + name_length, "=,");
    bool ok = name_length > 0 && values.count > 0;
    for (size_t i = 0; ok && i < values.count; i++) {
        double value = 0;
        ok = parse_count(values.items[i], &value) && value >= 0 && value <= UINT32_MAX &&
             value == floor(value);
    }
    ok = ok || problem_set(problem, "'%s' in its shapes is not NAME=N,N", setting);
    for (size_t i = 0; ok && i < values.count; i++) {
        double value = 0;
        char shape[SHAPE_TEXT_BYTES] = "";
        parse_count(values.items[i], &value);
        append_text(shape, sizeof shape, "%s%s%.*s=%.0f", start, next ? " " : "", name_length,
                    setting, value);
        ok = combine(settings, next + 1, shape, shapes, problem);
    }
    list_free(&values);
    return ok;
}

bool shapes_expand(const char *declared, List *shapes, Problem *problem) {
    List parts = list_split(declared, ";");
    bool ok = true;
    for (size_t i = 0; ok && i < parts.count; i++) {
        List settings = list_split(parts.items[i], " ");
        ok = !settings.count || combine(&settings, 0, "", shapes, problem);
        list_free(&settings);
    }
    list_free(&parts);
    return ok;
}
