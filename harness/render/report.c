#include "harness/render/report.h"

#include "harness/render/chart.h"
#include "harness/support/files.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The files of a report. A record of their checksums tells which ones are still as they were
// written, and only those are ever replaced or removed.

// Holds the record, and files in the making.
#define WORK_FOLDER ".bench-report/"

// Begins as {0}. Names are relative to the folder.
typedef struct {
    const char *path;
    List recorded, written; // lines of the record: all so far, and those of this report
    FILE *lock;
} ReportFolder;

typedef enum { FILE_ABSENT, FILE_UNCHANGED, FILE_EDITED, FILE_FOREIGN } FileState;

// Each line is a checksum, a space and a name.
static const char RECORD[] = WORK_FOLDER "files", NEW_RECORD[] = WORK_FOLDER "files.new";
enum { NAME_AT = 17 };

// The record's line for the file at `path` under `name`, with its FNV-1a hash.
static Phrase line_for(const char *path, const char *name) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return no_phrase;
    }
    uint64_t hash = 0xcbf29ce484222325;
    for (int byte; (byte = getc(file)) != EOF;) {
        hash = (hash ^ (uint64_t)byte) * 0x100000001b3;
    }
    fclose(file);
    return phrase("%016" PRIx64 " %s", hash, name);
}

static void read_record(List *lines) {
    FILE *record = fopen(RECORD, "r");
    if (!record) {
        return;
    }
    for (Phrase line; fgets(line.text, sizeof line.text, record);) {
        line.text[strcspn(line.text, "\r\n")] = '\0';
        // A folder may come from anyone, so no name may lead out of it.
        if (strlen(line.text) > NAME_AT && line.text[NAME_AT] != '/' && !strstr(line.text, "..")) {
            list_add(lines, "%s", line.text);
        }
    }
    fclose(record);
}

static bool write_record(const char *path, const char *mode, const char *const *lines,
                         size_t count) {
    FILE *record = fopen(path, mode);
    if (!record) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(record, "%s\n", lines[i]);
    }
    bool written = !ferror(record);
    return fclose(record) == 0 && written;
}

static bool cannot(const char *verb, const ReportFolder *folder, const char *name,
                   Problem *problem) {
    return problem_set(problem, "cannot %s %s/%s: %s", verb, folder->path, name, strerror(errno));
}

// Makes the folder if need be, and makes it the working directory. Close it whatever this returns.
static bool report_folder_enter(ReportFolder *folder, const char *path, Problem *problem) {
    folder->path = path;
    if (!make_folders_of(pool_text("%s/", path), problem)) {
        return false;
    }
    if (chdir(path) != 0 || !(folder->lock = fopen(".", "re"))) {
        return problem_set(problem, "cannot enter %s: %s", path, strerror(errno));
    }
    flock(fileno(folder->lock), LOCK_EX); // two reports take turns
    read_record(&folder->recorded);
    return true;
}

static FileState report_folder_state(const ReportFolder *folder, const char *name) {
    struct stat status;
    if (lstat(name, &status) != 0) {
        return FILE_ABSENT;
    }
    for (size_t i = 0; i < folder->recorded.count; i++) {
        if (same_text(folder->recorded.items[i] + NAME_AT, name)) {
            return S_ISREG(status.st_mode) && list_has(&folder->recorded, line_for(name, name).text)
                       ? FILE_UNCHANGED
                       : FILE_EDITED;
        }
    }
    return FILE_FOREIGN;
}

// Gives the finished file at `draft` its name. If the user's file has that name, it stays, and a
// line on standard error says so.
static bool report_folder_place(ReportFolder *folder, const char *draft, const char *name,
                                Problem *problem) {
    Phrase line = line_for(draft, name);
    if (!*line.text) {
        return cannot("read", folder, draft, problem);
    }
    list_add(&folder->recorded, "%s", line.text);
    FileState state = report_folder_state(folder, name);
    if (state == FILE_EDITED) {
        fprintf(stderr, "Kept your %s/%s. Delete it to have it written afresh\n", folder->path,
                name);
        unlink(draft);
        return true;
    }
    struct stat status;
    if (stat(name, &status) == 0) {
        chmod(draft, status.st_mode & 0777);
    }
    list_add(&folder->written, "%s", line.text);
    // The record comes first, so that an interrupted report leaves no file that looks edited.
    return make_folders_of(name, problem) &&
           ((write_record(RECORD, "a", &(const char *){line.text}, 1) &&
             rename(draft, name) == 0) ||
            cannot("write", folder, name, problem));
}

// Removes the unchanged files of earlier reports that were not placed again.
static bool report_folder_remove_stale(ReportFolder *folder, Problem *problem) {
    for (size_t i = 0; i < folder->recorded.count; i++) {
        const char *line = folder->recorded.items[i], *name = line + NAME_AT;
        FileState state = report_folder_state(folder, name);
        if (state == FILE_EDITED) {
            list_add_once(&folder->written, line);
        } else if (state == FILE_UNCHANGED &&
                   !list_has(&folder->written, line_for(name, name).text) && unlink(name) != 0) {
            return cannot("remove", folder, name, problem);
        }
    }
    return (write_record(NEW_RECORD, "w", folder->written.items, folder->written.count) &&
            rename(NEW_RECORD, RECORD) == 0) ||
           cannot("write", folder, RECORD, problem);
}

static void report_folder_close(ReportFolder *folder) {
    if (folder->lock) {
        fclose(folder->lock);
    }
}

// Charts and a page made from result files.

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
    Exhibit *exhibits = pool_zeroed(experiments.count, sizeof *exhibits);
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
    char *kept = text ? pool_text("%s", text) : NULL;
    free(text);
    return kept;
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
    return end;
}
