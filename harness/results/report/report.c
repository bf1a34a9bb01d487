#include "harness/results/report/report.h"

#include "harness/results/case_list.h"
#include "harness/results/memory_map.h"
#include "harness/results/ranking.h"
#include "harness/results/report/assets.h"
#include "harness/results/report/chart.h"
#include "harness/results/report/gnuplot.h"
#include "harness/results/report/page.h"
#include "harness/results/summary.h"
#include "harness/support/folders.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void fold_into_models(Report *report) {
    size_t count = report->machines.count;
    report->models = allocate_zeroed(count, sizeof(MedianRun));
    report->model_labels = allocate_zeroed(count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        Rows rows = report->machines.at[i];
        size_t runs = count_groups(rows, BY_LABEL);
        report->model_labels[i] =
            allocate_text("%s (%zu run%s)", rows.at[0]->gpu, runs, plural(runs));
        report->models[i] = median_run(rows, report->model_labels[i]);
        rows_extend(&report->rows, report->models[i].rows);
    }
}

static void list_revised_cases(FILE *out, Rows median, Rows run) {
    Pairs pairs = match_cases(median, run);
    Rows revised = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.at[i].row && !same_revision(pairs.at[i])) {
            rows_append(&revised, pairs.at[i].row);
        }
    }
    list_cases(out, run.at[0]->label, "of another revision, left out of the median", revised);
    free(revised.at);
    free(pairs.at);
}

// A median, or a finding that the page folds away, must not hide a bad card.
static void gather_warnings(Report *report) {
    size_t bytes;
    FILE *out = must_have(open_memstream(&report->warnings, &bytes));
    for (size_t i = 0; i < report->machines.count; i++) {
        Groups runs = group_rows(report->machines.at[i], BY_LABEL);
        for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
            list_wrong_cases(out, run->at[0]->label, *run);
            if (report->models) {
                list_revised_cases(out, report->models[i].rows, *run);
            }
        }
        free(runs.at);
    }
    fclose(out);
}

bool report_prepare(Report *report, const ResultSet *set, Problem *problem) {
    if (!sweeps_fit(set->rows, problem)) {
        return false;
    }
    bool by_model = set->runs.count > MAX_SEPARATE_RUNS;
    report->machines = group_rows(set->rows, by_model ? BY_GPU : BY_LABEL);
    if (report->machines.count > MAX_MODELS) {
        return problem_set(problem, "the files hold %zu GPU models, and the limit is %d",
                           report->machines.count, MAX_MODELS);
    }
    if (by_model) {
        fold_into_models(report);
    } else {
        rows_extend(&report->rows, set->rows);
    }
    report->series = group_rows(report->rows, BY_LABEL);
    gather_warnings(report);
    return true;
}

void report_free(Report *report) {
    for (size_t i = 0; report->models && i < report->machines.count; i++) {
        median_run_free(&report->models[i]);
        free(report->model_labels[i]);
    }
    free(report->warnings);
    free(report->models);
    free(report->model_labels);
    free(report->machines.at);
    free(report->series.at);
    free(report->rows.at);
}

void report_print(FILE *out, const Report *report) {
    for (size_t i = 0; i < report->series.count; i++) {
        Rows rows = report->series.at[i];
        fprintf(out, "=== %s ===\n\n", rows.at[0]->label);
        summary_print_rows(out, rows);
        memory_map_print_rows(out, rows);
    }
    print_wrapped(out, "! ", report->warnings);
}

// Takes NULL for a file that could not be opened.
static bool finish_file(FILE *file, const char *path, Problem *problem) {
    bool written = file && !ferror(file);
    written &= file && fclose(file) == 0;
    return written ||
           problem_set(problem, "cannot write the report's %s: %s", path, strerror(errno));
}

