#include "harness/analysis/parameters.h"

#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name, *unit;
    Column column;
} driver_figures[] = {
    {"sm.count", "", NUMBER_COLUMN_OF(sm_count)},
    {"sm.threads", "", NUMBER_COLUMN_OF(threads_per_sm)},
    {"sm.registers", "", NUMBER_COLUMN_OF(registers_per_sm)},
    {"shared.bytes", MB_BYTES, NUMBER_COLUMN_OF(shared_bytes_per_sm)},
    {"shared.bytes_per_block", MB_BYTES, NUMBER_COLUMN_OF(shared_bytes_per_block)},
    {"l2.driver_bytes", MB_BYTES, NUMBER_COLUMN_OF(l2_bytes)},
    {"dram.bytes", MB_BYTES, NUMBER_COLUMN_OF(memory_bytes)},
    {"dram.peak_gbs", "GB/s", NUMBER_COLUMN_OF(dram_peak_gbs)},
};

static void add(Parameters *all, Phrase name, const char *unit, double value, Range range,
                const Row *source) {
    if (!isfinite(value)) {
        return;
    }
    all->at = grow_by_one(all->at, all->count, sizeof *all->at);
    all->at[all->count++] = (Parameter){
        allocate_text("%s", name.text),
        unit,
        value,
        fmin(range.low, value),
        fmax(range.high, value),
        source ? source->experiment : NULL,
    };
}

static Phrase as_word(const char *text) {
    Phrase word = phrase("%.60s", text);
    for (char *letter = word.text; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) ? (char)tolower((unsigned char)*letter) : '_';
    }
    return word;
}

// l1.bytes, texture.l1.bytes, constant.l1_5.bytes, shared.read_gbs
static Phrase name_of(const MapEntry *entry, const char *figure) {
    bool is_alone = same_text(entry->space, "global") || same_text(entry->space, entry->level);
    return phrase("%s%s%s.%s", is_alone ? "" : as_word(entry->space).text, is_alone ? "" : ".",
                  as_word(entry->level).text, figure);
}

static void add_size(Parameters *all, const MapEntry *entry, const char *figure, Bracket size) {
    add(all, name_of(entry, figure), MB_BYTES, bracket_middle(size), (Range){size.low, size.high},
        entry->latency_row);
}

static void add_level(Parameters *all, const MapEntry *entry) {
    add_size(all, entry, "bytes", entry->level_holds);
    if (same_text(entry->level, "L2")) {
        add_size(all, entry, "near_bytes", entry->holds);
        add(all, name_of(entry, "partitions"), "", entry->partitions, entry->partitions_range,
            entry->latency_row);
    }
    add(all, name_of(entry, "latency_cycles"), "cycles", entry->cycles, entry->cycles_spread,
        entry->latency_row);
    add(all, name_of(entry, "read_gbs"), "GB/s", entry->gbs, entry->gbs_interval,
        entry->bandwidth_row);
}

Parameters parameters_of(const MemoryMap *map, const Row *any) {
    Parameters all = {0};
    for (size_t i = 0; i < map->count; i++) {
        const MapEntry *entry = &map->at[i];
        if (!entry->step) {
            add_level(&all, entry);
            continue;
        }
        Phrase figure =
            phrase("%s_cycles", as_word(step_name(entry->level, entry->step).text).text);
        add(&all, name_of(entry, figure.text), "cycles", entry->cycles, entry->cycles_spread,
            entry->latency_row);
    }
    for (size_t i = 0; i < COUNT_OF(driver_figures); i++) {
        add(&all, phrase("%s", driver_figures[i].name), driver_figures[i].unit,
            row_number(any, &driver_figures[i].column), EMPTY_RANGE, NULL);
    }
    return all;
}

void parameters_free(Parameters *parameters) {
    for (size_t i = 0; i < parameters->count; i++) {
        free(parameters->at[i].name);
    }
    free(parameters->at);
}
