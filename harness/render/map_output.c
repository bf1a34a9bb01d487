#include "harness/render/map_output.h"

#include "harness/data/wording.h"
#include "harness/support/memory.h"

static const struct {
    const char *heading, *key;
    size_t offset;
} figures[] = {
    {"cycles", "latency_cycles", offsetof(MapEntry, cycles)},
    {"ns", "latency_ns", offsetof(MapEntry, nanoseconds)},
    {"GB/s", "gbs", offsetof(MapEntry, gbs)},
    {"of limit", "limit_pct", offsetof(MapEntry, limit_pct)},
    {"holds", "holds_bytes", offsetof(MapEntry, holds_bytes)},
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
    for (const MapEntry *entry = map->at; entry < map->at + map->count; entry++) {
        table_add_cell(&table, 0, entry->space);
        table_add_cell(&table, 1,
                       entry->step ? phrase("%s, step %zu", entry->level, entry->step + 1).text
                                   : entry->level);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            Formatter format = i < PLAIN_FIGURES ? format_figure : formatter_for(figures[i].key);
            table_add_cell(&table, table.key_columns + i,
                           format_if_known(figure_of(entry, i), format).text);
        }
    }
    return table;
}

char *map_legend(const MemoryMap *map) {
    size_t count = map->contended_count;
    return allocate_text(
        "Bandwidth is the best measured, which for DRAM may be of writes. For L1 and L2 it counts "
        "only what they served. A level holds the largest working set measured before latency "
        "steps up.%s%s",
        map->is_inferred ? " Levels are inferred from sizes where no counters were read." : "",
        count ? phrase(" It leaves out %zu contended row%s.", count, plural(count)).text : "");
}

void map_write_json(Json *json, const MemoryMap *map) {
    json_open(json, "memory_map", '[');
    for (const MapEntry *entry = map->at; entry < map->at + map->count; entry++) {
        json_open(json, NULL, '{');
        json_text(json, "space", entry->space);
        json_text(json, "level", entry->level);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            json_number(json, figures[i].key, figure_of(entry, i));
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}
