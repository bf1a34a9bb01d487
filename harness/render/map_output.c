// Shows the memory map, its parameters and the chip.
#include "harness/render/output.h"

#include "harness/answers/analyses.h"
#include "harness/map/memory_map.h"
#include "harness/render/markup.h"
#include "harness/render/table.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>

// The SMs of a chip with their latencies, arranged by partition and cluster group.

static Phrase name_partition(const Sm *first, const Sm *end) {
    return isnan(first->partition)
               ? phrase("%td SMs", end - first)
               : phrase("Partition %.6g: %td SMs", first->partition, end - first);
}

static Phrase name_group(const Sm *first) {
    return isnan(first->cluster_group) ? no_phrase : phrase("group %.6g", first->cluster_group);
}

static Phrase caption_of(const Chip *chip) {
    const Row *any = chip->at->row;
    return phrase("Each SM in %s, in %s.%s", any->experiment, any->unit,
                  isnan(chip->at->cluster_group) ? "" : " SMs of one group can share a cluster.");
}

static void print_group(FILE *out, const Sm *first, const Sm *end) {
    enum { SMS_PER_LINE = 20 };
    for (const Sm *sm = first; sm < end; sm++) {
        if ((sm - first) % SMS_PER_LINE == 0) {
            fprintf(out, "\n    %-9s", sm == first ? name_group(first).text : "");
        }
        fprintf(out, " %3s", format_figure(sm->row->value).text);
    }
}

static void chip_print(FILE *out, Rows sms) {
    Chip chip = chip_of(sms);
    if (chip.count) {
        print_wrapped(out, "  ", caption_of(&chip).text);
    }
    for (const Sm *sm = chip.at; sm < chip.at + chip.count;) {
        const Sm *end = end_of_partition(&chip, sm);
        fprintf(out, "\n  %s", name_partition(sm, end).text);
        for (; sm < end; sm = end_of_cluster_group(&chip, sm)) {
            print_group(out, sm, end_of_cluster_group(&chip, sm));
        }
        fputs(sm < chip.at + chip.count ? "" : "\n\n", out);
    }
}

// The stylesheet turns the share into a colour.
static void put_group(FILE *out, const Chip *chip, const Sm *first, const Sm *end) {
    fputs("<div class=group>", out);
    html_element(out, "p", name_group(first).text);
    for (const Sm *sm = first; sm < end; sm++) {
        double share = (sm->row->value - chip->values.low) / (chip->values.high - chip->values.low);
        fprintf(out, "<span style=\"--share:%.2f\"><small>%.6g</small>%s</span>", fmax(share, 0),
                sm->row->x, format_figure(sm->row->value).text);
    }
    fputs("</div>\n", out);
}

void chip_write_html(FILE *out, Rows sms) {
    Chip chip = chip_of(sms);
    fputs(chip.count ? "<figure class=chip>\n" : "", out);
    for (const Sm *sm = chip.at; sm < chip.at + chip.count;) {
        const Sm *end = end_of_partition(&chip, sm);
        fputs("<div class=partition>", out);
        html_element(out, "b", name_partition(sm, end).text);
        for (; sm < end; sm = end_of_cluster_group(&chip, sm)) {
            put_group(out, &chip, sm, end_of_cluster_group(&chip, sm));
        }
        fputs("</div>\n", out);
    }
    if (chip.count) {
        html_element(
            out, "figcaption class=note",
            phrase("%s Darker is higher, and the small number is the SM's.", caption_of(&chip).text)
                .text);
        fputs("</figure>\n", out);
    }
}

