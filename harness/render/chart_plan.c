// Decides what a chart shows.
#include "harness/render/chart.h"

#include "harness/answers/analyses.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <string.h>

// What a panel says about the hardware: limits, cache sizes, and the names of latency plateaus.

// Lines that nearly coincide are drawn once, and of those for one level only the last is named.
static void add_line(Marks *marks, Mark mark) {
    double at = mark.x + mark.y;
    for (const Mark *other = marks->at; other < marks->at + marks->count; other++) {
        if (other->kind == mark.kind && fabs((other->x + other->y) / at - 1) < 0.04) {
            return;
        }
    }
    for (Mark *other = marks->at; other < marks->at + marks->count; other++) {
        if (same_text(other->label.text, mark.label.text)) {
            Mark *lower = other->x + other->y < at ? other : &mark;
            lower->label = no_phrase;
        }
    }
    if (marks->count < MAX_MARKS) {
        marks->at[marks->count++] = mark;
    }
}

// Curves whose plateaus lie close share a label.
static void add_plateau(Marks *marks, const Plateau *plateau) {
    const Row *row = plateau->typical;
    MarkKind kind = plateau->step ? MARK_LATER_PLATEAU : MARK_PLATEAU;
    Mark *mark = marks->at, *end = marks->at + marks->count;
    while (mark < end && !(mark->kind == kind && same_text(mark->level, plateau->level) &&
                           fabs(log(mark->y / row->value)) < 0.2)) {
        mark++;
    }
    if (mark == marks->at + MAX_MARKS) {
        return;
    }
    if (mark == end) {
        *mark = (Mark){
            kind, plateau->step ? plateau->first->x : sqrt(plateau->first->x * plateau->last->x),
            .level = plateau->level, .cycles = EMPTY_RANGE};
        marks->count++;
    }
    range_include(&mark->cycles, row->value);
    mark->y = mark->cycles.high;
    mark->label = phrase("%s: %s", plateau_name(plateau->level, plateau->step).text,
                         format_range(mark->cycles, format_figure).text);
}

// `rows` are one curve's, in rising x.
static void marks_add_curve(Marks *marks, Rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (is_bandwidth(row) && row->peak_pct > 0) {
            double limit = same_text(row->level, "DRAM") && row->dram_peak_gbs > 0
                               ? row->dram_peak_gbs
                               : row->value / row->peak_pct * 100;
            add_line(marks, (Mark){MARK_LIMIT, 0, limit, phrase("%s limit", row->level)});
        }
        // Only a working set that passes through L2 has the cache's size as a landmark.
        if (x_is_bytes(row) && strstr(row->level, "L2") && row->l2_bytes > rows.at[0]->x &&
            row->l2_bytes < rows.at[rows.count - 1]->x) {
            add_line(marks, (Mark){MARK_SIZE, row->l2_bytes, 0, phrase("L2 size")});
        }
    }
    Plateaus plateaus = find_plateaus(rows);
    for (size_t i = 0;
         rows.count > 1 && (*rows.at[0]->level || *rows.at[0]->space) && i < plateaus.count; i++) {
        add_plateau(marks, &plateaus.at[i]);
    }
}

// What a chart shows: its panels, their curves and marks, and the legend.

enum { MARGIN_PIXELS = 62, GAP_PIXELS = 40, MOST_GPUS_SIDE_BY_SIDE = 3 };

static Phrase name_variant(const Row *row) {
    return phrase("%s%s", row->variant, is_undefined(row) ? " (undefined)" : "");
}

static bool is_colour_taken(const ChartPlan *plan, size_t colour) {
    for (size_t i = 0; i < plan->legend_count; i++) {
        if (plan->legend[i].colour == colour) {
            return true;
        }
    }
    return false;
}

static const VariantColour *find_colour(const ChartContext *context, const char *variant) {
    for (size_t i = 0; i < context->colour_count; i++) {
        if (same_text(context->colours[i].variant, variant)) {
            return &context->colours[i];
        }
    }
    return NULL;
}

