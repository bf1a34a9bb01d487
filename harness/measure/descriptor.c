#include "harness/measure/descriptor.h"

#include <stdio.h>
#include <string.h>

size_t experiment_axis_count(const Experiment *experiment) {
    size_t count = 0;
    while (count < MAX_AXES && experiment->axes[count].name) {
        count++;
    }
    return count;
}

int experiment_variant_count(const Experiment *experiment) {
    int count = 0;
    while (count < MAX_VARIANTS && experiment->variants[count].name) {
        count++;
    }
    return count;
}

ShortText experiment_suite(const Experiment *experiment) {
    ShortText suite;
    snprintf(suite.text, sizeof suite.text, "%.*s", (int)strcspn(experiment->name, "/"),
             experiment->name);
    return suite;
}

const char *unit_name(Unit unit) {
    static const char *const names[] = {
        [UNIT_GB_PER_S] = "GB/s", [UNIT_G_PER_S] = "G/s", [UNIT_MICROSECONDS] = "us",
        [UNIT_CYCLES] = "cycles", [UNIT_PERCENT] = "%",
    };
    return names[unit];
}

const char *role_name(const Experiment *experiment, int variant) {
    switch (experiment->variants[variant].role) {
    case ROLE_REFERENCE:
        return "reference";
    case ROLE_UNDEFINED:
        return "undefined";
    default:
        return variant == 0 ? "baseline" : "candidate";
    }
}
