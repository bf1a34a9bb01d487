// Writes the report's page.
#include "harness/render/report.h"

#include "harness/answers/answer.h"
#include "harness/render/markup.h"
#include "harness/render/output.h"
#include "harness/render/pattern_output.h"
#include "harness/render/table.h"
#include "harness/results/meaning.h"
#include "harness/results/sweep.h"
#include "harness/support/files.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdio.h>

// One run's figures, traffic and counters for an experiment, as the page's tables.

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
            char *line = pool_text("%s, %s: %s", cases.at[i]->variant, cases.at[i]->evidence,
                                   cases.at[i]->expected);
            html_element(out, "p class=note", line);
        }
    }
}

static void page_tables_write(FILE *out, const Sweep *sweep) {
    html_element(out, "p class=note", caption_values(sweep->any).text);
    html_table(out, sweep_table(sweep, NULL));
    Phrase title;
    Table traffic = traffic_table(sweep, &title);
    html_element(out, "p class=note", title.text);
    html_table(out, traffic);
    put_counters(out, sweep);
}

// The report's index.html: one file that needs no other.

// The findings of further series are folded away with their tables.
enum { MOST_CARDS = 4 };

static void put_finding(FILE *out, const Answer *answer, bool in_full) {
    html_element(out, "p class=answer", answer->text);
    if (in_full) {
        html_list(out, "details", &answer->details);
    } else if (*answer->doubt.text) {
        html_element(out, "p class=caveats", answer->doubt.text);
    }
}

static bool series_disagree(const Answer *answers, size_t count) {
    bool disagree = false;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            disagree |= answers_disagree(&answers[i], &answers[j]);
        }
    }
    return disagree;
}

// Each series' answer, side by side.
static void put_cards(FILE *out, const Report *report, const Exhibit *exhibit, bool in_full) {
    Groups series = group_rows(exhibit->rows, BY_LABEL);
    Answer *answers = pool_zeroed(series.count, sizeof *answers);
    for (size_t i = 0; i < series.count; i++) {
        answers[i] = answer_of(series.at[i]);
    }
    bool disagree = series_disagree(answers, series.count);
    fputs(disagree ? "<p class=differ>The answers differ.</p><div class=\"cards differing\">"
                   : "<div class=cards>",
          out);
    for (size_t i = 0; i < series.count; i++) {
        if (i < MOST_CARDS) {
            fputs("<div>", out);
            if (report->series.count > 1 || !in_full) {
                html_element(out, "b", answers[i].any->label);
            }
            put_finding(out, &answers[i], in_full);
            html_list(out, "caveats", in_full ? &answers[i].caveats : &(List){0});
            fputs("</div>\n", out);
        }
    }
    fputs("</div>\n", out);
}

static void put_advice(FILE *out, const Row *any) {
    if (*any->advice) {
        fputs("<p class=advice>Old advice: ", out);
        html_element(out, "q", any->advice);
        fputs("</p>\n", out);
    }
}

static void put_overview(FILE *out, const Report *report, const Exhibit *exhibit) {
    const Row *any = exhibit->rows.at[0];
    fputs("<article><h3>", out);
    html_element(out, phrase("a href=\"#%s\"", exhibit->stem.text).text,
                 text_or(any->question, any->experiment));
    fputs("</h3>\n", out);
    put_advice(out, any);
    put_cards(out, report, exhibit, false);
    fputs("</article>\n", out);
}

static void put_variants(FILE *out, Rows rows) {
    Groups variants = group_rows(rows, BY_VARIANT);
    fputs("<details><summary>What each variant does</summary><dl>\n", out);
    for (size_t i = 0; i < variants.count; i++) {
        html_element(out, "dt", variants.at[i].at[0]->variant);
        html_element(out, "dd", variants.at[i].at[0]->about);
    }
    fputs("</dl></details>\n", out);
}

