// The program's own wording, for the rows of a file.
#include "harness/answers/answer.h"

#include "harness/answers/script.h"
#include "harness/results/meaning.h"

#include <string.h>

// What the recorded runs tell of their descriptors, for a program that has none. From embed.py.
extern const MbExperiment *const recorded_experiments[];

// A user's experiment may have the name of a built-in one, but hardly its axis and variants too.
static bool describes(const MbExperiment *experiment, Rows rows) {
    const Row *any = rows.at[0];
    bool is_same = same_text(experiment->name, any->experiment) &&
                   (experiment->revision ? experiment->revision : 1) == any->revision &&
                   same_text(experiment->axes.items->name, any->x_name);
    for (size_t i = 0; is_same && i < rows.count; i++) {
        is_same = false;
        for (size_t j = 0; j < experiment->variants.count; j++) {
            is_same |= same_text(experiment->variants.items[j].name, rows.at[i]->variant);
        }
    }
    return is_same;
}

static const MbExperiment *find_descriptor(const MbExperiment *const *experiments, Rows rows) {
    while (*experiments && !describes(*experiments, rows)) {
        experiments++;
    }
    return *experiments;
}

static bool selects_any(const Finding *finding, Rows rows, const char *file_text) {
    bool is_new = false;
    for (size_t i = 0; i < finding->filters.count; i++) {
        is_new |= !strstr(file_text, finding->filters.items[i]);
    }
    return !is_new || rows_passing(rows, &finding->filters).count;
}

static bool names_only(const MbExperiment *experiment, List words) {
    Vocabulary known = {words, words, words};
    Problem unused;
    return script_check(experiment->analysis, &known, &unused) &&
           chart_choice_check(experiment->chart, &known, &unused);
}

// Variants, axes, values and figures are added without a new revision. So wording fits unless it
// needs one that neither the rows nor their own wording have.
static bool fits(const MbExperiment *experiment, Rows rows) {
    const Row *any = rows.at[0];
    const char *file_text = pool_text("%s %s %s", any->analysis, any->chart, any->x_name);
    List words = list_split(file_text, " |{}[]:=");
    bool fit = names_only(experiment, words);
    for (size_t i = 0; !fit && i < rows.count; i++) {
        const Row *row = rows.at[i];
        add_names(&words, row->variant);
        add_names(&words, row->params);
        add_names(&words, row->default_params);
        add_names(&words, row->figures);
    }
    fit = fit || names_only(experiment, words);
    Script script;
    script_parse(&script, experiment->analysis, &(Problem){""});
    for (size_t i = 0; fit && i < script.count; i++) {
        fit = selects_any(&script.at[i], rows, file_text);
    }
    ChartChoice chart = chart_choice_parse(experiment->chart);
    return fit && selects_any(&chart.finding, rows, file_text);
}

static void reword(Rows rows, const MbExperiment *const *experiments) {
    const Row *any = rows.at[0];
    const MbExperiment *own = find_descriptor(experiments, rows);
    own = own ? own : find_descriptor(recorded_experiments, rows);
    if (!own || any->wording == WORDING_MIGRATED) {
        return;
    }
    bool applies = any->wording == WORDING_LOST || fits(own, rows);
    for (size_t i = 0; applies && i < rows.count; i++) {
        Row *row = (Row *)rows.at[i];
        row->analysis = text_or(own->analysis, "");
        row->advice = text_or(own->advice, "");
        row->chart = text_or(own->chart, "");
        row->wording = WORDING_OWN;
    }
}

void use_own_wording(Groups runs, const MbExperiment *const *experiments) {
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
        Pool pool;
        pool_begin(&pool);
        Groups groups = group_rows(*run, BY_EXPERIMENT | BY_REVISION);
        for (size_t i = 0; i < groups.count; i++) {
            reword(groups.at[i], experiments);
        }
        pool_end(&pool);
    }
}
