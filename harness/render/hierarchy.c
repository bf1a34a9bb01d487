// The memory hierarchy at a glance: a table for the terminal, and a drawing for the page.
#include "harness/render/output.h"

#include "harness/answers/side_by_side.h"
#include "harness/results/meaning.h"

#include <ctype.h>
#include <math.h>

enum { CAPACITY, LATENCY, RATE, FIGURES };
enum { IN_SM, BETWEEN, IN_L2, IN_DRAM, TIERS };

typedef struct {
    Phrase name;
    int tier;
    ShortText (*cells)[FIGURES]; // for each card; "" if unknown
} Level;

typedef struct {
    Level *at;
    size_t count, card_count;
} Levels;

static ShortText *cells_of(Levels *levels, Phrase name, int tier, size_t card) {
    size_t i = 0;
    while (i < levels->count && !same_text(levels->at[i].name.text, name.text)) {
        i++;
    }
    if (i == levels->count) {
        levels->at = pool_grow(levels->at, levels->count, sizeof(Level));
        levels->at[levels->count++] =
            (Level){name, tier, pool_zeroed(levels->card_count, sizeof *levels->at->cells)};
    }
    return levels->at[i].cells[card];
}

static int tier_of(const MapEntry *entry) {
    return has_word("L1 shared", entry->level) ? IN_SM
           : same_text(entry->level, "L2")     ? IN_L2
           : same_text(entry->level, "DRAM")   ? IN_DRAM
                                               : BETWEEN;
}

static Phrase name_level(const MapEntry *entry) {
    Phrase name = same_text(entry->space, "global")       ? phrase("%s", entry->level)
                  : same_text(entry->space, entry->level) ? phrase("%s memory", entry->space)
                  : same_text(entry->space, "shared")
                      ? phrase("shared memory in the %s", entry->level)
                      : phrase("%s %s", entry->space, entry->level);
    name.text[0] = (char)toupper((unsigned char)name.text[0]);
    return name;
}

static ShortText format_capacity(Bracket size) {
    return format_if_known(bracket_estimate(size), format_bytes);
}

// Texture and local memory reach the L2 and DRAM of global memory, and local memory its L1 too.
static bool is_known_from_global(const MemoryMap *map, const MapEntry *entry) {
    bool is_same_cache = same_text(entry->space, "local") ||
                         (same_text(entry->space, "texture") && tier_of(entry) != IN_SM);
    return is_same_cache && same_text(map->at->space, "global");
}

// Beside a run of a later revision, a rate would show a difference that is not the cards'.
static bool is_superseded(const Row *source, Groups runs) {
    for (const Rows *run = runs.at; source && run < runs.at + runs.count; run++) {
        for (size_t i = 0; i < run->count; i++) {
            if (same_text(run->at[i]->experiment, source->experiment) &&
                run->at[i]->revision > source->revision) {
                return true;
            }
        }
    }
    return false;
}

static void add_card(Levels *levels, Groups runs, size_t card) {
    Rows run = runs.at[card];
    MemoryMap map = memory_map_of(run);
    for (const MapEntry *entry = map.at; entry < map.at + map.count; entry++) {
        if (entry->step || is_known_from_global(&map, entry)) {
            continue;
        }
        Phrase name = name_level(entry);
        bool is_split = entry->level_holds.low > entry->holds.high;
        ShortText *cells =
            cells_of(levels, is_split ? phrase("%s, the SM's own partition", name.text) : name,
                     tier_of(entry), card);
        double bytes = driver_bytes(entry, run.at[0]);
        cells[CAPACITY] = isnan(bytes) ? format_capacity(entry->holds) : format_bytes(bytes);
        cells[LATENCY] = format_if_known(entry->cycles, format_figure);
        cells[RATE] = format_if_known(is_superseded(entry->bandwidth_row, runs) ? NAN : entry->gbs,
                                      format_figure);
        if (is_split) {
            cells_of(levels, phrase("%s, as a whole", name.text), tier_of(entry), card)[CAPACITY] =
                format_capacity(entry->level_holds);
        }
    }
}

static Levels levels_of(Groups runs) {
    Levels levels = {.card_count = runs.count};
    for (size_t i = 0; i < runs.count; i++) {
        add_card(&levels, runs, i);
    }
    return levels;
}

Table hierarchy_table(Groups runs) {
    const char *const headings[] = {"capacity", "cycles", "GB/s"};
    Levels levels = levels_of(runs);
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "level", ALIGN_LEFT);
    for (size_t i = 0; i < runs.count * FIGURES; i++) {
        table_add_column(&table, runs.at[i / FIGURES].at[0]->label, headings[i % FIGURES],
                         ALIGN_RIGHT);
    }
    for (size_t i = 0; i < TIERS * levels.count; i++) {
        const Level *level = &levels.at[i % levels.count];
        for (size_t j = 0; level->tier == (int)(i / levels.count) && j < table.column_count; j++) {
            table_add_cell(&table, j,
                           j ? level->cells[(j - 1) / FIGURES][(j - 1) % FIGURES].text
                             : level->name.text);
        }
    }
    return table;
}

static void put_box(FILE *out, const Level *level, size_t card_count) {
    const char *const units[] = {"", " cycles", " GB/s"};
    fputs("<div class=box>", out);
    html_element(out, "b", level->name.text);
    for (int figure = 0; figure < FIGURES; figure++) {
        Phrase all = no_phrase;
        const char *first = level->cells[0][figure].text;
        bool are_same = true;
        for (size_t i = 0; i < card_count; i++) {
            const char *cell = level->cells[i][figure].text;
            all = phrase("%s%s%s%s", all.text, before_figure(i), text_or(cell, "?"),
                         i && i + 1 == card_count ? ")" : "");
            are_same &= same_text(cell, first);
        }
        if (*first || !are_same) {
            html_element(out, "span",
                         phrase("%s%s", are_same ? first : all.text, units[figure]).text);
        }
    }
    fputs("</div>\n", out);
}

void hierarchy_write(FILE *out, Groups runs, bool names_card) {
    const char *const captions[TIERS] = {"In each SM. Rates are those of all SMs together",
                                         "Further from the SM", "Shared by all SMs",
                                         "Off the chip"};
    Levels levels = levels_of(runs);
    if (!levels.count) {
        return;
    }
    fputs("<figure class=hierarchy>", out);
    html_element(out, "h2",
                 phrase("Capacity, latency and rate of reads%s%s", names_card ? " on " : "",
                        names_card ? runs.at->at[0]->label : "")
                     .text);
    for (int tier = 0; tier < TIERS; tier++) {
        bool is_open = false;
        for (const Level *level = levels.at; level < levels.at + levels.count; level++) {
            if (level->tier != tier) {
                continue;
            }
            if (!is_open) {
                fprintf(out, "<div class=\"tier tier%d\">", tier);
                html_element(out, "p", captions[tier]);
            }
            is_open = true;
            put_box(out, level, runs.count);
        }
        fputs(is_open ? "</div>\n" : "", out);
    }
    fputs("</figure>\n", out);
}