static void put_figures(FILE *out, Rows rows, bool with_finding) {
    Sweep sweep = sweep_of(rows);
    fputs("<details><summary>", out);
    html_text(out, sweep.any->label);
    fprintf(out, ": %sfigures and counters</summary>\n", with_finding ? "finding, " : "");
    if (with_finding) {
        Answer answer = answer_of(rows);
        put_finding(out, &answer, true);
        html_list(out, "caveats", &answer.caveats);
    }
    page_tables_write(out, &sweep);
    fputs("</details>\n", out);
}

static void put_exhibit(FILE *out, const Report *report, const Exhibit *exhibit) {
    const Row *any = exhibit->rows.at[0];
    fprintf(out, "<section id=\"%s\">", exhibit->stem.text);
    html_element(out, "h2", text_or(any->question, any->experiment));
    if (count_groups(exhibit->rows, BY_REVISION) > 1) {
        html_element(out, "p class=caveats",
                     "These runs hold different revisions of the experiment, so their "
                     "figures are not comparable.");
    }
    put_cards(out, report, exhibit, true);
    if (exhibit->wide_svg && exhibit->narrow_svg) {
        html_svg(out, exhibit->wide_svg, exhibit->narrow_svg,
                 phrase("Chart of %s", any->experiment).text);
    }
    requests_write_html(out, exhibit->rows);
    fputs("<p class=note>From ", out);
    html_element(out, "code", any->experiment);
    fputs(". <a href=\"#_method\">Method</a></p>\n", out);
    put_variants(out, exhibit->rows);
    Groups series = group_rows(exhibit->rows, BY_LABEL);
    for (size_t i = 0; i < series.count; i++) {
        put_figures(out, series.at[i], i >= MOST_CARDS);
    }
    fputs("</section>\n", out);
}

static void put_machines(FILE *out, const Report *report) {
    html_element(out, "h2 id=_machines", "Machines");
    Table machines = setup_table(report->machines, false);
    for (size_t i = 0; report->is_by_model && i < report->series.count; i++) {
        machines.columns[machines.key_columns + i].heading = report->series.at[i].at[0]->label;
    }
    html_table(out, machines);

    if (report->is_by_model) {
        html_element(out, "p class=note",
                     "Each figure is the median of a model's runs. "
                     "bench check names a card that stands out.");
    }
}

static void put_memory_maps(FILE *out, const Report *report) {
    fputs("<div id=_hierarchy></div>\n", out);
    for (size_t i = 0; i < report->series.count; i++) {
        const Row *any = report->series.at[i].at[0];
        MemoryMap map = memory_map_of(report->series.at[i]);
        if (map.count || map.readings.count || map.notes.count) {
            html_element(out, "h2", phrase("Memory map of %s", any->label).text);
            hierarchy_write(out, &map, any);
            chip_write_html(out, map.readings.sms);
            html_list(out, "details", &map.notes);
            html_element(out, "p class=note", map_legend);
            fputs("<details><summary>As a table</summary>\n", out);
            html_table(out, map_table(&map));
            fputs("</details>\n<details><summary>As parameters</summary>\n", out);
            html_table(out, parameter_table(&map, any));
            fputs("</details>\n", out);
        }
    }
}

void page_write(FILE *out, const Report *report, const char *title, const Exhibit *exhibits,
                size_t exhibit_count) {
    title = *title ? title : "GPU memory, measured by cuda-membench";
    fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_element(out, "title", title);
    fprintf(out, "\n<style>\n%s</style>\n", find_asset("page.css"));
    html_element(out, "h1", title);
    // No experiment's anchor starts with an underscore and a letter.
    fputs("\n<nav><a href=\"#_hierarchy\">Memory map</a> <a href=\"#_machines\">Machines</a> <a "
          "href=\"#_method\">Method</a></nav>\n",
          out);
    html_list(out, "caveats", &report->warnings);
    for (size_t i = 0; i < exhibit_count; i++) {
        put_overview(out, report, &exhibits[i]);
    }
    put_memory_maps(out, report);
    for (size_t i = 0; i < exhibit_count; i++) {
        put_exhibit(out, report, &exhibits[i]);
    }
    put_machines(out, report);
    fprintf(out, "%s</html>\n", find_asset("method.html"));
}
