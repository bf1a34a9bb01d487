// `bench list`: everything that can be selected or set.
#include "bench/command.h"
#include "harness/render/markup.h"
#include "harness/results/meaning.h"
#include "harness/suite/descriptor.h"

static void print_experiment(const MbExperiment *experiment) {
    printf("%s (%s)\n  %s\n", experiment->name, experiment_unit(experiment), experiment->question);
    if (experiment->runs_on_request) {
        puts("  Runs only on request: name it with --suite or --experiment.");
    }
    for (size_t i = 0; i < experiment->variants.count; i++) {
        const MbVariant *variant = &experiment->variants.items[i];
        printf("    %-20s %-10s %s\n", variant->name, role_name(experiment, i),
               text_or(variant->about, ""));
    }
    for (size_t i = 0; i < experiment->axes.count; i++) {
        const MbAxis *axis = &experiment->axes.items[i];
        printf("  %s=%s\n      %s%s%s\n", axis->name, axis_default_values(axis),
               text_or(axis->label, ""), axis->label ? ": " : "", axis_describe_limits(axis).text);
    }
    if (experiment->extra_points) {
        printf("  also %s\n", experiment->extra_points);
    }
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        printf("  --%s FILE\n      %s\n", experiment->inputs.items[i].name,
               experiment->inputs.items[i].about);
    }
}

static void write_values(Json *json, const char *key, const MbAxis *axis, const char *list) {
    AxisValues values = {0};
    Problem unused;
    if (list && axis_parse(axis, list, &values, &unused)) {
        json_open(json, key, '[');
        for (size_t i = 0; i < values.count; i++) {
            if (axis->categories) {
                json_text(json, NULL, axis_format(axis, values.items[i]).text);
            } else {
                json_number(json, NULL, (double)values.items[i]);
            }
        }
        json_close(json, ']');
    }
}

static void write_axis(Json *json, const MbAxis *axis) {
    json_open(json, NULL, '{');
    json_text(json, "name", axis->name);
    json_text(json, "label", axis->label);
    json_text(json, "unit", axis->unit);
    write_values(json, "values", axis, axis_default_values(axis));
    write_values(json, "quick", axis, axis->quick);
    write_values(json, "choices", axis, text_or(axis->categories, axis->choices));
    json_text(json, "limits", axis_describe_limits(axis).text);
    json_close(json, '}');
}

static void write_experiment(Json *json, const MbExperiment *experiment) {
    json_open(json, NULL, '{');
    json_text(json, "name", experiment->name);
    json_text(json, "question", experiment->question);
    json_text(json, "advice", text_or(experiment->advice, ""));
    json_number(json, "revision", experiment_revision(experiment));
    json_text(json, "quantity", quantities[experiment->quantity].name);
    json_text(json, "unit", experiment_unit(experiment));
    json_text(json, "better", experiment_better(experiment));
    json_text(json, "value_label", experiment->value_label);
    json_boolean(json, "runs_on_request", experiment->runs_on_request);
    json_open(json, "variants", '[');
    for (size_t i = 0; i < experiment->variants.count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "name", experiment->variants.items[i].name);
        json_text(json, "role", role_name(experiment, i));
        json_text(json, "about", experiment->variants.items[i].about);
        json_text(json, "shapes", experiment->variants.items[i].shapes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "axes", '[');
    for (size_t i = 0; i < experiment->axes.count; i++) {
        write_axis(json, &experiment->axes.items[i]);
    }
    json_close(json, ']');
    json_open(json, "inputs", '{');
    for (size_t i = 0; i < experiment->inputs.count; i++) {
        json_text(json, experiment->inputs.items[i].name, experiment->inputs.items[i].about);
    }
    json_close(json, '}');
    List analysis = list_split(experiment->analysis, "\n|");
    json_lines(json, "analysis", &analysis);
    list_free(&analysis);
    json_close(json, '}');
}

static ExitStatus list(Options *options, Problem *problem) {
    Selection *selection = &options->selection;
    const MbExperiment *const *all = registered_experiments();
    for (size_t i = 0; i < options->file_count; i++) {
        list_add_split(&selection->experiment_globs, options->files[i], ", ");
    }
    if (!selection_complete(selection, all, problem) || !selection_check(selection, all, problem)) {
        return EXIT_USAGE;
    }
    Json json = options->as_json ? json_begin(stdout) : (Json){0};
    if (options->as_json) {
        json_open(&json, "experiments", '[');
    }
    for (size_t i = 0, listed = 0; all[i]; i++) {
        if (!selection_admits(selection, all[i])) {
            continue;
        }
        if (options->as_json) {
            write_experiment(&json, all[i]);
        } else if (options->file_count) {
            fputs(listed++ ? "\n" : "", stdout);
            print_experiment(all[i]);
        } else {
            printf("%-20s %s\n", all[i]->name, make_printable(pool_text("%s", all[i]->question)));
        }
    }
    if (options->as_json) {
        json_close(&json, ']');
        json_close(&json, '}');
    }
    return EXIT_DONE;
}

const Command list_command = {
    .bit = LIST,
    .usage = "Usage: bench list [OPTION]... [NAME]...\n"
             "Shows each experiment's question. With names, it shows their variants, and their "
             "axes with\n"
             "the default values and what --set accepts. It needs no GPU.\n",
    .takes_files = true,
    .run = list,
};
