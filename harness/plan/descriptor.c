#include "harness/plan/descriptor.h"

#include "harness/data/meaning.h"
#include "harness/support/list.h"
#include "harness/support/memory.h"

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
