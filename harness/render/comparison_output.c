// What `bench compare` prints.
#include "harness/render/output.h"

#include "harness/render/markup.h"
#include "harness/render/table.h"
#include "harness/results/csv.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

enum { COUNTS = PAIR_SLOWER + 1, FIGURES = COUNTS + 3 };
static const char *const headings[FIGURES] = {"faster", "tied",   "slower",
                                              "median", "lowest", "highest"};

static double figure_of(const ComparedExperiment *experiment, size_t figure) {
    const double speedups[] = {experiment->median, experiment->lowest, experiment->highest};
    return figure < COUNTS ? (double)experiment->counts[figure] : speedups[figure - COUNTS];
}

static const char *label_of(const Comparison *comparison, size_t run) {
    return comparison->runs.at[run].at[0]->label;
}

static void print_summary(FILE *out, const ComparedRun *run) {
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "experiment", ALIGN_LEFT);
    for (size_t i = 0; i < FIGURES; i++) {
        table_add_column(&table, i < COUNTS ? "cases" : "speed", headings[i], ALIGN_RIGHT);
    }
    for (size_t line = 0; line < run->experiment_count; line++) {
        table_add_cell(&table, 0, run->experiments[line].name);
        for (size_t i = 0; i < FIGURES; i++) {
            double figure = figure_of(&run->experiments[line], i);
            table_add_cell(&table, i + 1,
                           i < COUNTS ? phrase("%.0f", figure).text : format_times(figure).text);
        }
    }
    table_print(out, &table);
    fprintf(out, "\n  The best variant %s\n", run->changes.count ? "changes:" : "does not change.");
    print_lines(out, "  * ", &run->changes);
    print_lines(out, "  ! ", &run->warnings);
}

void comparison_print(FILE *out, const Comparison *comparison, bool every_case) {
    Table setup = setup_table(comparison->runs, true);
    if (table_line_count(&setup)) {
        fputs("How the set-ups differ\n\n", out);
        table_print(out, &setup);
    } else {
        fputs("The set-ups do not differ.\n", out);
    }
    for (size_t i = 1; i < comparison->runs.count; i++) {
        fprintf(out, "\n%s against %s (above 1x is faster; within %g%% or the noise is a tie)\n\n",
                label_of(comparison, i), label_of(comparison, 0), 100 * comparison->tie_fraction);
        print_summary(out, &comparison->others[i - 1]);
    }
    for (size_t i = 1; every_case && i < comparison->runs.count; i++) {
        const ComparedRun *run = &comparison->others[i - 1];
        fprintf(out, "\nEvery case: %s, then %s\n\n", label_of(comparison, 0),
                label_of(comparison, i));
        for (const ComparedCase *pair = run->cases; pair < run->cases + run->case_count; pair++) {
            fprintf(out, "  %8s %8s %-6s %6s %-10s %s %s\n",
                    format_if_known(pair->first_value, format_figure).text,
                    format_if_known(pair->value, format_figure).text, pair->any->unit,
                    format_if_known(pair->speedup, format_times).text, pair->outcome,
                    pair->any->experiment, name_case(pair->any).text);
        }
    }
}

// A case's fields, as CSV and JSON both have them.
typedef struct {
    const char *texts[6];
    double numbers[4];
} Fields;

static const char *const text_names[] = {"experiment", "variant", "params",
                                         "x_name",     "unit",    "outcome"};
static const char *const number_names[] = {"x", "first_value", "value", "speedup"};

static Fields fields_of(const ComparedCase *pair) {
    const Row *any = pair->any;
    return (Fields){
        {any->experiment, any->variant, any->params, any->x_name, any->unit, pair->outcome},
        {any->x, pair->first_value, pair->value, pair->speedup}};
}

void comparison_write_csv(FILE *out, const Comparison *comparison) {
    fputs("first_label,label,experiment,variant,params,x_name,unit,outcome,x,first_value,value,"
          "speedup\n",
          out);
    for (size_t run = 1; run < comparison->runs.count; run++) {
        for (size_t line = 0; line < comparison->others[run - 1].case_count; line++) {
            Fields fields = fields_of(&comparison->others[run - 1].cases[line]);
            csv_write_text(out, label_of(comparison, 0));
            fputc(',', out);
            csv_write_text(out, label_of(comparison, run));
            for (size_t i = 0; i < COUNT_OF(fields.texts); i++) {
                fputc(',', out);
                csv_write_text(out, fields.texts[i]);
            }
            for (size_t i = 0; i < COUNT_OF(fields.numbers); i++) {
                fputc(',', out);
                csv_write_number(out, fields.numbers[i]);
            }
            fputc('\n', out);
        }
    }
}

static void write_cases(Json *json, const ComparedRun *run) {
    json_open(json, "cases", '[');
    for (size_t line = 0; line < run->case_count; line++) {
        Fields fields = fields_of(&run->cases[line]);
        json_open(json, NULL, '{');
        for (size_t i = 0; i < COUNT_OF(fields.texts); i++) {
            json_text(json, text_names[i], fields.texts[i]);
        }
        for (size_t i = 0; i < COUNT_OF(fields.numbers); i++) {
            json_number(json, number_names[i], fields.numbers[i]);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_run(Json *json, const ComparedRun *run, bool every_case) {
    json_open(json, "experiments", '{');
    for (size_t line = 0; line < run->experiment_count; line++) {
        json_open(json, run->experiments[line].name, '{');
        for (size_t i = 0; i < FIGURES; i++) {
            json_number(json, headings[i], figure_of(&run->experiments[line], i));
        }
        json_close(json, '}');
    }
    json_close(json, '}');
    json_lines(json, "changes", &run->changes);
    json_lines(json, "notes", &run->warnings);
    if (every_case) {
        write_cases(json, run);
    }
}

void comparison_write_json(FILE *out, const Comparison *comparison, bool every_case) {
    Json json = json_begin(out);
    json_open(&json, "runs", '[');
    for (size_t i = 0; i < comparison->runs.count; i++) {
        const Row *any = comparison->runs.at[i].at[0];
        json_open_run(&json, any);
        json_boolean(&json, "unfinished", any->extent.is_unfinished);
        if (i > 0) {
            write_run(&json, &comparison->others[i - 1], every_case);
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
