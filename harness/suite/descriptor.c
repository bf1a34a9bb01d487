#include "harness/suite/descriptor.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const MbExperiment **registered;
static size_t registered_count;

void mb_register(const MbExperiment *experiment) {
    registered = must_have(reallocarray(registered, registered_count + 2, sizeof(MbExperiment *)));
    registered[registered_count++] = experiment;
    registered[registered_count] = NULL;
}

const MbExperiment *const *registered_experiments(void) {
    static const MbExperiment *const none[] = {NULL};
    return registered ? registered : none;
}

ShortText experiment_suite(const MbExperiment *experiment) {
    ShortText suite;
    snprintf(suite.text, sizeof suite.text, "%.*s", (int)strcspn(experiment->name, "/"),
             experiment->name);
    return suite;
}

int experiment_revision(const MbExperiment *experiment) {
    return experiment->revision ? experiment->revision : 1;
}

const char *experiment_unit(const MbExperiment *experiment) {
    return text_or(experiment->unit, quantities[experiment->quantity].unit);
}

const char *experiment_better(const MbExperiment *experiment) {
    MbDirection usual = quantities[experiment->quantity].better;
    return (experiment->better ? experiment->better : usual) == MB_HIGHER ? "higher" : "lower";
}

const char *role_name(const MbExperiment *experiment, size_t variant) {
    switch (experiment->variants.items[variant].role) {
    case MB_REFERENCE:
        return "reference";
    case MB_UNDEFINED:
        return "undefined";
    default:
        return variant == 0 ? "baseline" : "candidate";
    }
}

bool experiment_counts(const MbExperiment *experiment, const char *name) {
    return has_item(USUAL_COUNTERS, ",", name) || has_item(experiment->counters, ", ", name);
}

const MbInput *experiment_input(const MbExperiment *experiment, const char *name) {
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        if (same_text(experiment->inputs.items[i].name, name)) {
            return &experiment->inputs.items[i];
        }
    }
    return NULL;
}

const MbExperiment *experiment_taking(const MbExperiment *const *experiments, const char *name) {
    while (*experiments && !experiment_input(*experiments, name)) {
        experiments++;
    }
    return *experiments;
}

// The launch shapes that a variant declares.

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
    bool is_sound = name_length > 0 && values.count > 0, ok = true;
    for (size_t i = 0; is_sound && ok && i < values.count; i++) {
        double value = 0;
        is_sound = parse_count(values.items[i], &value) && value >= 0 && value <= UINT32_MAX &&
                   value == floor(value);
        char shape[SHAPE_TEXT_BYTES] = "";
        append_text(shape, sizeof shape, "%s%s%.*s=%.0f", start, next ? " " : "", name_length,
                    setting, value);
        ok = !is_sound || combine(settings, next + 1, shape, shapes, problem);
    }
    list_free(&values);
    return is_sound ? ok : problem_set(problem, "'%s' in its shapes is not NAME=N,N", setting);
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