// A variant keeps the colour that it first had, unless another in this chart has that one too.
static void colour_variants(ChartPlan *plan, Rows variants, ChartContext *context) {
    const size_t none = (size_t)-1;
    for (size_t i = 0; i < variants.count; i++) {
        const Row *row = variants.at[i];
        const VariantColour *known = find_colour(context, row->variant);
        bool keeps = known && !is_colour_taken(plan, known->colour);
        plan->legend[plan->legend_count++] =
            (LegendEntry){name_variant(row), keeps ? known->colour : none, row->role};
    }
    for (size_t i = 0, colour = 0; i < variants.count; i++) {
        if (plan->legend[i].colour == none) {
            while (is_colour_taken(plan, colour)) {
                colour++;
            }
            plan->legend[i].colour = colour;
            context->colours =
                pool_grow(context->colours, context->colour_count, sizeof(VariantColour));
            context->colours[context->colour_count++] =
                (VariantColour){variants.at[i]->variant, colour};
        }
    }
}

static void colour_gpus(ChartPlan *plan, Groups gpus, const Report *report) {
    for (size_t i = 0; i < gpus.count; i++) {
        const char *label = gpus.at[i].at[0]->label;
        size_t series = 0;
        while (!same_text(report->series.at[series].at[0]->label, label)) {
            series++;
        }
        plan->legend[plan->legend_count++] = (LegendEntry){phrase("%s", label), series, ""};
    }
}

static void add_curve(ChartPanel *panel, size_t entry, Rows gpu, const char *variant,
                      const char *params) {
    Rows rows = {0};
    for (size_t i = 0; i < gpu.count; i++) {
        if (same_text(gpu.at[i]->variant, variant) && same_text(gpu.at[i]->params, params)) {
            rows_append(&rows, gpu.at[i]);
        }
    }
    if (rows.count) {
        rows_sort_by_x(rows);
        panel->curves[panel->curve_count++] = (ChartCurve){entry, rows};
    }
}

// The panel for one set of params, and either one variant or one GPU, unless it would be empty.
static void add_panel(ChartPlan *plan, const Sweep *sweep, const Panel *params, Groups gpus,
                      size_t facet, bool names_facet) {
    ChartPanel panel = {.curves = pool_zeroed(plan->legend_count, sizeof(ChartCurve))};
    const Row *any = sweep->points[params->first].any;
    for (size_t entry = 0; entry < plan->legend_count; entry++) {
        add_curve(&panel, entry, gpus.at[plan->curves_are_gpus ? entry : facet],
                  sweep->variants.at[plan->curves_are_gpus ? facet : entry]->variant, any->params);
    }
    if (!panel.curve_count) {
        return;
    }
    for (size_t i = 0; i < panel.curve_count; i++) {
        marks_add_curve(&panel.marks, panel.curves[i].rows);
    }
    panel.shape = params->end - params->first == 1 ? SHAPE_BARS : SHAPE_CURVES;
    Phrase owner = plan->curves_are_gpus ? name_variant(sweep->variants.at[facet])
                                         : phrase("%s", gpus.at[facet].at[0]->label);
    names_facet |= plan->curves_are_gpus && is_undefined(any);
    const char *heading = text_or(params->heading.text, any->input);
    Phrase place = panel.shape == SHAPE_BARS ? name_x(any) : no_phrase;
    Phrase rest = phrase("%s%s%s", heading, *heading && *place.text ? ", " : "", place.text);
    panel.title = phrase("%s%s%s", names_facet ? owner.text : "",
                         names_facet && *rest.text ? ": " : "", rest.text);
    plan->panels[plan->panel_count++] = panel;
}

static Rows rows_in_panels(const ChartPlan *plan, PanelShape shape) {
    Rows rows = {0};
    for (const ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count;
         panel++) {
        for (size_t i = 0; panel->shape == shape && i < panel->curve_count; i++) {
            rows_extend(&rows, panel->curves[i].rows);
        }
    }
    return rows;
}

