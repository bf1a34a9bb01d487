#include "harness/map/memory_map.h"

#include "harness/answers/analyses.h"
#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Bracket no_bracket = {NAN, NAN};
static const double WIDEST_BRACKET = 8; // a wider one gives no size
// A far partition takes about twice the near one's latency, and a miss in the TLB adds far less.
static const double LEAST_FAR_RATIO = 1.4;
static const double LEAST_WHOLE_RATIO = 1.5; // of the whole of L2 to its near part

double bracket_estimate(Bracket bracket) {
    return bracket.found ? bracket.found : round(sqrt(bracket.low * bracket.high));
}

Phrase format_bracket(Bracket bracket) {
    return isnan(bracket.low) ? no_phrase
                              : format_range((Range){bracket.low, bracket.high}, format_bytes);
}

double driver_bytes(const MapEntry *entry, const Row *any) {
    return entry->step                         ? NAN
           : same_text(entry->level, "shared") ? any->shared_bytes_per_sm
           : same_text(entry->level, "DRAM")   ? any->memory_bytes
                                               : NAN;
}

static Phrase as_word(const char *text) {
    Phrase word = phrase("%.60s", text);
    for (char *letter = word.text; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) ? (char)tolower((unsigned char)*letter) : '_';
    }
    return word;
}

Phrase name_parameter(const MapEntry *entry, const char *figure) {
    bool is_alone = same_text(entry->space, "global") || same_text(entry->space, entry->level);
    return phrase("%s%s%s.%s", is_alone ? "" : as_word(entry->space).text, is_alone ? "" : ".",
                  as_word(entry->level).text, as_word(figure).text);
}

static Bracket if_narrow(Bracket bracket) {
    return bracket.high <= bracket.low * WIDEST_BRACKET ? bracket : no_bracket;
}

static MapEntry *add_entry(MemoryMap *map, const char *space, const char *level) {
    map->at = pool_grow(map->at, map->count, sizeof *map->at);
    map->at[map->count] = (MapEntry){
        .space = space,
        .level = level,
        .cycles = NAN,
        .nanoseconds = NAN,
        .gbs = NAN,
        .limit_pct = NAN,
        .cycles_spread = EMPTY_RANGE,
        .gbs_interval = EMPTY_RANGE,
        .holds = no_bracket,
        .level_holds = no_bracket,
        .partitions = NAN,
        .partitions_range = EMPTY_RANGE,
    };
    return &map->at[map->count++];
}

// The first among those from `first` on, or NULL.
static MapEntry *find_entry(const MemoryMap *map, size_t first, size_t end, const char *level) {
    while (first < end && !same_text(map->at[first].level, level)) {
        first++;
    }
    return first < end ? &map->at[first] : NULL;
}

// `plateau` is the last of its level.
static void note_doubts(List *notes, const Plateau *plateau, bool has_search) {
    Phrase name = phrase("%s %s", plateau->last->space, plateau->level);
    Bracket whole = plateau->level_end;
    double declared = plateau->last->l2_bytes;
    if (isnan(plateau->end.low)) {
        list_add(notes, "No step ends %s, which holds at least %s.", name.text,
                 format_bytes(plateau->last->x).text);
    } else if (isnan(whole.low)) {
        list_add(notes, "The curve stops before DRAM, so %s may hold more than its %s.", name.text,
                 format_bracket(plateau->end).text);
    } else if (isnan(if_narrow(whole).low)) {
        if (!has_search) {
            list_add(notes,
                     "No clear step: %s ends somewhere from %s, with too few points between.",
                     name.text, format_bracket(whole).text);
        }
    } else if (whole.high != plateau->end.high) {
        list_add(notes,
                 "No clear step: %s holds %s, a rise so long that it may hide a mixed plateau.",
                 name.text, format_bracket(whole).text);
    } else if (same_text(plateau->level, "L2") &&
               (declared < whole.low * 0.9 || declared > whole.high * 1.1)) {
        list_add(notes, "The driver gives L2 as %s, but the timings of %s show %s.",
                 format_bytes(declared).text, plateau->last->experiment,
                 format_bracket(whole).text);
    }
}

// One SM gets one partition at the best latency, and all of them before it must go to DRAM.
static void count_partitions(MapEntry *first, const MapEntry *last, List *notes) {
    Bracket near = first->holds, whole = first->level_holds;
    if (isnan(near.low + whole.low)) {
        return;
    }
    // The step to DRAM is the lower of the two, so the curve shows it later after misses begin.
    const double lateness = 1.15;
    Range range = {fmax(2, ceil(whole.low / lateness / near.high)),
                   fmax(2, floor(whole.high / near.low))};
    if (last == first) {
        first->partitions = whole.high == near.high ? 1 : NAN;
    } else if (last->step > 1 || last->cycles < first->cycles * LEAST_FAR_RATIO) {
        list_add(notes,
                 "The steps within %s L2 are unlike those of partitions, so none are counted.",
                 first->space);
    } else if (range.high > range.low + 1 || range.low > MAX_PARTITIONS) {
        list_add(notes, "The brackets of %s L2 allow %.0f to %.0f partitions, so none are counted.",
                 first->space, range.low, range.high);
    } else {
        // The brackets cannot choose between two counts, and chips are divided in halves.
        first->partitions = fmod(range.low, 2) == 0 ? range.low : range.high;
        first->partitions_range = (Range){fmin(range.low, range.high), fmax(range.low, range.high)};
    }
}

