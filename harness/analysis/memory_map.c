#include "harness/analysis/memory_map.h"

#include "harness/analysis/levels.h"
#include "harness/analysis/matching.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>

// Levels that only an experiment knows come after L1.
static int level_rank(const char *level) {
    return same_text(level, "L1")     ? 0
           : same_text(level, "L2")   ? 2
           : same_text(level, "DRAM") ? 3
                                      : 1;
}

static void add_entry(MemoryMap *map, const Row *any, size_t step, const Plateau *plateau,
                      const Row *bandwidth) {
    MapEntry entry = {any->space, any->level, step, NAN, NAN, NAN, NAN, NAN};
    if (plateau) {
        entry.cycles = plateau->typical->value;
        entry.nanoseconds = entry.cycles / plateau->typical->clock_mhz * 1e3;
        entry.holds_bytes =
            plateau->steps && !same_text(any->level, "DRAM") ? plateau->last->x : NAN;
    }
    if (bandwidth) {
        entry.gbs = served_rate(bandwidth);
        entry.limit_pct = bandwidth->peak_pct * entry.gbs / bandwidth->value;
    }
    map->at = grow_by_one(map->at, map->count, sizeof entry);
    map->at[map->count++] = entry;
}

static void add_level(MemoryMap *map, Rows rows, const Plateaus *plateaus) {
    const Row *any = rows.at[0], *bandwidth = best_bandwidth(rows, any->level);
    size_t step = 0;
    for (const Plateau *plateau = plateaus->at; plateau < plateaus->at + plateaus->count;
         plateau++) {
        if (same_text(plateau->typical->level, any->level)) {
            add_entry(map, any, step, plateau, step ? NULL : bandwidth);
            step++;
        }
    }
    if (!step && bandwidth) {
        add_entry(map, any, 0, NULL, bandwidth);
    }
}

static bool belongs_in_map(const Row *row) {
    return *row->space && !is_contended(row);
}

MemoryMap memory_map_of(Rows run) {
    MemoryMap map = {0};
    Rows rows = rows_where(run, belongs_in_map);
    Groups spaces = group_rows(rows, BY_SPACE);
    for (const Rows *space = spaces.at; space < spaces.at + spaces.count; space++) {
        Plateaus plateaus = find_plateaus(*space);
        Groups levels = group_rows(*space, BY_LEVEL);
        for (int rank = 0; rank <= level_rank("DRAM"); rank++) {
            for (const Rows *level = levels.at; level < levels.at + levels.count; level++) {
                if (level_rank(level->at[0]->level) == rank) {
                    add_level(&map, *level, &plateaus);
                }
            }
        }
        free(levels.at);
    }
    for (size_t i = 0; i < rows.count; i++) {
        map.is_inferred |= has_word(rows.at[i]->flags, "inferred");
    }
    for (size_t i = 0; i < run.count; i++) {
        map.contended_count += *run.at[i]->space && is_contended(run.at[i]);
    }
    free(spaces.at);
    free(rows.at);
    return map;
}
