#include "harness/render/chart.h"

#include "harness/results/meaning.h"
#include "harness/results/rows.h"
#include "harness/support/text.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Text is data to gnuplot, but its reader gives quotes and backslashes a meaning. It decodes
// octal escapes after it has split the line. Version 6 also expands \U+ in any string, unless
// something invisible comes between.
static void put_text(FILE *out, const char *text) {
    static const char word_joiner[] = "\xe2\x81\xa0";
    fputs("\t\"", out);
    for (; *text; text++) {
        fprintf(out, strchr("\"\\", *text) ? "\\%03o" : "%c", *text);
        fputs(strncmp(text, "\\U+", 3) == 0 ? word_joiner : "", out);
    }
    fputc('"', out);
}

// gnuplot finds a block by the comment that opens it.
static void begin_block(FILE *out, const char *name, const char *columns) {
    fprintf(out, "\n\n# %s: %s\n", name, columns);
}

static Phrase name_x_axis(const Row *any) {
    const char *label = text_or(any->x_label, any->x_name);
    bool names_unit = !*any->x_unit || x_is_bytes(any) || strstr(label, any->x_unit);
    return names_unit ? phrase("%s", label) : phrase("%s (%s)", label, any->x_unit);
}

static Phrase name_y_axis(const Row *any) {
    const char *name = measures(any, MB_BANDWIDTH) || measures(any, MB_LATENCY) ? any->quantity
                       : measures(any, MB_RATE) ? text_or(any->work_name, any->quantity)
                                                : text_or(any->value_label, any->quantity);
    return phrase("%s (%s)", name,
                  measures(any, MB_TIME)   ? "µs"
                  : measures(any, MB_RATE) ? "billions/s"
                                           : any->unit);
}

static bool is_of_unfinished_run(const Row *row) {
    return row->extent.is_unfinished;
}

// A chart is often shown without the page and its warnings.
static Phrase name_reservations(Rows measured) {
    return phrase("%s%s%s", first_where(measured, is_of_unfinished_run) ? "; unfinished run" : "",
                  first_where(measured, is_over_limit) ? "; has rates over a hardware limit" : "",
                  first_where(measured, is_unverified) ? "; has unverified cases" : "");
}

static Phrase name_subtitle(Rows measured, const ChartContext *context) {
    const Row *any = measured.at[0];
    bool one_gpu = count_groups(measured, BY_LABEL) == 1;
    return phrase(
        "%s%s%s; %s%s%s%s", any->experiment, one_gpu ? " on " : "", one_gpu ? any->label : "",
        context->report->is_by_model ? "median and range of the runs" : "median and 95% interval",
        name_reservations(measured).text, *context->note ? "; " : "", context->note);
}

static void write_axis(FILE *out, const char *name, const Axis *axis, Phrase label) {
    begin_block(out, phrase("%s axis", name).text, "log, low, high, slanted tics, tics, label");
    fprintf(out, "%d\t%.9g\t%.9g\t%d\t%zu", axis->scale == SCALE_LOG, axis->range.low,
            axis->range.high, axis->slanted, axis->tic_count);
    put_text(out, label.text);
    fputc('\n', out);
    begin_block(out, phrase("%s tics", name).text, "number, position, label");
    for (size_t i = 0; i < axis->tic_count; i++) {
        fprintf(out, "%zu\t%.12g", i + 1, axis->tics[i].at);
        put_text(out, axis->tics[i].label.text);
        fputc('\n', out);
    }
}

static Phrase name_figure_axis(const Row *any, const char *figure) {
    Phrase name = phrase("%s", same_text(figure, "why") ? any->why_name : figure);
    for (char *at = name.text; (at = strchr(at, '_'));) {
        *at = ' ';
    }
    return name;
}

// One drawing of a panel: of its values, or of the chart's other figure.
typedef struct {
    const ChartPlan *plan;
    const ChartPanel *panel;
    const char *figure;
    const Axis *y;
} View;

// The bars of one x stand side by side, and leave a gap to the next group. curves.gp has that share
// too.
static double position_of(const View *view, size_t curve, const Row *row) {
    const double group_share = 0.72;
    const ChartPanel *panel = view->panel;
    double count = (double)panel->curve_count, position = axis_position(&view->plan->x, row->x);
    return panel->shape == SHAPE_CURVES ? position
           : panel->shape == SHAPE_BARS
               ? (double)curve + 1
               : position + ((double)curve - (count - 1) / 2) * group_share / count;
}

static void write_curve(FILE *out, const View *view, size_t number) {
    const ChartCurve *curve = &view->panel->curves[number];
    for (size_t i = 0; i < curve->rows.count; i++) {
        const Row *row = curve->rows.at[i];
        double value = row_figure(row, view->figure);
        Range interval = same_text(view->figure, "value")
                             ? (Range){fmin(row->low, value), fmax(row->high, value)}
                             : (Range){value, value};
        fprintf(out, "%zu\t%.12g\t%g\t%g\t%g\t%.12g\n", curve->entry + 1,
                position_of(view, number, row), value, interval.low, interval.high, row->x);
    }
}

