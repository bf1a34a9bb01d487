#include "harness/results/memory_map.h"

#include "harness/results/levels.h"
#include "harness/results/ranking.h"
#include "harness/results/wording.h"
#include "harness/support/memory.h"

#include <stdlib.h>

static const char *const spaces[] = {"global", "texture", "local", "shared", "constant"};
static const char *const levels[] = {"L1", "L1.5", "shared", "cluster", "L2", "DRAM"};

enum { CYCLES, NANOSECONDS, BANDWIDTH, SHARE, CAPACITY, FIGURE_COUNT };
static const char *const headings[FIGURE_COUNT] = {"cycles", "ns", "GB/s", "of limit", "holds"};

// What one run found for one space.
typedef struct {
    Plateaus plateaus;
    const Row *bandwidth[COUNT_OF(levels)];
} SpaceMap;

static SpaceMap map_space(Rows run, const char *space) {
    SpaceMap map = {0};
    Rows rows = {0};
    for (size_t i = 0; i < run.count; i++) {
        if (same_text(run.at[i]->space, space)) {
            rows_append(&rows, run.at[i]);
        }
    }
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        map.bandwidth[level] = best_bandwidth(rows, levels[level]);
    }
    map.plateaus = find_plateaus(rows);
    free(rows.at);
    return map;
}

static const Plateau *nth_plateau(const SpaceMap *map, size_t level, size_t nth) {
    for (size_t i = 0; i < map->plateaus.count; i++) {
        if (same_text(map->plateaus.at[i].typical->level, levels[level]) && nth-- == 0) {
            return &map->plateaus.at[i];
        }
    }
    return NULL;
}

static void add_figures(Table *table, size_t first_column, const Plateau *plateau,
                        const Row *bandwidth) {
    ShortText figures[FIGURE_COUNT] = {0};
    if (plateau) {
        const Row *typical = plateau->typical;
        figures[CYCLES] = format_figure(typical->value);
        figures[NANOSECONDS] =
            format_if_known(typical->value / typical->clock_mhz * 1e3, format_figure);
        if (plateau->steps && !same_text(typical->level, "DRAM")) {
            figures[CAPACITY] = format_bytes(plateau->last->x);
        }
    }
    if (bandwidth) {
        figures[BANDWIDTH] = format_figure(bandwidth->value);
        figures[SHARE] = format_if_known(bandwidth->peak_pct / 100, format_percent);
    }
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        table_add_cell(table, first_column + i, figures[i].text);
    }
}

// Adds the line for a level's nth plateau, if any run has something to put on it.
static bool add_line(Table *table, const char *space, size_t level, size_t nth,
                     const SpaceMap *maps, size_t run_count) {
    bool known = false;
    for (size_t run = 0; run < run_count; run++) {
        known |= nth_plateau(&maps[run], level, nth) || (nth == 0 && maps[run].bandwidth[level]);
    }
    if (!known) {
        return false;
    }
    table_add_cell(table, 0, space);
    table_add_cell(table, 1,
                   nth ? phrase("%s, step %zu", levels[level], nth + 1).text : levels[level]);
    for (size_t run = 0; run < run_count; run++) {
        add_figures(table, table->key_columns + run * FIGURE_COUNT,
                    nth_plateau(&maps[run], level, nth), nth ? NULL : maps[run].bandwidth[level]);
    }
    return true;
}

Table memory_map_table(Groups runs) {
    Table table = {.key_columns = 2};
    table_add_column(&table, "", "space", ALIGN_SECTION);
    table_add_column(&table, "", "level", ALIGN_LEFT);
    for (size_t run = 0; run < runs.count; run++) {
        for (size_t i = 0; i < FIGURE_COUNT; i++) {
            table_add_column(&table, runs.count > 1 ? runs.at[run].at[0]->label : "", headings[i],
                             ALIGN_RIGHT);
        }
    }
    SpaceMap *maps = allocate_zeroed(runs.count, sizeof *maps);
    for (size_t space = 0; space < COUNT_OF(spaces); space++) {
        for (size_t run = 0; run < runs.count; run++) {
            maps[run] = map_space(runs.at[run], spaces[space]);
        }
        for (size_t level = 0; level < COUNT_OF(levels); level++) {
            for (size_t nth = 0; add_line(&table, spaces[space], level, nth, maps, runs.count);) {
                nth++;
            }
        }
    }
    free(maps);
    return table;
}

#define LEGEND                                                                                     \
    "Bandwidth is the best measured. A level holds the largest working set measured before "       \
    "latency steps up.\n"

const char *memory_map_legend(Rows rows) {
    for (size_t i = 0; i < rows.count; i++) {
        if (*rows.at[i]->space && has_word(rows.at[i]->flags, "inferred")) {
            return LEGEND "Levels are inferred from sizes where no counters were read.\n";
        }
    }
    return LEGEND;
}

void memory_map_print_rows(FILE *out, Rows run) {
    Table table = memory_map_table((Groups){&run, 1});
    if (table_line_count(&table)) {
        fputs("Memory map\n\n", out);
        table_print(out, &table);
        fputc('\n', out);
        print_wrapped(out, "  ", memory_map_legend(run));
        fputc('\n', out);
    }
    table_truncate(&table, 0);
}

void memory_map_print(FILE *out, const Row *rows, size_t count) {
    Rows run = rows_of(rows, count);
    memory_map_print_rows(out, run);
    free(run.at);
}