static void note_curve(List *notes, const Plateaus *plateaus) {
    const Row *row = plateaus->at[0].first;
    if (plateaus->curve_count > 1) {
        list_add(notes, "Of %zu latency curves for %s, the map uses %s %s%s%s.",
                 plateaus->curve_count, row->space, row->experiment, row->variant,
                 *row->params ? " with " : "", row->params);
    }
    if (has_word("L2 DRAM", plateaus->at[0].level)) {
        list_add(notes, "The %s curve shows no level before %s, at %s. Add smaller working sets.",
                 row->space, plateaus->at[0].level, format_bytes(row->x).text);
    }
}

static void add_plateaus(MemoryMap *map, Rows space) {
    Plateaus plateaus = find_plateaus(space);
    size_t first = map->count;
    const char *name = space.at[0]->space;
    for (size_t i = 0; i < plateaus.count; i++) {
        const Plateau *plateau = &plateaus.at[i];
        MapEntry *entry = add_entry(map, name, plateau->level);
        entry->step = plateau->step;
        entry->latency_row = plateau->typical;
        entry->cycles = plateau->typical->value;
        entry->cycles_spread = plateau->cycles;
        entry->nanoseconds = entry->cycles / plateau->typical->clock_mhz * 1e3;
        // DRAM and shared memory are no caches: they have nothing to step up to.
        if (same_text(plateau->level, "DRAM") || same_text(plateau->level, name)) {
            continue;
        }
        entry->holds = if_narrow(plateau->end);
        if (i + 1 == plateaus.count || !same_text(plateau[1].level, plateau->level)) {
            MapEntry *level = find_entry(map, first, map->count, plateau->level);
            level->level_holds = if_narrow(plateau->level_end);
            note_doubts(&map->notes, plateau,
                        find_reading(&map->readings, name_parameter(level, "bytes").text));
            if (same_text(plateau->level, "L2")) {
                count_partitions(level, entry, &map->notes);
            }
        }
    }
    if (plateaus.count) {
        note_curve(&map->notes, &plateaus);
    }
}

// A reference is never a winner. That leaves out fills and copies, whose rates are not of reads.
static void add_bandwidths(MemoryMap *map, Rows space, size_t first) {
    size_t end = map->count;
    Rows ranked = rows_where(space, is_rankable);
    Groups levels = group_rows(ranked, BY_LEVEL);
    for (const Rows *level = levels.at; level < levels.at + levels.count; level++) {
        const Row *best = best_bandwidth(*level);
        if (!best) {
            continue;
        }
        MapEntry *entry = find_entry(map, first, end, best->level);
        entry = entry ? entry : add_entry(map, best->space, best->level);
        entry->bandwidth_row = best;
        entry->gbs = served_rate(best);
        double share = entry->gbs / best->value;
        entry->gbs_interval = (Range){best->low * share, best->high * share};
        entry->limit_pct = best->peak_pct * share;
    }
}

// Other names take the place of the empty one, in alphabetical order.
static int compare_names(const char *a, const char *b, const char *const *order) {
    int ranks[2] = {0};
    for (int i = 0; order[i]; i++) {
        ranks[0] = same_text(order[i], a) || (!*order[i] && !ranks[0]) ? i + 1 : ranks[0];
        ranks[1] = same_text(order[i], b) || (!*order[i] && !ranks[1]) ? i + 1 : ranks[1];
    }
    return ranks[0] != ranks[1] ? ranks[0] - ranks[1] : strcmp(a, b);
}

static int compare_spaces(const void *a, const void *b) {
    static const char *const order[] = {"global", "texture", "local", "shared", "constant", "", 0};
    return compare_names(((const Rows *)a)->at[0]->space, ((const Rows *)b)->at[0]->space, order);
}

static int compare_levels(const void *first, const void *second) {
    static const char *const order[] = {"shared", "L1", "", "L2", "DRAM", 0};
    const MapEntry *a = first, *b = second;
    int difference = compare_names(a->level, b->level, order);
    return difference ? difference : (int)a->step - (int)b->step;
}

