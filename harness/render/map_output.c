#include "harness/render/map_output.h"

#include "harness/analysis/parameters.h"
#include "harness/data/meaning.h"
#include "harness/render/chip_picture.h"
#include "harness/render/lines.h"
#include "harness/support/memory.h"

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
        table_add_cell(&table, holds, format_bracket(entry->holds).text);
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
    parameters_free(&all);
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
    parameters_free(&all);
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
        json_text(json, "space", entry->space);
        json_text(json, "level", entry->level);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            json_number(json, figures[i].key, figure_of(entry, i));
        }
        json_number(json, "holds_bytes", entry->holds.low);
        json_close(json, '}');
    }
    json_close(json, ']');
    memory_map_free(&map);
}

void maps_print(FILE *out, Groups runs) {
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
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
        table_truncate(&table, 0);
        memory_map_free(&map);
    }
}

void maps_write_json(FILE *out, Groups runs) {
    json_write_runs(out, runs, map_write_json);
}