static void chip_write_json(Json *json, Rows sms) {
    if (!sms.count) {
        return;
    }
    json_open(json, "sms", '[');
    for (size_t i = 0; i < sms.count; i++) {
        json_open(json, NULL, '{');
        json_number(json, "sm", sms.at[i]->x);
        json_number(json, "partition", row_figure(sms.at[i], "partition"));
        json_number(json, "cluster_group", row_figure(sms.at[i], "cluster_group"));
        json_number(json, "value", sms.at[i]->value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

// The memory map and its parameters, as tables and as JSON.

const char map_legend[] =
    "A latency is that of one SM, or the median if all were measured. A size lies between the last "
    "working set on a plateau of "
    "latency and the first that is clearly slower. Bandwidth is the best measured, and for L1 and "
    "L2 counts only what they served.";

static const struct {
    const char *heading, *key;
    size_t offset;
} figures[] = {
    {"cycles", "latency_cycles", offsetof(MapEntry, cycles)},
    {"ns", "latency_ns", offsetof(MapEntry, nanoseconds)},
    {"GB/s", "gbs", offsetof(MapEntry, gbs)},
    {"of limit", "limit_pct", offsetof(MapEntry, limit_pct)},
};
enum { PLAIN_FIGURES = 3 };

static double figure_of(const MapEntry *entry, size_t figure) {
    const void *field = (const char *)entry + figures[figure].offset;
    return *(const double *)field;
}

Table map_table(const MemoryMap *map) {
    Table table = {.key_columns = 2};
    table_add_column(&table, "", "space", ALIGN_SECTION);
    table_add_column(&table, "", "level", ALIGN_LEFT);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        table_add_column(&table, "", figures[i].heading, ALIGN_RIGHT);
    }
    size_t holds = table_add_column(&table, "", "ends at", ALIGN_RIGHT);
    for (const MapEntry *entry = map->at; entry < map->at + map->count; entry++) {
        table_add_cell(&table, 0, entry->space);
        table_add_cell(&table, 1, plateau_name(entry->level, entry->step).text);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            Formatter format = i < PLAIN_FIGURES ? format_figure : formatter_for(figures[i].key);
            table_add_cell(&table, table.key_columns + i,
                           format_if_known(figure_of(entry, i), format).text);
        }
        double bytes =
            driver_bytes(entry, entry->latency_row ? entry->latency_row : entry->bandwidth_row);
        table_add_cell(&table, holds,
                       isnan(bytes) ? format_bracket(entry->holds).text : format_bytes(bytes).text);
    }
    return table;
}

Table parameter_table(const MemoryMap *map, const Row *any) {
    Table table = {.key_columns = 1};
    size_t name = table_add_column(&table, "", "parameter", ALIGN_LEFT),
           value = table_add_column(&table, "", "value", ALIGN_RIGHT),
           range = table_add_column(&table, "", "range", ALIGN_RIGHT),
           source = table_add_column(&table, "", "source", ALIGN_LEFT);
    Parameters all = parameters_of(map, any);
    for (const Parameter *parameter = all.at; parameter < all.at + all.count; parameter++) {
        Formatter format = same_text(parameter->unit, MB_BYTES) ? format_bytes
                           : *parameter->unit                   ? format_figure
                                                                : format_whole;
        Phrase spread = format_range((Range){parameter->low, parameter->high}, format);
        table_add_cell(&table, name, parameter->name);
        table_add_cell(&table, value, format(parameter->value).text);
        table_add_cell(&table, range,
                       same_text(spread.text, format(parameter->value).text) ? "" : spread.text);
        table_add_cell(&table, source, text_or(parameter->experiment, "driver"));
    }
    return table;
}

static void write_parameters(Json *json, const MemoryMap *map, const Row *any) {
    Parameters all = parameters_of(map, any);
    json_open(json, "parameters", '{');
    for (const Parameter *parameter = all.at; parameter < all.at + all.count; parameter++) {
        json_open(json, parameter->name, '{');
        json_number(json, "value", parameter->value);
        json_text(json, "unit", text_or(parameter->unit, "count"));
        json_text(json, "source", parameter->experiment ? "measured" : "driver");
        json_number(json, "low", parameter->low);
        json_number(json, "high", parameter->high);
        json_text(json, "experiment", parameter->experiment);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void map_write_json(Json *json, Rows run) {
    MemoryMap map = memory_map_of(run);
    json_boolean(json, "unfinished", run.at[0]->extent.is_unfinished);
    write_parameters(json, &map, run.at[0]);
    json_lines(json, "notes", &map.notes);
    chip_write_json(json, map.readings.sms);
    json_open(json, "memory_map", '[');
    for (const MapEntry *entry = map.at; entry < map.at + map.count; entry++) {
        json_open(json, NULL, '{');
        json_text(json, "name",
                  phrase("%s %s", entry->space, plateau_name(entry->level, entry->step).text).text);
        json_text(json, "space", entry->space);
        json_text(json, "level", entry->level);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            json_number(json, figures[i].key, figure_of(entry, i));
        }
        json_number(json, "holds_bytes", fmax(entry->holds.low, driver_bytes(entry, run.at[0])));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void maps_print(FILE *out, Groups runs) {
    Table table = hierarchy_table(runs);
    if (table_line_count(&table)) {
        table_print(out, &table);
        fputc('\n', out);
    }
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
        MemoryMap map = memory_map_of(*run);
        for (size_t i = 0; i < map.warnings.count; i++) {
            print_wrapped(out, "  ! ",
                          pool_text("%s: %s", run->at[0]->label, map.warnings.items[i]));
        }
    }
    print_wrapped(out, "  ",
                  table_line_count(&table)
                      ? "Cycles are the latency of a load, and GB/s the best rate of reads by all "
                        "SMs together.\n"
                        "`bench map --all` gives every parameter, with its range and notes."
                      : "No memory level was measured. `bench map` with no file measures them.");
}

void maps_print_all(FILE *out, Groups runs) {
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
        Pool pool;
        pool_begin(&pool);
        MemoryMap map = memory_map_of(*run);
        Table table = parameter_table(&map, run->at[0]);
        fprintf(out, "=== %s ===\n\n", run->at[0]->label);
        if (table_line_count(&table)) {
            table_print(out, &table);
            fputc('\n', out);
        }
        chip_print(out, map.readings.sms);
        print_lines(out, "  * ", &map.notes);
        print_wrapped(out, "  ",
                      map.count || map.readings.count
                          ? map_legend
                          : "This run measured no memory level. `bench map` with no file "
                            "measures them.");
        fputc('\n', out);
        pool_end(&pool);
    }
}

void maps_write_json(FILE *out, Groups runs) {
    json_write_runs(out, runs, map_write_json);
}
