#include "harness/render/chart_plan.h"

#include "harness/analysis/levels.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PLOT_PIXELS = 820, MOST_GPUS_SIDE_BY_SIDE = 3 };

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
                grow_by_one(context->colours, context->colour_count, sizeof(VariantColour));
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
        panel->curves[panel->curve_count++] = (Curve){entry, rows};
    }
}

// Marks that nearly coincide are drawn once, and of those for one level only the last is named.
static void add_mark(ChartPanel *panel, Mark mark) {
    for (const Mark *other = panel->marks; other < panel->marks + panel->mark_count; other++) {
        if (other->upright == mark.upright && fabs(other->at / mark.at - 1) < 0.04) {
            return;
        }
    }
    for (Mark *other = panel->marks; other < panel->marks + panel->mark_count; other++) {
        if (same_text(other->label.text, mark.label.text)) {
            *(other->at < mark.at ? other : &mark)->label.text = '\0';
        }
    }
    if (panel->mark_count < MAX_MARKS) {
        panel->marks[panel->mark_count++] = mark;
    }
}

static void mark_hardware(ChartPanel *panel, Rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (is_bandwidth(row) && row->peak_pct > 0) {
            double limit = same_text(row->level, "DRAM") && row->dram_peak_gbs > 0
                               ? row->dram_peak_gbs
                               : row->value / row->peak_pct * 100;
            add_mark(panel, (Mark){false, limit, phrase("%s limit", row->level)});
        }
        // Only a working set that passes through L2 has the cache's size as a landmark.
        if (x_is_bytes(row) && strstr(row->level, "L2") && row->l2_bytes > rows.at[0]->x &&
            row->l2_bytes < rows.at[rows.count - 1]->x) {
            add_mark(panel, (Mark){true, row->l2_bytes, phrase("L2 size")});
        }
    }
}

// The panel for one set of params, and either one variant or one GPU.
static void add_panel(ChartPlan *plan, const Sweep *sweep, const Panel *params, Groups gpus,
                      size_t facet, size_t facet_count) {
    ChartPanel *panel = &plan->panels[plan->panel_count++];
    const Row *any = sweep->points[params->first].any;
    panel->curves = allocate_zeroed(plan->legend_count, sizeof(Curve));
    for (size_t entry = 0; entry < plan->legend_count; entry++) {
        add_curve(panel, entry, gpus.at[plan->curves_are_gpus ? entry : facet],
                  sweep->variants.at[plan->curves_are_gpus ? facet : entry]->variant, any->params);
    }
    for (size_t i = 0; i < panel->curve_count; i++) {
        mark_hardware(panel, panel->curves[i].rows);
    }
    panel->bars = params->end - params->first == 1;
    Phrase owner = plan->curves_are_gpus ? name_variant(sweep->variants.at[facet])
                                         : phrase("%s", gpus.at[facet].at[0]->label);
    bool needs_owner = facet_count > 1 || (plan->curves_are_gpus && is_undefined(any));
    const char *const parts[] = {needs_owner ? owner.text : "", params->heading.text};
    Phrase place = panel->bars ? name_x(any) : no_phrase;
    panel->title =
        phrase("%s%s%s%s%s", parts[0], *parts[0] && (*parts[1] || panel->bars) ? ": " : "",
               parts[1], *parts[1] && panel->bars ? " " : "", place.text);
}

// Only a spread of runs widens the value axis: one noisy interval would flatten all curves.
static void choose_axes(ChartPlan *plan, bool shows_spread) {
    Range values = EMPTY_RANGE;
    Range errors = EMPTY_RANGE;
    bool all_have_errors = true;
    Rows on_curves = {0};
    for (const ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count;
         panel++) {
        for (const Curve *curve = panel->curves; curve < panel->curves + panel->curve_count;
             curve++) {
            for (size_t i = 0; i < curve->rows.count; i++) {
                const Row *row = curve->rows.at[i];
                range_include(&values, row->value);
                range_include(&values, shows_spread ? row->low : NAN);
                range_include(&values, shows_spread ? row->high : NAN);
                range_include(&errors, row->max_error);
                all_have_errors &= isfinite(row->max_error) != 0;
            }
            if (!panel->bars) {
                rows_extend(&on_curves, curve->rows);
            }
        }
    }
    // A limit far above all values would only flatten them, and falls outside the chart.
    double highest_value = values.high;
    for (const ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count;
         panel++) {
        for (const Mark *mark = panel->marks; mark < panel->marks + panel->mark_count; mark++) {
            range_include(&values, !mark->upright && mark->at < 2 * highest_value ? mark->at : NAN);
        }
    }
    plan->y = axis_for_values(values, on_curves.count == 0);
    plan->error = axis_for_values(errors, false);
    plan->shows_errors =
        all_have_errors && errors.high > 0 && plan->panel_count % plan->columns == 0;
    if (on_curves.count) {
        plan->x = axis_for_x(on_curves, (double)PLOT_PIXELS / (double)plan->columns - 26);
    }
    free(on_curves.at);
}

ChartPlan chart_plan(Rows measured, ChartContext *context) {
    Sweep sweep = sweep_of(measured);
    Groups gpus = group_rows(measured, BY_LABEL);
    ChartPlan plan = {0};
    plan.curves_are_gpus =
        gpus.count > MOST_GPUS_SIDE_BY_SIDE || (gpus.count > 1 && sweep.variants.count == 1);
    plan.legend = allocate_zeroed(gpus.count + sweep.variants.count, sizeof(LegendEntry));
    if (plan.curves_are_gpus) {
        colour_gpus(&plan, gpus, context->report);
    } else {
        colour_variants(&plan, sweep.variants, context);
    }

    size_t facets = plan.curves_are_gpus ? sweep.variants.count : gpus.count;
    plan.panels = allocate_zeroed(sweep.panel_count * facets, sizeof(ChartPanel));
    for (size_t i = 0; i < sweep.panel_count * facets; i++) {
        add_panel(&plan, &sweep, &sweep.panels[i / facets], gpus, i % facets, facets);
    }
    size_t across = facets > 1 ? facets : sweep.panel_count;
    plan.columns = across <= 3 ? across : across == 4 ? 2 : across == 7 || across == 8 ? 4 : 3;
    choose_axes(&plan, context->report->models != NULL);
    plan.shows_errors &= sweep.panel_count == 1;
    free(gpus.at);
    sweep_free(&sweep);
    return plan;
}

void chart_plan_free(ChartPlan *plan) {
    for (ChartPanel *panel = plan->panels; panel < plan->panels + plan->panel_count; panel++) {
        for (size_t i = 0; i < panel->curve_count; i++) {
            free(panel->curves[i].rows.at);
        }
        free(panel->curves);
    }
    free(plan->panels);
    free(plan->legend);
}
