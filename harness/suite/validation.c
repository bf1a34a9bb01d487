// Finds the mistakes in descriptors before anything runs.
#include "harness/suite/descriptor.h"

#include "harness/answers/script.h"
#include "harness/suite/plan.h"
#include "harness/support/memory.h"

#include <string.h>

enum { LONGEST_NAME = sizeof(ShortText) - 1, LONGEST_TEXT = 8192 };

#define NAME_COLUMN(name) #name ","
static const char COUNTER_NAMES[] = COUNTER_COLUMNS(NAME_COLUMN) USUAL_COUNTERS;

// Names stand in options, globs, `params` and analyses, where other characters have a meaning.
static bool is_name(const char *name, size_t length) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
    return length > 0 && length <= LONGEST_NAME && strspn(name, letters) >= length;
}

// Adds the name to `taken`.
static bool check_name(const char *kind, const char *name, List *taken, Problem *problem) {
    if (!name || !is_name(name, strlen(name))) {
        return problem_set(problem,
                           "the %s name '%s' must be 1 to %d letters, digits or any of _.+-", kind,
                           text_or(name, ""), LONGEST_NAME);
    }
    if (list_has(taken, name)) {
        return problem_set(problem, "the %s name '%s' is used twice", kind, name);
    }
    list_add_once(taken, name);
    return true;
}

static bool check_names(const char *kind, const char *names, List *taken, Problem *problem) {
    List list = list_split(names, ", ");
    bool ok = true;
    for (size_t i = 0; ok && i < list.count; i++) {
        ok = check_name(kind, list.items[i], taken, problem);
    }
    list_free(&list);
    return ok;
}

// `name` may be NULL.
static bool check_known(const char *kind, const char *name, const List *known, Problem *problem) {
    return !name || list_has(known, name) ||
           problem_unknown_name(problem, kind, name, known->items, known->count);
}

static bool check_text(const char *field, const char *text, Problem *problem) {
    return !text || (is_utf8(text) && strlen(text) <= LONGEST_TEXT) ||
           problem_set(problem, ".%s must be UTF-8 text of at most %d bytes", field, LONGEST_TEXT);
}

static bool check_axis(const MbAxis *axis, List *names, Problem *problem) {
    List categories = {0};
    bool ok = check_name("axis", axis->name, names, problem) &&
              check_names("category", axis->categories, &categories, problem) &&
              check_text("label", axis->label, problem) && check_text("unit", axis->unit, problem);
    list_free(&categories);
    AxisValues values = {0};
    ok = ok && axis_parse(axis, axis_default_values(axis), &values, problem);
    size_t default_count = values.count;
    ok = ok && (!axis->quick || axis_parse(axis, axis->quick, &values, problem));
    if (!ok && axis->name && axis->values && !axis->categories && !values.count) {
        append_text(problem->text, sizeof problem->text, ". An axis of words needs .categories");
    }
    return ok &&
           (values.count == default_count ||
            problem_set(problem, "the .quick values of %s must be among its .values", axis->name));
}

static bool check_variant(const MbVariant *variant, const List *names, Problem *problem) {
    List shapes = {0};
    bool ok = check_text("about", variant->about, problem) &&
              check_text("space", variant->space, problem) &&
              check_known("variant in .versus", variant->versus, names, problem) &&
              shapes_expand(variant->shapes, &shapes, problem);
    list_free(&shapes);
    return ok;
}

static bool check_input(const MbInput *input, const List *axes, List *names, Problem *problem) {
    return check_known("earlier input in .needs", input->needs, names, problem) &&
           check_name("input", input->name, names, problem) &&
           check_known("axis in .count_axis", input->count_axis, axes, problem) &&
           check_known("axis in .replaces_axis", input->replaces_axis, axes, problem) &&
           check_known("axis in .type_axis", input->type_axis, axes, problem) &&
           (input->needs || !list_has(axes, input->name) ||
            problem_set(problem, "an input and an axis are both named '%s'", input->name)) &&
           ((input->about && input->max_count) ||
            problem_set(problem, "the input '%s' needs .about and .max_count", input->name));
}

// Adds all that an analysis may quote to `names`.
static bool check_figures(const MbExperiment *experiment, List *names, Problem *problem) {
    bool ok = check_names("figure", experiment->figures, names, problem);
    for (size_t i = 0; ok && i < names->count; i++) {
        // A kernel may know its own clock better than the probe does.
        ok = !find_column(names->items[i]) ||
             has_item(FIGURE_COLUMNS ",clock_mhz", ",", names->items[i]) ||
             problem_set(problem, "the figure '%s' has the name of a column", names->items[i]);
    }
    List columns = list_split(COUNTER_NAMES, ","),
         counters = list_split(experiment->counters, ", ");
    for (size_t i = 0; ok && i < counters.count; i++) {
        const char *name = counters.items[i];
        ok = strstr(name, "__")
                 ? strchr(name, '.') ||
                       problem_set(problem, "the metric '%s' needs a roll-up, as in %s.sum", name,
                                   name)
                 : check_known("counter", name, &columns, problem);
        list_add_once(names, name);
    }
    list_free(&columns);
    list_free(&counters);
    return ok;
}

