#include "harness/results/sweep_table.h"

#include "harness/results/ranking.h"

#include <math.h>

typedef struct {
    const char *caption;
    Column column;
    ShortText (*format)(double);
} Detail;

#define DETAIL(caption, name, format) ((Detail){caption, NUMBER_COLUMN_OF(name), format})

static double detail_at(const Sweep *sweep, const Detail *detail, size_t point, size_t variant) {
    const Row *row = sweep->points[point].cases.at[variant];
    return is_measured(row) ? row_number(row, &detail->column) : NAN;
}

static Range detail_range(const Sweep *sweep, const Detail *detail, size_t variant) {
    Range range = EMPTY_RANGE;
    for (size_t i = 0; i < sweep->point_count; i++) {
        range_include(&range, detail_at(sweep, detail, i, variant));
    }
    return range;
}

static bool is_ever_positive(const Sweep *sweep, const Detail *detail) {
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        if (detail_range(sweep, detail, variant).high > 0) {
            return true;
        }
    }
    return false;
}

static void add_detail_columns(Table *table, const Sweep *sweep, const Detail *detail) {
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        if (isnan(detail_range(sweep, detail, variant).high)) {
            continue;
        }
        size_t column = table_add_column(table, detail->caption,
                                         sweep->variants.at[variant]->variant, ALIGN_RIGHT);
        for (size_t i = 0; i < sweep->point_count; i++) {
            double figure = detail_at(sweep, detail, i, variant);
            table_add_cell(table, column, format_if_known(figure, detail->format).text);
        }
    }
}

static void print_detail_ranges(FILE *out, const Sweep *sweep, const Detail *detail) {
    const char *separator = ": ";
    fputs(detail->caption, out);
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        Range range = detail_range(sweep, detail, variant);
        if (!isnan(range.high)) {
            fprintf(out, "%s%s %s", separator, sweep->variants.at[variant]->variant,
                    format_range(range, detail->format).text);
            separator = ", ";
        }
    }
    fputc('\n', out);
}

static void add_detail(Table *table, const Sweep *sweep, Detail detail, FILE *overflow) {
    if (!is_ever_positive(sweep, &detail)) {
        return;
    }
    size_t before = table->column_count;
    add_detail_columns(table, sweep, &detail);
    if (overflow && !table_fits(table)) {
        table_truncate(table, before);
        print_detail_ranges(overflow, sweep, &detail);
    }
}

static void add_values(Table *table, const Sweep *sweep) {
    const char *unit = counts_wrong_elements(sweep->any) ? "% wrong" : sweep->any->unit;
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        size_t column =
            table_add_column(table, unit, sweep->variants.at[variant]->variant, ALIGN_RIGHT);
        for (size_t i = 0; i < sweep->point_count; i++) {
            const Row *row = sweep->points[i].cases.at[variant];
            table_add_cell(table, column,
                           is_measured(row) ? format_figure(row->value).text
                           : is_failed(row) ? "FAILED"
                                            : "-");
        }
    }
}

// The first variant's, and named as such if another's differs anywhere.
static void add_levels(Table *table, const Sweep *sweep) {
    bool shared = count_groups(sweep->rows, BY_POINT | BY_LEVEL) == sweep->point_count;
    const char *caption = shared ? "" : sweep->variants.at[0]->variant;
    size_t column = table_add_column(table, caption, "level", ALIGN_LEFT);
    const char *previous = "";
    bool varies = false;
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *row = sweep->points[i].cases.at[0];
        const char *level = row ? row->level : "";
        table_add_cell(table, column, level);
        varies |= *level && *previous && !same_text(level, previous);
        previous = *level ? level : previous;
    }
    if (!varies || !same_text(sweep->any->x_name, "bytes") || !table_fits(table)) {
        table_truncate(table, column);
    }
}

// The name of the rows' `why`, or NULL if they have none or several.
static const char *common_why_name(Rows rows) {
    const char *name = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        if (isfinite(rows.at[i]->why)) {
            if (name && !same_text(name, rows.at[i]->why_name)) {
                return NULL;
            }
            name = rows.at[i]->why_name;
        }
    }
    return name;
}

Table sweep_table(const Sweep *sweep, FILE *overflow) {
    Table table = {0};
    if (sweep->panel_count > 1) {
        table_add_column(&table, "", "", ALIGN_SECTION);
    }
    size_t x_column = table_add_column(&table, "", sweep->any->x_name, ALIGN_RIGHT);
    table.key_columns = table.column_count;
    for (size_t i = 0; i < sweep->point_count; i++) {
        if (x_column) {
            table_add_cell(&table, 0, sweep->panels[sweep->points[i].panel].heading.text);
        }
        table_add_cell(&table, x_column, format_x(sweep->points[i].any).text);
    }
    add_values(&table, sweep);
    table.section_lines = overflow && x_column && !table_fits(&table);
    add_levels(&table, sweep);
    add_detail(&table, sweep, DETAIL("max error", max_error, format_figure), overflow);
    Detail local_bytes = DETAIL("local bytes", local_bytes, format_count);
    if (sweep->variants.count > 1 && is_ever_positive(sweep, &local_bytes)) {
        add_detail(&table, sweep, local_bytes, overflow);
        add_detail(&table, sweep, DETAIL("registers", registers, format_count), overflow);
    }
    add_detail(&table, sweep, DETAIL("index size", index_bytes, format_bytes), overflow);
    add_detail(&table, sweep, DETAIL("build us", build_us, format_figure), overflow);
    const char *why_name = common_why_name(sweep->rows);
    // On a terminal the finding names the cause, and this column would only keep a ladder long.
    if (why_name && !overflow) {
        add_detail(&table, sweep, DETAIL(why_name, why, format_figure), NULL);
    }
    return table;
}