// False if there is no such reading.
static bool take_size(MemoryMap *map, const MapEntry *entry, const char *figure, Bracket *size) {
    const double leeway = 1.15;
    const NamedReading *named = find_reading(&map->readings, name_parameter(entry, figure).text);
    if (!named) {
        return false;
    }
    double found = named->reading.value;
    if (found * leeway < size->low || found > size->high * leeway) {
        list_add(&map->notes, "%s gives %s as %s, but %s shows %s.", named->source->experiment,
                 named->name, format_bytes(found).text, entry->latency_row->experiment,
                 format_bracket(*size).text);
    }
    *size = (Bracket){named->reading.low, named->reading.high, found};
    return true;
}

static void check_partitions(MemoryMap *map, const MapEntry *entry) {
    double surveyed = NAN;
    for (size_t i = 0; i < map->readings.sms.count; i++) {
        surveyed = fmax(surveyed, row_figure(map->readings.sms.at[i], "partition"));
    }
    if (same_text(entry->space, "global") && islessgreater(surveyed, entry->partitions)) {
        list_add(&map->notes,
                 "The curve of %s shows %g partition%s of L2, but the SMs fall into %g.",
                 entry->latency_row->experiment, entry->partitions,
                 entry->partitions > 1 ? "s" : "", surveyed);
    }
}

// Searches and surveys are finer than a fixed ladder on one SM. `entry` is its level's first.
static void take_readings(MemoryMap *map, MapEntry *entry) {
    MapEntry *last = entry;
    while (last + 1 < map->at + map->count && last[1].step) {
        last++;
    }
    bool has_whole = take_size(map, entry, "bytes", &entry->level_holds);
    bool has_near = take_size(map, entry, "near_bytes", &entry->holds);
    // A sparse curve may miss the mixed plateau. Its only one then ends with the near part.
    if (has_whole && (last != entry || !has_near)) {
        last->holds = entry->level_holds;
    } else if (has_whole && entry->level_holds.low > LEAST_WHOLE_RATIO * entry->holds.high) {
        list_add(&map->notes,
                 "The curve has no point on the mixed plateau of %s %s, which ends at %s.",
                 entry->space, entry->level, format_bracket(entry->level_holds).text);
    }
    check_partitions(map, entry);
    const NamedReading *latency =
        find_reading(&map->readings, name_parameter(entry, "latency_cycles").text);
    if (latency) {
        entry->cycles = latency->reading.value;
        entry->nanoseconds = entry->cycles / latency->source->clock_mhz * 1e3;
    }
}

// A kernel that skips work has the best rate, whereas latencies do not compete.
static bool is_unverified_rate(const Row *row) {
    return is_unverified(row) && measures(row, MB_BANDWIDTH);
}

static const struct {
    bool (*applies)(const Row *);
    const char *flag;
} left_out[] = {
    {is_contended, "contended"}, {is_over_limit, "over-limit"}, {is_unverified_rate, "unverified"}};

static bool belongs_in_map(const Row *row) {
    bool belongs = *row->space;
    for (size_t kind = 0; belongs && kind < COUNT_OF(left_out); kind++) {
        belongs = !left_out[kind].applies(row);
    }
    return belongs;
}

static void note_conditions(List *notes, Rows run) {
    if (run.count && run.at[0]->extent.is_unfinished) {
        list_add(notes, "Warning: %s.", describe_extent(run.at[0]).text);
    }
    bool is_inferred = false;
    for (size_t i = 0; i < run.count; i++) {
        is_inferred |= belongs_in_map(run.at[i]) && has_word(run.at[i]->flags, "inferred");
    }
    if (is_inferred) {
        list_add(notes, "Levels are inferred from sizes where no counters were read.");
    }
    for (size_t kind = 0; kind < COUNT_OF(left_out); kind++) {
        size_t count = 0;
        for (size_t i = 0; i < run.count; i++) {
            count += *run.at[i]->space && left_out[kind].applies(run.at[i]);
        }
        if (count) {
            list_add(notes, "The map leaves out %zu %s row%s.", count, left_out[kind].flag,
                     plural(count));
        }
    }
}

MemoryMap memory_map_of(Rows run) {
    MemoryMap map = {0};
    map.readings = readings_of(run, &map.notes);
    Rows rows = rows_where(run, belongs_in_map);
    Groups spaces = group_rows(rows, BY_SPACE);
    if (spaces.count) {
        qsort(spaces.at, spaces.count, sizeof *spaces.at, compare_spaces);
    }
    for (const Rows *space = spaces.at; space < spaces.at + spaces.count; space++) {
        size_t first = map.count;
        add_plateaus(&map, *space);
        add_bandwidths(&map, *space, first);
        if (map.count > first) {
            qsort(map.at + first, map.count - first, sizeof *map.at, compare_levels);
        }
    }
    for (size_t i = 0; i < map.count; i++) {
        if (!map.at[i].step) {
            take_readings(&map, &map.at[i]);
        }
    }
    note_conditions(&map.warnings, run);
    for (size_t i = 0; i < map.warnings.count; i++) {
        list_add_once(&map.notes, map.warnings.items[i]);
    }
    return map;
}