static void write_panel(FILE *out, const ChartPlan *plan, size_t number) {
    bool of_figure = *plan->figure.text && (number > plan->panel_count) != plan->figure_leads;
    const ChartPanel *panel = &plan->panels[(number - 1) % plan->panel_count];
    View view = {plan, panel, of_figure ? plan->figure.text : "value",
                 of_figure ? &plan->figure_y : &plan->y};
    size_t mark_count = of_figure ? 0 : panel->marks.count;
    begin_block(out, phrase("panel %zu", number).text, "curves, marks, shape, axis, title");
    fprintf(out, "%zu\t%zu\t%d", panel->curve_count, mark_count, panel->shape);
    put_text(out, of_figure ? "figure" : panel->shape == SHAPE_BARS ? "bar" : "y");
    put_text(out, panel->title.text);
    fputc('\n', out);
    if (mark_count) {
        begin_block(out, phrase("marks %zu", number).text, "number, kind, x, y, label");
    }
    for (size_t i = 0; i < mark_count; i++) {
        const Mark *mark = &panel->marks.at[i];
        fprintf(out, "%zu\t%d\t%.9g\t%.9g", i + 1, mark->kind, mark->x, mark->y);
        put_text(out, mark->label.text);
        fputc('\n', out);
    }
    for (size_t i = 0; i < panel->curve_count; i++) {
        begin_block(out, phrase("curve %zu.%zu", number, i + 1).text,
                    "legend entry, position, value, low, high, x");
        write_curve(out, &view, i);
    }
}

bool chart_can_show(Rows rows) {
    size_t panels = count_groups(rows_where(rows, is_measured), BY_PARAMS);
    return panels > 0 && panels <= MAX_CHART_PANELS;
}

// All that were measured, if the run has none of those that the experiment would choose.
static Rows rows_to_draw(Rows rows, const ChartChoice *choice) {
    Rows measured = rows_where(rows, is_measured);
    Rows chosen = rows_asked_about(&choice->finding.question,
                                   rows_passing(measured, &choice->finding.filters));
    return chosen.count ? chosen : measured;
}

static void write_heading(FILE *out, const ChartPlan *plan, Rows rows, int width,
                          const ChartContext *context) {
    bool has_named_bars = false, has_curves = false;
    for (size_t i = 0; i < plan->panel_count; i++) {
        has_named_bars |= plan->panels[i].shape == SHAPE_BARS;
        has_curves |= plan->panels[i].shape == SHAPE_CURVES;
    }
    fputs("# chart: panels, columns, legend entries, curves are GPUs, title, subtitle, width, "
          "named bars, curves\n",
          out);
    fprintf(out, "%zu\t%zu\t%zu\t%d", plan->panel_count * (*plan->figure.text ? 2 : 1),
            plan->columns, plan->legend_count, plan->curves_are_gpus);
    put_text(out, phrase("%s", text_or(rows.at[0]->question, rows.at[0]->experiment)).text);
    put_text(out, name_subtitle(rows, context).text);
    fprintf(out, "\t%d\t%d\t%d\n", width, has_named_bars, has_curves);
    begin_block(out, "legend", "number, colour, role, name");
    for (size_t i = 0; i < plan->legend_count; i++) {
        fprintf(out, "%zu\t%zu", i + 1, plan->legend[i].colour + 1);
        put_text(out, phrase("%s", plan->legend[i].role).text);
        put_text(out, plan->legend[i].name.text);
        fputc('\n', out);
    }
}

void chart_write_data(FILE *out, Rows rows, int width, ChartContext *context) {
    ChartChoice choice = chart_choice_parse(rows.at[0]->chart);
    Rows chosen = rows_to_draw(rows, &choice);
    const Row *any = chosen.at[0];
    ChartPlan plan = chart_plan(chosen, &choice, width, context);
    write_heading(out, &plan, chosen, width, context);
    write_axis(out, "x", &plan.x, name_x_axis(any));
    write_axis(out, "y", &plan.y, name_y_axis(any));
    write_axis(out, "bar", &plan.bar_y, name_y_axis(any));
    if (*plan.figure.text) {
        write_axis(out, "figure", &plan.figure_y, name_figure_axis(any, plan.figure.text));
    }
    for (size_t number = 1; number <= plan.panel_count * (*plan.figure.text ? 2 : 1); number++) {
        write_panel(out, &plan, number);
    }
}

// Runs gnuplot on the fixed scripts.

// gnuplot exits 0 even if the disk filled up under it.
static bool is_whole(const char *path) {
    const char *ending = ends_with(path, ".svg") ? "</svg>" : "IEND";
    char tail[16] = "";
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    bool read = fseek(file, -(long)sizeof tail, SEEK_END) == 0 && fread(tail, sizeof tail, 1, file);
    fclose(file);
    return read && memmem(tail, sizeof tail, ending, strlen(ending));
}

bool gnuplot_draw(const char *data, const char *picture, const char *name, Problem *problem) {
    unlink(picture);
    // -d leaves out the user's start-up file.
    char *const command[] = {"gnuplot",       "-d", "-c", "plots/chart.gp", (char *)data,
                             (char *)picture, NULL};
    pid_t child;
    int error = posix_spawnp(&child, command[0], NULL, NULL, command, environ);
    if (error == ENOENT) {
        return problem_set(problem,
                           "gnuplot is not installed (Debian: gnuplot-nox; conda-forge: gnuplot)");
    }
    if (error) {
        return problem_set(problem, "cannot run gnuplot: %s", strerror(error));
    }
    int status;
    bool drawn = waitpid(child, &status, 0) == child && status == 0 && is_whole(picture);
    return drawn || problem_set(problem, "gnuplot could not draw %s", name);
}
