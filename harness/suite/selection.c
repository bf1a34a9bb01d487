// Which experiments, variants and values a run is asked for.
#include "harness/suite/plan.h"

#include "harness/answers/script.h"
#include "harness/results/rows.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool glob_matches(const char *glob, const char *name) {
    return fnmatch(glob, name, FNM_CASEFOLD) == 0;
}

bool selection_admits(const Selection *selection, const MbExperiment *experiment) {
    return globs_admit(&selection->suites, experiment_suite(experiment).text) &&
           globs_admit(&selection->experiment_globs, experiment->name);
}

bool selection_has_experiment(const Selection *selection, const MbExperiment *experiment) {
    if (selection->is_for_health) {
        return experiment->health_cases != NULL;
    }
    bool is_requested = selection->suites.count || selection->experiment_globs.count;
    return (is_requested || !experiment->runs_on_request) &&
           selection_admits(selection, experiment);
}

static bool gives_parameters(const MbExperiment *experiment) {
    Script script;
    script_parse(&script, experiment->analysis, &(Problem){""});
    bool gives = script_gives_parameters(&script);
    return gives;
}

bool selection_has_variant(const Selection *selection, const MbExperiment *experiment,
                           size_t position) {
    const MbVariant *variant = &experiment->variants.items[position];
    return (!selection->is_for_map || (variant->space && variant->role != MB_REFERENCE) ||
            gives_parameters(experiment)) &&
           globs_admit(&selection->variant_globs, variant->name);
}

bool selection_has_any_variant(const Selection *selection, const MbExperiment *experiment) {
    for (size_t i = 0; i < experiment->variants.count; i++) {
        if (selection_has_variant(selection, experiment, i)) {
            return true;
        }
    }
    return false;
}

// One working set in each level gives its bandwidth, but sizes take whole curves.
Sizes selection_sizes(const Selection *selection, const MbExperiment *experiment) {
    bool is_enough = selection->is_for_map && experiment->quantity == MB_BANDWIDTH &&
                     !gives_parameters(experiment);
    return is_enough ? SIZES_QUICK : selection->sizes;
}

Selection health_selection(const MbExperiment *experiment) {
    Selection selection = {.experiment_globs = list_split(experiment->name, " "),
                           .sizes = SIZES_QUICK};
    List words = list_split(experiment->health_cases, " ");
    for (size_t i = 0; i < words.count; i++) {
        list_add_once(strchr(words.items[i], '=') ? &selection.settings : &selection.variant_globs,
                      words.items[i]);
    }
    list_free(&words);
    return selection;
}

const char *setting_values(const char *setting, const char *axis) {
    size_t length = strlen(axis);
    bool matches = strncasecmp(setting, axis, length) == 0 && setting[length] == '=';
    return matches ? setting + length + 1 : NULL;
}

static bool each_matches(const List *globs, const List *names, const char *kind, Problem *problem) {
    for (size_t i = 0; i < globs->count; i++) {
        bool matched = false;
        for (size_t j = 0; j < names->count; j++) {
            matched |= glob_matches(globs->items[i], names->items[j]);
        }
        if (!matched) {
            return problem_unknown_name(problem, kind, globs->items[i], names->items, names->count);
        }
    }
    return true;
}

static bool each_names_an_axis(const List *settings, const List *axes, Problem *problem) {
    for (size_t i = 0; i < settings->count; i++) {
        const char *setting = settings->items[i];
        if (!strchr(setting, '=')) {
            return problem_set(problem, "--set takes AXIS=VALUE,VALUE, not '%s'", setting);
        }
        bool matched = false;
        for (size_t j = 0; j < axes->count; j++) {
            matched |= setting_values(setting, axes->items[j]) != NULL;
        }
        if (!matched) {
            char *name = must_have(strndup(setting, strcspn(setting, "=")));
            problem_unknown_name(problem, "axis", name, axes->items, axes->count);
            free(name);
            return false;
        }
    }
    return true;
}

bool selection_complete(Selection *selection, const MbExperiment *const *experiments,
                        Problem *problem) {
    List names = {0};
    for (; *experiments; experiments++) {
        if (globs_admit(&selection->suites, experiment_suite(*experiments).text)) {
            list_add_once(&names, (*experiments)->name);
        }
    }
    return complete_names(&selection->experiment_globs, &names, problem);
}

// Each kind of name is looked for among what the kinds before it have left.
bool selection_check(const Selection *selection, const MbExperiment *const *experiments,
                     Problem *problem) {
    List suites = {0}, names = {0}, variants = {0}, axes = {0};
    for (; *experiments; experiments++) {
        const MbExperiment *experiment = *experiments;
        ShortText suite = experiment_suite(experiment);
        list_add_once(&suites, suite.text);
        if (globs_admit(&selection->suites, suite.text)) {
            list_add_once(&names, experiment->name);
        }
        if (!selection_has_experiment(selection, experiment)) {
            continue;
        }
        for (size_t i = 0; i < experiment->variants.count; i++) {
            list_add_once(&variants, experiment->variants.items[i].name);
        }
        bool runs = selection_has_any_variant(selection, experiment);
        for (size_t i = 0; runs && i < experiment->axes.count; i++) {
            list_add_once(&axes, experiment->axes.items[i].name);
        }
    }
    bool ok = each_matches(&selection->suites, &suites, "suite", problem) &&
              each_matches(&selection->experiment_globs, &names, "experiment", problem) &&
              each_matches(&selection->variant_globs, &variants, "variant", problem) &&
              each_names_an_axis(&selection->settings, &axes, problem);
    list_free(&suites);
    list_free(&names);
    list_free(&variants);
    list_free(&axes);
    return ok;
}

void selection_free(Selection *selection) {
    list_free(&selection->suites);
    list_free(&selection->experiment_globs);
    list_free(&selection->variant_globs);
    list_free(&selection->settings);
}
