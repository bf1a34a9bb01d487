#include "harness/render/report.h"

#include "harness/data/meaning.h"
#include "harness/render/chart.h"
#include "harness/render/gnuplot.h"
#include "harness/render/page.h"
#include "harness/support/assets.h"
#include "harness/support/folders.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool write_chart_data(Rows rows, const char *stem, int width, ChartContext *context,
                             Problem *problem) {
    Phrase path = phrase("data/%s.tsv", stem);
    FILE *file = fopen(path.text, "w");
    if (file) {
        chart_write_data(file, rows, width, context);
    }
    return finish_file(file, path.text, problem);
}

static bool write_charts(const Report *report, const ReportOptions *options, Exhibit *exhibits,
                         size_t count, Problem *drawing, Problem *problem) {
    ChartContext context = {.report = report, .note = options->title};
    bool written = true;
    for (Exhibit *exhibit = exhibits; written && exhibit < exhibits + count; exhibit++) {
        if (!chart_can_show(exhibit->rows)) {
            continue;
        }
        Phrase narrow = narrow_stem(exhibit);
        written =
            write_chart_data(exhibit->rows, exhibit->stem.text, WIDE_CHART, &context, problem) &&
            write_chart_data(exhibit->rows, narrow.text, NARROW_CHART, &context, problem);
        exhibit->drawn = written && !*drawing->text &&
                         gnuplot_draw(exhibit->stem.text, "svg", drawing) &&
                         gnuplot_draw(narrow.text, "svg", drawing) &&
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
    for (size_t i = 0; i < experiments.count; i++) { // only the page needs these
        remove(phrase("data/%s.tsv", narrow_stem(&exhibits[i]).text).text);
        remove(phrase("%s.svg", narrow_stem(&exhibits[i]).text).text);
    }
    if (written && *drawing.text) {
        written =
            problem_set(problem, "%s. %s/index.html has the answers and tables, but lacks charts",
                        drawing.text, options->folder);
    }
    free(exhibits);
    free(experiments.at);
    return written;
}
