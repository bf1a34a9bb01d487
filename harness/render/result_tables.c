// The tables of an experiment's figures and of the runs' set-up.
#include "harness/render/table.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"
#include "harness/support/statistics.h"

#include <math.h>
#include <string.h>

// An experiment's figures as a table: a line for each point, a column for each variant.

typedef struct {
    const char *name; // of a column or a figure
    Phrase caption;
    Formatter format;
} Detail;

// "index_bytes" is shown as sizes under "index bytes".
static Detail detail_named(const char *name) {
    Detail detail = {name, phrase("%s", name), formatter_for(name)};
    for (char *at = detail.caption.text; !strstr(name, "__") && (at = strchr(at, '_'));) {
        *at = ' ';
    }
    return detail;
}

static double detail_at(const Sweep *sweep, const Detail *detail, size_t point, size_t variant) {
    const Row *row = sweep->points[point].cases.at[variant];
    return is_measured(row) ? row_figure(row, detail->name) : NAN;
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
        size_t column = table_add_column(table, detail->caption.text,
                                         sweep->variants.at[variant]->variant, ALIGN_RIGHT);
        for (size_t i = 0; i < sweep->point_count; i++) {
            double figure = detail_at(sweep, detail, i, variant);
            table_add_cell(table, column, format_if_known(figure, detail->format).text);
        }
    }
}

static void add_detail_ranges(List *lines, const Sweep *sweep, const Detail *detail) {
    char ranges[1024] = "";
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        Range range = detail_range(sweep, detail, variant);
        if (!isnan(range.high)) {
            append_text(ranges, sizeof ranges, "%s%s %s", *ranges ? ", " : "",
                        sweep->variants.at[variant]->variant,
                        format_range(range, detail->format).text);
        }
    }
    list_add(lines, "%s: %s", detail->caption.text, make_printable(ranges));
}

static void add_detail(Table *table, const Sweep *sweep, Detail detail, List *overflow) {
    if (!is_ever_positive(sweep, &detail)) {
        return;
    }
    size_t before = table->column_count;
    add_detail_columns(table, sweep, &detail);
    if (overflow && !table_fits(table)) {
        table->column_count = before;
        add_detail_ranges(overflow, sweep, &detail);
    }
}

static void add_values(Table *table, const Sweep *sweep) {
    const char *unit = measures(sweep->any, MB_ERROR_RATE) ? "% wrong" : sweep->any->unit;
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
    if (!varies || !x_is_bytes(sweep->any) || !table_fits(table)) {
        table->column_count = column;
    }
}

// The name of the rows' `why`, or NULL if they have none or several.
static const char *shared_counter_label(Rows rows) {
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

// Those with a column of their own, and then all in `figures`.
static List figure_names(Rows rows) {
    List names = list_split(FIGURE_COLUMNS, ",");
    for (size_t i = 0; i < rows.count; i++) {
        add_names(&names, rows.at[i]->figures);
    }
    return names;
}

static bool is_checked(const Row *row) {
    return *row->evidence;
}

Table sweep_table(const Sweep *sweep, List *overflow) {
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
    List names = figure_names(sweep->rows);
    Detail local_bytes = detail_named("local_bytes");
    if (sweep->variants.count > 1 && is_ever_positive(sweep, &local_bytes)) {
        list_add_split(&names, "local_bytes registers", " ");
    }
    // On a terminal, metrics that the experiment checks itself would only bury its answer.
    bool hides_metrics = overflow && first_where(sweep->rows, is_checked);
    for (size_t i = 0; i < names.count; i++) {
        if (!hides_metrics || !strstr(names.items[i], "__")) {
            add_detail(&table, sweep, detail_named(names.items[i]), overflow);
        }
    }
    const char *why_name = shared_counter_label(sweep->rows);
    // On a terminal the answer names the cause, and this column would only keep a ladder long.
    if (why_name && !overflow) {
        add_detail(&table, sweep, (Detail){"why", phrase("%s", why_name), format_figure}, NULL);
    }
    return table;
}

static bool is_only_counted(const Row *row) {
    return is_measured(row) && isfinite(row->l2_sectors) && !*row->evidence;
}

Table traffic_table(const Sweep *sweep, Phrase *title) {
    static const char *const headings[][2] = {
        {"DRAM", "read"},   {"DRAM", "written"}, {"DRAM", "of limit"},    {"L2", "traffic"},
        {"hit rate", "L1"}, {"hit rate", "L2"},  {"sectors", "per load"}, {"", "registers"}};
    const Formatter size = format_bytes, share = formatter_for("_pct"), count = formatter_for("");
    const Formatter formats[] = {size, size, share, size, share, share, count, count};
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "", ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(&table, headings[i][0], headings[i][1], ALIGN_RIGHT);
    }
    Rows cases = rows_where(sweep->rows, is_checked);
    for (size_t point = sweep->panels[0].end; !cases.count && point-- > 0;) {
        cases = rows_where(sweep->points[point].cases, is_only_counted);
    }
    *title = no_phrase;
    for (size_t line = 0; line < cases.count && !is_checked(cases.at[line]); line++) {
        const Row *row = cases.at[line];
        double dram_gbs = (row->dram_read_bytes + row->dram_write_bytes) / row->time_us / 1000;
        const double figures[] = {row->dram_read_bytes,
                                  row->dram_write_bytes,
                                  100 * dram_gbs / row->dram_peak_gbs,
                                  row->l2_sectors * MB_SECTOR_BYTES,
                                  row->l1_hit_pct,
                                  row->l2_hit_pct,
                                  row->load_sectors / row->load_requests,
                                  row->registers};
        table_add_cell(&table, 0, row->variant);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            table_add_cell(&table, i + 1, format_if_known(figures[i], formats[i]).text);
        }
        *title = phrase("Counted in one launch at %s:", sweep_name_point(sweep, row).text);
    }
    return table;
}

