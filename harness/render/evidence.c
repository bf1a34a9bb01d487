// One run's figures, traffic and counters for an experiment, as the page's tables.
#include "harness/render/output.h"

#include "harness/results/meaning.h"

#include <math.h>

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

void evidence_write_html(FILE *out, Rows rows) {
    Sweep all = sweep_of(rows);
    const Sweep *sweep = &all;
    fputs("<details>", out);
    html_element(out, "summary", pool_text("%s: figures and counters", sweep->any->label));
    html_element(out, "p class=note", caption_values(sweep->any).text);
    html_table(out, sweep_table(sweep, NULL));
    Phrase title;
    Table traffic = traffic_table(sweep, &title);
    html_element(out, "p class=note", title.text);
    html_table(out, traffic);
    put_counters(out, sweep);
    fputs("</details>\n", out);
}
