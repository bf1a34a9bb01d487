#include "harness/render/chart.h"

#include "harness/data/meaning.h"
#include "harness/render/chart_plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Text is data to gnuplot, but its reader gives quotes and backslashes a meaning. It decodes
// octal escapes after it has split the line.
static void put_text(FILE *out, const char *text) {
    fputs("\t\"", out);
    for (; *text; text++) {
        fprintf(out, strchr("\"\\", *text) ? "\\%03o" : "%c", *text);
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
    return phrase("%s (%s)", name, measures(any, MB_TIME) ? "µs" : any->unit);
}

static Phrase name_subtitle(Rows measured, const ChartContext *context) {
    const Row *any = measured.at[0];
    bool one_gpu = count_groups(measured, BY_LABEL) == 1;
    return phrase(
        "%s%s%s; %s%s%s", any->experiment, one_gpu ? " on " : "", one_gpu ? any->label : "",
        context->report->models ? "median and range of the runs" : "median and 95% interval",
        *context->note ? "; " : "", context->note);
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

static void write_curve(FILE *out, const ChartPlan *plan, const Curve *curve, bool of_errors) {
    for (size_t i = 0; i < curve->rows.count; i++) {
        const Row *row = curve->rows.at[i];
        Range interval = {fmin(row->low, row->value), fmax(row->high, row->value)};
        double value = row->value;
        if (of_errors) {
            value = interval.low = interval.high = row->max_error;
        }
        fprintf(out, "%zu\t%.12g\t%g\t%g\t%g\t%.12g\n", curve->entry + 1,
                axis_position(&plan->x, row->x), value, interval.low, interval.high, row->x);
    }
}

static void write_panel(FILE *out, const ChartPlan *plan, size_t number) {
    bool of_errors = number > plan->panel_count;
    const ChartPanel *panel = &plan->panels[(number - 1) % plan->panel_count];
    size_t mark_count = of_errors ? 0 : panel->mark_count;
    begin_block(out, phrase("panel %zu", number).text, "curves, marks, bars, axis, title");
    fprintf(out, "%zu\t%zu\t%d", panel->curve_count, mark_count, panel->bars);
    put_text(out, of_errors ? "error" : "y");
    put_text(out, panel->title.text);
    fputc('\n', out);
    if (mark_count) {
        begin_block(out, phrase("marks %zu", number).text, "number, upright, position, label");
    }
    for (size_t i = 0; i < mark_count; i++) {
        fprintf(out, "%zu\t%d\t%.9g", i + 1, panel->marks[i].upright, panel->marks[i].at);
        put_text(out, panel->marks[i].label.text);
        fputc('\n', out);
    }
    for (size_t i = 0; i < panel->curve_count; i++) {
        begin_block(out, phrase("curve %zu.%zu", number, i + 1).text,
                    "legend entry, position, value, low, high, x");
        write_curve(out, plan, &panel->curves[i], of_errors);
    }
}

bool chart_can_show(Rows rows) {
    Rows measured = rows_where(rows, is_measured);
    size_t panels = count_groups(measured, BY_PARAMS);
    free(measured.at);
    return panels > 0 && panels <= MAX_CHART_PANELS;
}

void chart_write_data(FILE *out, Rows rows, ChartContext *context) {
    Rows measured = rows_where(rows, is_measured);
    const Row *any = measured.at[0];
    ChartPlan plan = chart_plan(measured, context);
    size_t panel_count = plan.panel_count * (plan.shows_errors ? 2 : 1);

    fputs("# chart: panels, columns, legend entries, curves are GPUs, title, subtitle\n", out);
    fprintf(out, "%zu\t%zu\t%zu\t%d", panel_count, plan.columns, plan.legend_count,
            plan.curves_are_gpus);
    put_text(out, phrase("%s", *any->question ? any->question : any->experiment).text);
    put_text(out, name_subtitle(measured, context).text);
    fputc('\n', out);
    begin_block(out, "legend", "number, colour, role, name");
    for (size_t i = 0; i < plan.legend_count; i++) {
        fprintf(out, "%zu\t%zu", i + 1, plan.legend[i].colour + 1);
        put_text(out, phrase("%s", plan.legend[i].role).text);
        put_text(out, plan.legend[i].name.text);
        fputc('\n', out);
    }
    write_axis(out, "x", &plan.x, name_x_axis(any));
    write_axis(out, "y", &plan.y, name_y_axis(any));
    if (plan.shows_errors) {
        write_axis(out, "error", &plan.error, phrase("max error"));
    }
    for (size_t number = 1; number <= panel_count; number++) {
        write_panel(out, &plan, number);
    }
    chart_plan_free(&plan);
    free(measured.at);
}

void chart_context_free(ChartContext *context) {
    free(context->colours);
}
