#include "harness/render/report.h"

#include "harness/data/meaning.h"
#include "harness/render/chart.h"
#include "harness/render/gnuplot.h"
#include "harness/render/page.h"
#include "harness/render/report_folder.h"
#include "harness/support/assets.h"
#include "harness/support/folders.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// gnuplot runs a file name that starts with < or |, so it is given only these.
static const char DRAFT[] = WORK_FOLDER "draft", DRAFT_SVG[] = WORK_FOLDER "draft.svg",
                  DRAFT_PNG[] = WORK_FOLDER "draft.png";
static const char PAGE[] = "index.html";

typedef struct {
    const Report *report;
    const ReportOptions *options;
    ReportFolder folder;
    Exhibit *exhibits;
    size_t exhibit_count;
    ChartContext charts;
    Problem drawing; // once gnuplot has failed, it is not run again
} Writer;

static Phrase script_name(const Asset *asset) {
    return ends_with(asset->name, ".gp") ? phrase("plots/%s", asset->name) : no_phrase;
}

static Phrase data_name(const Exhibit *exhibit) {
    return phrase("data/%s.tsv", exhibit->stem.text);
}

static Phrase picture_name(const Exhibit *exhibit, const char *format) {
    return phrase("%s.%s", exhibit->stem.text, format);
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

static void plan_exhibits(Writer *writer, Groups experiments) {
    Exhibit *exhibits = allocate_zeroed(experiments.count, sizeof *exhibits);
    for (size_t i = 0; i < experiments.count; i++) {
        exhibits[i].rows = experiments.at[i];
        exhibits[i].stem = file_stem(experiments.at[i].at[0]->experiment, exhibits, i);
    }
    writer->exhibits = exhibits;
    writer->exhibit_count = experiments.count;
}

// Other files may stay as the user has edited them, but without its page there is no report.
static bool check_room(const Writer *writer, Problem *problem) {
    const char *path = writer->options->folder;
    if (report_folder_state(&writer->folder, PAGE) == FILE_EDITED) {
        return problem_set(problem,
                           "%s/%s has been edited, so it is not replaced. Rename it, or give --out "
                           "another folder",
                           path, PAGE);
    }
    List names = list_split(PAGE, "");
    for (const Asset *asset = assets; asset->name; asset++) {
        list_add_split(&names, script_name(asset).text, "");
    }
    for (size_t i = 0; i < writer->exhibit_count; i++) {
        const Exhibit *exhibit = &writer->exhibits[i];
        list_add(&names, "%s", data_name(exhibit).text);
        list_add(&names, "%s", picture_name(exhibit, "svg").text);
        if (writer->options->png) {
            list_add(&names, "%s", picture_name(exhibit, "png").text);
        }
    }
    bool has_room = true;
    for (size_t i = 0; has_room && i < names.count; i++) {
        has_room = report_folder_state(&writer->folder, names.items[i]) != FILE_FOREIGN ||
                   problem_set(problem,
                               "%s/%s is not on record as written by bench, so it is not replaced. "
                               "Give --out another folder, or rename this one",
                               path, names.items[i]);
    }
    list_free(&names);
    return has_room;
}

static FILE *open_draft(void) {
    unlink(DRAFT);
    return fopen(DRAFT, "wx");
}

// Takes NULL for a draft that could not be opened.
static bool close_draft(FILE *file, const char *name, Problem *problem) {
    bool written = file && !ferror(file);
    written &= file && fclose(file) == 0;
    return written ||
           problem_set(problem, "cannot write the report's %s: %s", name, strerror(errno));
}

static bool write_scripts(Writer *writer, Problem *problem) {
    for (const Asset *asset = assets; asset->name; asset++) {
        Phrase name = script_name(asset);
        if (!*name.text) {
            continue;
        }
        FILE *file = open_draft();
        if (file) {
            fputs(asset->text, file);
        }
        if (!close_draft(file, name.text, problem) ||
            !report_folder_place(&writer->folder, DRAFT, name.text, problem)) {
            return false;
        }
    }
    return true;
}

static bool draft_data(Writer *writer, const Exhibit *exhibit, int width, Problem *problem) {
    FILE *file = open_draft();
    if (file) {
        chart_write_data(file, exhibit->rows, width, &writer->charts);
    }
    return close_draft(file, data_name(exhibit).text, problem);
}

static bool draw_draft(Writer *writer, const char *picture, Phrase name) {
    return !*writer->drawing.text && gnuplot_draw(DRAFT, picture, name.text, &writer->drawing);
}

// Its text for the page, or NULL.
static char *draw_svg(Writer *writer, Phrase name) {
    FILE *file = draw_draft(writer, DRAFT_SVG, name) ? fopen(DRAFT_SVG, "r") : NULL;
    char *text = NULL;
    if (file) {
        must_have(getdelim(&text, &(size_t){0}, '\0', file) > 0 ? text : NULL);
        fclose(file);
    }
    return text;
}

static bool write_chart(Writer *writer, Exhibit *exhibit, Problem *problem) {
    ReportFolder *folder = &writer->folder;
    Phrase svg = picture_name(exhibit, "svg"), png = picture_name(exhibit, "png");
    if (!draft_data(writer, exhibit, WIDE_CHART, problem)) {
        return false;
    }
    exhibit->wide_svg = draw_svg(writer, svg);
    bool has_png = writer->options->png && draw_draft(writer, DRAFT_PNG, png);
    bool written =
        (!exhibit->wide_svg || report_folder_place(folder, DRAFT_SVG, svg.text, problem)) &&
        (!has_png || report_folder_place(folder, DRAFT_PNG, png.text, problem)) &&
        report_folder_place(folder, DRAFT, data_name(exhibit).text, problem) &&
        draft_data(writer, exhibit, NARROW_CHART, problem);
    exhibit->narrow_svg = written ? draw_svg(writer, svg) : NULL;
    return written;
}

static bool write_page(Writer *writer, Problem *problem) {
    FILE *file = open_draft();
    if (file) {
        page_write(file, writer->report, writer->options->title, writer->exhibits,
                   writer->exhibit_count);
    }
    return close_draft(file, PAGE, problem) &&
           report_folder_place(&writer->folder, DRAFT, PAGE, problem);
}

static bool write_files(Writer *writer, Problem *problem) {
    bool written = make_folders_of(WORK_FOLDER, problem) && write_scripts(writer, problem);
    for (size_t i = 0; written && i < writer->exhibit_count; i++) {
        Exhibit *exhibit = &writer->exhibits[i];
        written = !chart_can_show(exhibit->rows) || write_chart(writer, exhibit, problem);
    }
    written = written && write_page(writer, problem) &&
              report_folder_remove_stale(&writer->folder, problem);
    unlink(DRAFT);
    unlink(DRAFT_SVG);
    unlink(DRAFT_PNG);
    return written &&
           (!*writer->drawing.text ||
            problem_set(problem, "%s. %s/%s has the answers and tables, but lacks charts",
                        writer->drawing.text, writer->options->folder, PAGE));
}

ReportEnd report_write(const Report *report, const ReportOptions *options, Problem *problem) {
    Writer writer = {report, options, .charts = {.report = report, .note = options->title}};
    Groups experiments = group_rows(report->rows, BY_EXPERIMENT);
    plan_exhibits(&writer, experiments);
    ReportEnd end = !report_folder_enter(&writer.folder, options->folder, problem) ? REPORT_FAILED
                    : !check_room(&writer, problem)                                ? REPORT_REFUSED
                    : write_files(&writer, problem)                                ? REPORT_WRITTEN
                                                                                   : REPORT_FAILED;
    report_folder_close(&writer.folder);
    chart_context_free(&writer.charts);
    for (size_t i = 0; i < writer.exhibit_count; i++) {
        free(writer.exhibits[i].wide_svg);
        free(writer.exhibits[i].narrow_svg);
    }
    free(writer.exhibits);
    free(experiments.at);
    return end;
}
