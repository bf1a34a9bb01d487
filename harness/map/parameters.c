// The hardware's parameters: how they are read from rows, and their names.
#include "harness/map/memory_map.h"

#include "harness/answers/analyses.h"
#include "harness/answers/script.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The parameters that experiments declare with `as NAME` in their analyses.

const NamedReading *find_reading(const Readings *readings, const char *name) {
    for (size_t i = 0; i < readings->count; i++) {
        if (same_text(readings->at[i].name, name)) {
            return &readings->at[i];
        }
    }
    return NULL;
}

// What a GPU cannot run is no news, and neither is a case that the run did not ask for.
static bool came_to_nothing(const Row *row) {
    return is_failed(row) || has_word(row->flags, "no-step");
}

static void note_absence(List *notes, const Finding *finding, const Decision *decision) {
    const Row *cause =
        first_where(rows_asked_about(&finding->question, decision->rows), came_to_nothing);
    const char *outcome = text_or(decision->outcome.name, "");
    const char *reason = cause                              ? cause->note
                         : has_word("flat rising", outcome) ? "its curve has no clear step"
                                                            : "";
    if (*reason) {
        list_add(notes, "%s is absent: %s.", finding->parameter, reason);
    }
}

static void take_reading(Readings *readings, List *notes, const Finding *finding, Rows rows) {
    Decision decision = finding_decide(finding, rows);
    const Outcome *outcome = &decision.outcome;
    if (!outcome->reading.unit || !isfinite(outcome->reading.value)) {
        note_absence(notes, finding, &decision);
        return;
    }
    readings->at = pool_grow(readings->at, readings->count, sizeof *readings->at);
    readings->at[readings->count++] =
        (NamedReading){finding->parameter, outcome->reading, outcome->a};
    if (is_refuted(outcome->a) || is_refuted(outcome->b)) {
        list_add(notes, "The counters refute a case behind %s.", finding->parameter);
    }
    bool gives_sms = finding->analysis == &chip_analysis && !readings->sms.count;
    for (size_t i = 0; gives_sms && i < decision.rows.count; i++) {
        const Row *row = decision.rows.at[i];
        if (same_text(row->variant, outcome->a->variant) &&
            same_text(row->params, outcome->a->params)) {
            rows_append(&readings->sms, row);
        }
    }
}

// With points missing, a step would be found in the wrong place.
static void read_experiment(Readings *readings, List *notes, Rows rows) {
    Rows sorted = rows_in_standard_order(rows);
    const char *fault = first_where(rows, is_contended)    ? "contended"
                        : first_where(rows, is_over_limit) ? "faster than the hardware allows"
                                                           : NULL;
    Script script;
    script_parse(&script, sorted.at[0]->analysis, &(Problem){""});
    if (fault && script_gives_parameters(&script)) {
        list_add(notes, "The map leaves out %s, which was %s.", rows.at[0]->experiment, fault);
    }
    for (size_t i = 0; !fault && i < script.count; i++) {
        const Finding *finding = &script.at[i];
        if (finding->parameter && !find_reading(readings, finding->parameter)) {
            take_reading(readings, notes, finding, sorted);
        }
    }
}

static int by_experiment(const void *a, const void *b) {
    return strcmp(((const Rows *)a)->at[0]->experiment, ((const Rows *)b)->at[0]->experiment);
}

Readings readings_of(Rows run, List *notes) {
    Readings readings = {0};
    Groups experiments = group_rows(run, BY_EXPERIMENT);
    if (experiments.count) {
        qsort(experiments.at, experiments.count, sizeof *experiments.at, by_experiment);
    }
    for (size_t i = 0; i < experiments.count; i++) {
        read_experiment(&readings, notes, experiments.at[i]);
    }
    return readings;
}

// The hardware's parameters under the names that programs read, such as l2.near_bytes.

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

static Parameter make_parameter(const char *name, const char *unit, double value, Range range,
                                const Row *source) {
    return (Parameter){
        pool_text("%s", name),
        unit,
        value,
        fmin(range.low, value),
        fmax(range.high, value),
        source ? source->experiment : NULL,
    };
}

static void add(Parameters *all, Phrase name, const char *unit, double value, Range range,
                const Row *source) {
    if (isfinite(value)) {
        all->at = pool_grow(all->at, all->count, sizeof *all->at);
        all->at[all->count++] = make_parameter(name.text, unit, value, range, source);
    }
}

static void add_size(Parameters *all, const MapEntry *entry, const char *figure, Bracket size) {
    add(all, name_parameter(entry, figure), MB_BYTES, bracket_estimate(size),
        (Range){size.low, size.high}, entry->latency_row);
}

// All spaces share one L2, so only the first that shows its size gives it.
static void add_level(Parameters *all, const MapEntry *entry, bool *has_l2_size) {
    if (!same_text(entry->level, "L2")) {
        add_size(all, entry, "bytes", entry->level_holds);
    } else if (!*has_l2_size) {
        add_size(all, entry, "bytes", entry->level_holds);
        add_size(all, entry, "near_bytes", entry->holds);
        add(all, name_parameter(entry, "partitions"), "", entry->partitions,
            entry->partitions_range, entry->latency_row);
        *has_l2_size = !isnan(entry->level_holds.low);
    }
    add(all, name_parameter(entry, "latency_cycles"), "cycles", entry->cycles, entry->cycles_spread,
        entry->latency_row);
    add(all, name_parameter(entry, "read_gbs"), "GB/s", entry->gbs, entry->gbs_interval,
        entry->bandwidth_row);
}

// It replaces what a latency curve gave under its name, and else follows its kin: those whose names
// agree up to the last dot.
static void add_reading(Parameters *all, const NamedReading *named) {
    const char *dot = strrchr(named->name, '.');
    size_t kin_length = dot ? (size_t)(dot - named->name) + 1 : 0, place = all->count;
    Reading reading = named->reading;
    Parameter added = make_parameter(named->name, reading.unit, reading.value,
                                     (Range){reading.low, reading.high}, named->source);
    for (size_t i = 0; i < all->count; i++) {
        if (same_text(all->at[i].name, added.name)) {
            all->at[i] = added;
            return;
        }
        place = strncmp(all->at[i].name, added.name, kin_length) == 0 ? i + 1 : place;
    }
    all->at = pool_grow(all->at, all->count, sizeof added);
    memmove(all->at + place + 1, all->at + place, (all->count++ - place) * sizeof added);
    all->at[place] = added;
}

Parameters parameters_of(const MemoryMap *map, const Row *any) {
    Parameters all = {0};
    bool has_l2_size = false;
    for (size_t i = 0; i < map->count; i++) {
        const MapEntry *entry = &map->at[i];
        if (!entry->step) {
            add_level(&all, entry, &has_l2_size);
            continue;
        }
        Phrase figure = is_mixed_plateau(entry->level, entry->step)
                            ? phrase("far_plateau_cycles")
                            : phrase("%s_cycles", step_name(entry->level, entry->step).text);
        add(&all, name_parameter(entry, figure.text), "cycles", entry->cycles, entry->cycles_spread,
            entry->latency_row);
    }
    for (size_t i = 0; i < map->readings.count; i++) {
        add_reading(&all, &map->readings.at[i]);
    }
    for (size_t i = 0; i < COUNT_OF(driver_figures); i++) {
        add(&all, phrase("%s", driver_figures[i].name), driver_figures[i].unit,
            row_number(any, &driver_figures[i].column), EMPTY_RANGE, NULL);
    }
    return all;
}
