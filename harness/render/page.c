#include "harness/render/page.h"

#include "harness/analysis/answer.h"
#include "harness/data/meaning.h"
#include "harness/render/html.h"
#include "harness/render/map_output.h"
#include "harness/render/setup.h"
#include "harness/render/sweep_table.h"
#include "harness/support/assets.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The findings of further series are folded away with their tables.
enum { FINDINGS_SHOWN = 2 };

#define COUNTER_COLUMN(name) NUMBER_COLUMN_OF(name),
static const Column counters[] = {COUNTER_COLUMNS(COUNTER_COLUMN) COUNTER_COLUMN(l1_hit_pct)
                                      COUNTER_COLUMN(l2_hit_pct)};

static bool has_evidence(const Row *row) {
    return is_measured(row) && *row->evidence;
}

static bool is_confirmed(const Row *row) {
    return has_evidence(row) && same_text(row->evidence, "confirmed");
}

static Table counter_table(Rows cases) {
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "counter", ALIGN_LEFT);
    for (size_t i = 0; i < cases.count; i++) {
        table_add_column(&table, "", cases.at[i]->variant, ALIGN_RIGHT);
    }
    for (const Column *counter = counters; counter < counters + COUNT_OF(counters); counter++) {
        bool counted = false;
        for (size_t i = 0; i < cases.count; i++) {
            counted |= row_number(cases.at[i], counter) > 0;
        }
        if (!counted) {
            continue;
        }
        table_add_cell(&table, 0, counter->name);
        for (size_t i = 0; i < cases.count; i++) {
            double count = row_number(cases.at[i], counter);
            table_add_cell(&table, i + 1, isnan(count) ? "" : phrase("%.0f", count).text);
        }
    }
    return table;
}

// The counters of the first panel's largest point stand for the rest, which are in the CSV file.
static void put_counters(FILE *out, const Sweep *sweep) {
    Rows checked = rows_where(sweep->rows, has_evidence);
    Rows confirmed = rows_where(sweep->rows, is_confirmed);
    html_element(out, "p",
                 checked.count ? phrase("The counters show what they should in %zu of %zu cases.",
                                        confirmed.count, checked.count)
                                     .text
                               : "No counters were checked.");
    for (size_t point = sweep->panels[0].end, shown = 0; !shown && point-- > 0;) {
        Rows cases = rows_where(sweep->points[point].cases, has_evidence);
        shown = cases.count;
        if (shown) {
            html_element(
                out, "p",
                phrase("For one launch at %s:", sweep_name_point(sweep, cases.at[0]).text).text);
            html_table(out, counter_table(cases));
        }
        for (size_t i = 0; i < cases.count; i++) {
            char *line = allocate_text("%s, %s: %s", cases.at[i]->variant, cases.at[i]->evidence,
                                       cases.at[i]->expected);
            html_element(out, "p class=note", line);
            free(line);
        }
        free(cases.at);
    }
    free(confirmed.at);
    free(checked.at);
}

static void put_finding(FILE *out, const Sweep *sweep) {
    Answer answer = answer_of(sweep->rows);
    html_element(out, "p class=answer", answer.text);
    html_list(out, "details", &answer.details);
    html_list(out, "caveats", &answer.caveats);
    answer_free(&answer);
}

static void put_exhibit(FILE *out, const Report *report, const Exhibit *exhibit) {
    const Row *any = exhibit->rows.at[0];
    fprintf(out, "<section id=\"%s\">", exhibit->stem.text);
    html_element(out, "h2", any->experiment);
    html_element(out, "p class=question", any->question);
    if (count_groups(exhibit->rows, BY_REVISION) > 1) {
        html_element(out, "p class=caveats",
                     "These runs hold different revisions of the experiment, so their "
                     "figures are not comparable.");
    }
    Groups series = group_rows(exhibit->rows, BY_LABEL);
    Sweep *sweeps = allocate_zeroed(series.count, sizeof *sweeps);
    for (size_t i = 0; i < series.count; i++) {
        sweeps[i] = sweep_of(series.at[i]);
        if (i < FINDINGS_SHOWN) {
            if (report->series.count > 1) {
                html_element(out, "h3", sweeps[i].any->label);
            }
            put_finding(out, &sweeps[i]);
        }
    }
    if (exhibit->drawn) {
        html_svg(out, phrase("%s.svg", exhibit->stem.text).text,
                 phrase("Chart of %s", any->experiment).text);
    }
    for (size_t i = 0; i < series.count; i++) {
        fputs("<details><summary>", out);
        html_text(out, sweeps[i].any->label);
        fprintf(out, ": %sfigures and counters</summary>\n", i < FINDINGS_SHOWN ? "" : "finding, ");
        if (i >= FINDINGS_SHOWN) {
            put_finding(out, &sweeps[i]);
        }
        html_element(out, "p class=note", phrase("In %s:", name_value(sweeps[i].any).text).text);
        html_table(out, sweep_table(&sweeps[i], NULL));
        Phrase title;
        Table traffic = traffic_table(&sweeps[i], &title);
        html_element(out, "p class=note", title.text);
        html_table(out, traffic);
        put_counters(out, &sweeps[i]);
        fputs("</details>\n", out);
        sweep_free(&sweeps[i]);
    }
    fputs("</section>\n", out);
    free(sweeps);
    free(series.at);
}

static void put_machines(FILE *out, const Report *report) {
    html_element(out, "h2", "Machines");
    Table machines = setup_table(report->machines, false);
    for (size_t i = 0; report->models && i < report->series.count; i++) {
        char **heading = &machines.columns[machines.key_columns + i].heading;
        free(*heading);
        *heading = must_have(strdup(report->model_labels[i]));
    }
    html_table(out, machines);
    html_list(out, "caveats", &report->warnings);
    if (report->models) {
        html_element(out, "p class=note",
                     "Each figure below is the median of a model's runs. "
                     "bench check names a card that stands out.");
    }
}

static void put_memory_map(FILE *out, const Report *report) {
    for (size_t i = 0; i < report->series.count; i++) {
        MemoryMap map = memory_map_of(report->series.at[i]);
        if (map.count) {
            html_element(out, "h2",
                         phrase("Memory map of %s", report->series.at[i].at[0]->label).text);
            html_element(out, "p class=note", map_legend(&map));
            html_table(out, map_table(&map));
        }
        free(map.at);
    }
}

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count) {
    title = *title ? title : "GPU memory, measured by cuda-membench";
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_element(out, "title", title);
    for (const Asset *asset = assets; asset->name; asset++) {
        if (strstr(asset->name, ".css")) {
            fprintf(out, "\n<style>\n%s</style>\n", asset->text);
        }
    }
    html_element(out, "h1", title);
    fputs("\n<nav>\n", out);
    for (size_t i = 0; i < exhibit_count; i++) {
        html_element(out, phrase("a href=\"#%s\"", exhibits[i].stem.text).text,
                     exhibits[i].rows.at[0]->experiment);
        fputc('\n', out);
    }
    fputs("</nav>\n", out);
    put_machines(out, report);
    put_memory_map(out, report);
    for (size_t i = 0; i < exhibit_count; i++) {
        put_exhibit(out, report, &exhibits[i]);
    }
    fputs("</html>\n", out);
}