static bool write_scripts(Problem *problem) {
    for (const Asset *script = assets; script->name; script++) {
        if (!strstr(script->name, ".gp")) {
            continue;
        }
        Phrase path = phrase("plots/%s", script->name);
        FILE *file = fopen(path.text, "w");
        if (file) {
            fputs(script->text, file);
        }
        if (!finish_file(file, path.text, problem)) {
            return false;
        }
    }
    return true;
}

// Only letters, digits and hyphens, so that a name from a file can do nothing in a path.
static Phrase file_stem(const char *experiment, const Exhibit *earlier, size_t earlier_count) {
    char stem[80] = "";
    for (size_t length = 0; *experiment && length + 1 < sizeof stem; experiment++) {
        if (isalnum((unsigned char)*experiment)) {
            stem[length++] = (char)tolower((unsigned char)*experiment);
        } else if (length && stem[length - 1] != '-') {
            stem[length++] = '-';
        }
    }
    bool taken = !*stem;
    for (size_t i = 0; i < earlier_count; i++) {
        taken |= same_text(earlier[i].stem.text, stem);
    }
    return taken ? phrase("%s_%zu", stem, earlier_count + 1) : phrase("%s", stem);
}

static bool write_chart_data(const Exhibit *exhibit, ChartContext *context, Problem *problem) {
    Phrase path = phrase("data/%s.tsv", exhibit->stem.text);
    FILE *file = fopen(path.text, "w");
    if (file) {
        chart_write_data(file, exhibit->rows, context);
    }
    return finish_file(file, path.text, problem);
}

static bool write_charts(const Report *report, const ReportOptions *options, Exhibit *exhibits,
                         size_t count, Problem *drawing, Problem *problem) {
    ChartContext context = {.report = report, .note = options->title};
    bool written = true;
    for (Exhibit *exhibit = exhibits; written && exhibit < exhibits + count; exhibit++) {
        if (!chart_has_points(exhibit->rows)) {
            continue;
        }
        written = write_chart_data(exhibit, &context, problem);
        exhibit->drawn = written && !*drawing->text &&
                         gnuplot_draw(exhibit->stem.text, "svg", drawing) &&
                         (!options->png || gnuplot_draw(exhibit->stem.text, "png", drawing));
    }
    chart_context_free(&context);
    return written;
}

static bool write_page(const Report *report, const char *title, const Exhibit *exhibits,
                       size_t count, Problem *problem) {
    FILE *file = fopen("index.html", "w");
    if (file) {
        page_write(file, report, title, exhibits, count);
    }
    return finish_file(file, "index.html", problem);
}

bool report_write(const Report *report, const ReportOptions *options, Problem *problem) {
    // gnuplot runs a file name that starts with < or |. From here on, all names are our own.
    char *folder = allocate_text("%s/", options->folder);
    bool made = make_folders_of(folder, problem);
    free(folder);
    if (!made) {
        return false;
    }
    if (chdir(options->folder) != 0) {
        return problem_set(problem, "cannot enter %s: %s", options->folder, strerror(errno));
    }
    if (!make_folders_of("data/", problem) || !make_folders_of("plots/", problem) ||
        !write_scripts(problem)) {
        return false;
    }
    Groups experiments = group_rows(report->rows, BY_EXPERIMENT);
    Exhibit *exhibits = allocate_zeroed(experiments.count, sizeof *exhibits);
    for (size_t i = 0; i < experiments.count; i++) {
        exhibits[i].rows = experiments.at[i];
        exhibits[i].stem = file_stem(experiments.at[i].at[0]->experiment, exhibits, i);
    }
    Problem drawing = {""};
    bool written = write_charts(report, options, exhibits, experiments.count, &drawing, problem) &&
                   write_page(report, options->title, exhibits, experiments.count, problem);
    if (written && *drawing.text) {
        written =
            problem_set(problem, "%s. %s/index.html has the findings and tables, but lacks charts",
                        drawing.text, options->folder);
    }
    free(exhibits);
    free(experiments.at);
    return written;
}