static bool check_points(const MbExperiment *experiment, const List *axes, Problem *problem) {
    List settings = list_split(experiment->extra_points, " ;");
    list_add_split(&settings, experiment->awkward_points, " ;");
    bool ok = true;
    for (size_t i = 0; ok && i < settings.count; i++) {
        Phrase name = phrase("%.*s", (int)strcspn(settings.items[i], "="), settings.items[i]);
        ok = check_known("axis in .extra_points or .awkward_points", name.text, axes, problem);
    }
    list_free(&settings);
    const MbExperiment *const alone[] = {experiment, NULL};
    Selection selections[] = {{.experiment_globs = list_split("*", " "), .sizes = SIZES_SMOKE},
                              {.is_for_health = true}};
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        Plan plan = {0};
        ok = ok && plan_make(&plan, &selections[i], alone, problem);
        plan_free(&plan);
        selection_free(&selections[i]);
    }
    return ok;
}

static bool check_lists(const MbExperiment *experiment, Problem *problem) {
    Vocabulary words = {0};
    List inputs = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < experiment->axes.count; i++) {
        ok = check_axis(&experiment->axes.items[i], &words.axes, problem);
    }
    for (size_t i = 0; ok && i < experiment->variants.count; i++) {
        ok = check_name("variant", experiment->variants.items[i].name, &words.variants, problem);
    }
    for (size_t i = 0; ok && i < experiment->variants.count; i++) {
        ok = check_variant(&experiment->variants.items[i], &words.variants, problem);
    }
    for (size_t i = 0; ok && i < experiment->inputs.count; i++) {
        ok = check_input(&experiment->inputs.items[i], &words.axes, &inputs, problem);
    }
    ok = ok && check_figures(experiment, &words.figures, problem) &&
         check_points(experiment, &words.axes, problem) &&
         script_check(experiment->analysis, &words, problem) &&
         chart_choice_check(experiment->chart, &words, problem);
    list_free(&inputs);
    list_free(&words.axes);
    list_free(&words.variants);
    list_free(&words.figures);
    return ok;
}

static const char *find_missing_field(const MbExperiment *e) {
    const char *slash = strchr(e->name, '/');
    bool is_score = e->quantity == MB_SCORE;
    const struct {
        bool holds;
        const char *otherwise;
    } rules[] = {
        {slash && is_name(e->name, (size_t)(slash - e->name)) &&
             is_name(slash + 1, strlen(slash + 1)),
         ".name must be SUITE/EXPERIMENT, each 1 to 31 letters, digits or any of _.+-"},
        {e->question && *e->question, "it needs a .question"},
        {e->revision >= 0, ".revision must not be negative"},
        {(unsigned)e->quantity <= MB_SCORE, ".quantity is no MbQuantity"},
        {!is_score || (e->unit && e->better), "MB_SCORE needs .unit and .better"},
        {is_score || !(e->unit || e->better), ".unit and .better are only for MB_SCORE"},
        {(unsigned)e->alike <= MB_ALIKE_VARIANTS, ".alike is no MbAlike"},
        {e->axes.count > 0, "it needs at least one of .axes"},
        {e->variants.count > 0, "it needs at least one of .variants"},
        {e->variants.count <= MAX_VARIANTS, "a report shows at most 256 variants"},
        {e->launch != NULL, "it needs a .launch hook"},
        {e->verify || e->match_baseline.element, "it needs a .verify hook or .match_baseline"},
        {(unsigned)e->match_baseline.element <= MB_DOUBLE,
         ".match_baseline must start with an MbElement"},
        {e->match_baseline.element > MB_EXACT ||
             !(e->match_baseline.relative || e->match_baseline.absolute),
         "a tolerance in .match_baseline needs a floating-point element"},
        {e->set_up_point || e->set_up_case,
         "it needs .set_up_point or .set_up_case, to call mb_set_work"},
        {(e->quantity >= MB_LATENCY) == (e->read_value != NULL),
         "MB_LATENCY, MB_ERROR_RATE and MB_SCORE need a .read_value hook, and the others take "
         "none"},
        {e->caches != MB_CACHES_PREPARED || e->prepare, "MB_CACHES_PREPARED needs a .prepare hook"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!rules[i].holds) {
            return rules[i].otherwise;
        }
    }
    return NULL;
}

static bool check_experiment(const MbExperiment *experiment, Problem *problem) {
    const char *missing = find_missing_field(experiment);
    return (!missing || problem_set(problem, "%s", missing)) &&
           check_text("question", experiment->question, problem) &&
           check_text("work_name", experiment->work_name, problem) &&
           check_text("value_label", experiment->value_label, problem) &&
           check_text("unit", experiment->unit, problem) &&
           check_text("analysis", experiment->analysis, problem) &&
           check_text("advice", experiment->advice, problem) &&
           check_text("chart", experiment->chart, problem) && check_lists(experiment, problem);
}

bool validate_experiments(const MbExperiment *const *experiments, Problem *problem) {
    if (!*experiments) {
        return problem_set(problem, "this program has no experiment: add one with MB_REGISTER");
    }
    for (size_t i = 0; experiments[i]; i++) {
        const MbExperiment *experiment = experiments[i];
        if (experiment->version != MB_INTERFACE_VERSION) {
            return problem_set(
                problem,
                "experiment %zu has .version %d, and this library takes %d. Set it to "
                "MB_INTERFACE_VERSION, and compile with this library's own header",
                i + 1, experiment->version, MB_INTERFACE_VERSION);
        }
        if (!experiment->name) {
            return problem_set(problem, "experiment %zu has no .name", i + 1);
        }
        Problem cause = {""};
        for (size_t j = 0; j < i; j++) {
            if (same_text(experiments[j]->name, experiment->name)) {
                problem_set(&cause, "another experiment has this name");
            }
        }
        if (*cause.text || !check_experiment(experiment, &cause)) {
            return problem_set(problem, "the descriptor of %s is wrong: %s", experiment->name,
                               cause.text);
        }
    }
    return true;
}