// Only a spread of runs widens the axis: one noisy interval would flatten all curves. So would a
// limit far above all values, which falls outside the chart.
static Axis value_axis(const ChartPlan *plan, Rows rows, bool shows_spread, bool from_zero) {
    Range values = EMPTY_RANGE;
    for (size_t i = 0; i < rows.count; i++) {
        range_include(&values, rows.at[i]->value);
        range_include(&values, shows_spread ? rows.at[i]->low : NAN);
        range_include(&values, shows_spread ? rows.at[i]->high : NAN);
    }
    double highest_value = values.high;
    for (const ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count;
         panel++) {
        for (const Mark *mark = panel->marks.at; mark < panel->marks.at + panel->marks.count;
             mark++) {
            range_include(&values,
                          mark->kind == MARK_LIMIT && mark->y < 2 * highest_value ? mark->y : NAN);
        }
    }
    return axis_for_values(values, from_zero);
}

static void choose_axes(ChartPlan *plan, bool wants_bars, bool shows_spread) {
    Rows swept = rows_in_panels(plan, SHAPE_CURVES), lone = rows_in_panels(plan, SHAPE_BARS);
    if (swept.count) {
        plan->x = axis_for_x(swept, plan->panel_pixels, wants_bars);
    }
    bool has_groups = wants_bars && plan->x.scale == SCALE_LIST;
    for (ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count; panel++) {
        panel->shape =
            has_groups && panel->shape == SHAPE_CURVES ? SHAPE_GROUPED_BARS : panel->shape;
    }
    plan->y = value_axis(plan, swept, shows_spread, has_groups);
    plan->bar_y = value_axis(plan, lone, shows_spread, true);
}

// Speed is never shown without the error that it costs.
static void choose_figure(ChartPlan *plan, Rows measured, const char *chosen) {
    const char *name = text_or(chosen, "max_error");
    Range figures = EMPTY_RANGE;
    bool all_have_it = true, has_bars = false;
    for (size_t i = 0; i < measured.count; i++) {
        range_include(&figures, row_figure(measured.at[i], name));
        all_have_it &= isfinite(row_figure(measured.at[i], name)) != 0;
    }
    for (size_t i = 0; i < plan->panel_count; i++) {
        has_bars |= plan->panels[i].shape != SHAPE_CURVES;
    }
    if (all_have_it && figures.high > 0 && plan->columns &&
        plan->panel_count % plan->columns == 0 &&
        (*chosen || count_groups(measured, BY_PARAMS) == 1)) {
        plan->figure = phrase("%s", name);
        plan->figure_leads = *chosen;
        plan->figure_y = axis_for_values(figures, has_bars);
    }
}

ChartPlan chart_plan(Rows measured, const ChartChoice *choice, int width, ChartContext *context) {
    Sweep sweep = sweep_of(measured);
    Groups gpus = group_rows(measured, BY_LABEL);
    ChartPlan plan = {0};
    // Runs on different data have nothing to set side by side.
    bool runs_overlap = count_groups(measured, BY_LABEL | BY_PARAMS) > sweep.panel_count;
    plan.curves_are_gpus =
        runs_overlap && (gpus.count > MOST_GPUS_SIDE_BY_SIDE || sweep.variants.count == 1);
    plan.legend = pool_zeroed(gpus.count + sweep.variants.count, sizeof(LegendEntry));
    if (plan.curves_are_gpus) {
        colour_gpus(&plan, gpus, context->report);
    } else {
        colour_variants(&plan, sweep.variants, context);
    }

    size_t facets = plan.curves_are_gpus ? sweep.variants.count : gpus.count;
    bool names_facet =
        facets > 1 && (runs_overlap || !*sweep.any->input || count_groups(measured, BY_GPU) > 1);
    plan.panels = pool_zeroed(sweep.panel_count * facets, sizeof(ChartPanel));
    for (size_t i = 0; i < sweep.panel_count * facets; i++) {
        add_panel(&plan, &sweep, &sweep.panels[i / facets], gpus, i % facets, names_facet);
    }
    size_t across = facets > 1 && runs_overlap ? facets : plan.panel_count;
    plan.columns = width == NARROW_CHART        ? 1
                   : across <= 3                ? across
                   : across == 4                ? 2
                   : across == 7 || across == 8 ? 4
                                                : 3;
    plan.panel_pixels = (double)(width - MARGIN_PIXELS) / (double)plan.columns - GAP_PIXELS;
    choose_axes(&plan, choice->bars, context->report->is_by_model);
    choose_figure(&plan, measured, choice->finding.question.figure);
    return plan;
}