// The hardware and software that runs were measured with.

typedef struct {
    const char *name;
    Column column;
    ShortText (*format)(double); // for numbers
} Property;

static const Property properties[] = {
    {"GPU", TEXT_COLUMN_OF(gpu), NULL},
    {"compute capability", TEXT_COLUMN_OF(compute_capability), NULL},
    {"SMs", NUMBER_COLUMN_OF(sm_count), format_whole},
    {"clock, MHz", NUMBER_COLUMN_OF(clock_mhz), format_whole},
    {"L2", NUMBER_COLUMN_OF(l2_bytes), format_bytes},
    {"memory", NUMBER_COLUMN_OF(memory_bytes), format_bytes},
    {"DRAM peak, GB/s", NUMBER_COLUMN_OF(dram_peak_gbs), format_whole},
    {"ECC", TEXT_COLUMN_OF(ecc), NULL},
    {"MIG", TEXT_COLUMN_OF(mig), NULL},
    {"PCIe generation", NUMBER_COLUMN_OF(pcie_generation), format_whole},
    {"PCIe lanes", NUMBER_COLUMN_OF(pcie_width), format_whole},
    {"host", TEXT_COLUMN_OF(host), NULL},
    {"UUID", TEXT_COLUMN_OF(uuid), NULL},
    {"driver", TEXT_COLUMN_OF(driver), NULL},
    {"driver version", TEXT_COLUMN_OF(driver_version), NULL},
    {"toolkit", TEXT_COLUMN_OF(toolkit), NULL},
    {"bench", TEXT_COLUMN_OF(version), NULL},
    {"seed", NUMBER_COLUMN_OF(seed), format_whole},
    {"started", TEXT_COLUMN_OF(started), NULL},
};

static Phrase describe(const Property *property, Rows rows) {
    if (property->column.is_text) {
        const char *text = row_text(rows.at[0], &property->column);
        for (size_t i = 1; i < rows.count; i++) {
            if (!same_text(text, row_text(rows.at[i], &property->column))) {
                return phrase("several");
            }
        }
        return phrase("%s", text);
    }
    Range range = EMPTY_RANGE;
    for (size_t i = 0; i < rows.count; i++) {
        range_include(&range, row_number(rows.at[i], &property->column));
    }
    return isnan(range.low) ? no_phrase : format_range(range, property->format);
}

Table setup_table(Groups machines, bool only_differences) {
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "", ALIGN_LEFT);
    for (size_t i = 0; i < machines.count; i++) {
        table_add_column(&table, "", machines.at[i].at[0]->label, ALIGN_LEFT);
    }
    Phrase *cells = pool_zeroed(machines.count, sizeof *cells);
    for (size_t line = 0; line < COUNT_OF(properties); line++) {
        bool shown = false;
        for (size_t i = 0; i < machines.count; i++) {
            cells[i] = describe(&properties[line], machines.at[i]);
            shown |= !same_text(cells[i].text, only_differences ? cells[0].text : "");
        }
        for (size_t column = 0; shown && column <= machines.count; column++) {
            table_add_cell(&table, column, column ? cells[column - 1].text : properties[line].name);
        }
    }
    return table;
}
