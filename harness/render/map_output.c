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

// The memory map as a drawing: a tier of boxes for each step from the SM to DRAM.

enum { IN_SM, BETWEEN, IN_L2, IN_DRAM, TIER_COUNT };

static int tier_of(const MapEntry *entry) {
    return has_word("L1 shared", entry->level) ? IN_SM
           : same_text(entry->level, "L2")     ? IN_L2
           : same_text(entry->level, "DRAM")   ? IN_DRAM
                                               : BETWEEN;
}

// Global, texture and local memory are three ways into the same caches.
static Phrase box_of(const MapEntry *entry) {
    bool is_alone =
        has_word("global texture local", entry->space) || same_text(entry->space, entry->level);
    return is_alone ? phrase("%s", entry->level) : phrase("%s: %s", entry->space, entry->level);
}

static void put_path(FILE *out, const MapEntry *entry, bool names_space) {
    const Phrase parts[] = {
        entry->step ? step_name(entry->level, entry->step)
                    : phrase("%s", names_space ? entry->space : ""),
        isnan(entry->cycles) ? no_phrase : phrase("%s cycles", format_figure(entry->cycles).text),
        isnan(entry->gbs) ? no_phrase : phrase("%s GB/s", format_figure(entry->gbs).text),
    };
    fputs("<tr>", out);
    for (size_t i = 0; i < 3; i++) {
        html_element(out, i ? "td" : "td class=text", parts[i].text);
    }
}

static void put_box(FILE *out, const MemoryMap *map, const MapEntry *first, double size_bytes) {
    Phrase name = box_of(first);
    fputs("<div class=box>", out);
    html_element(out, "b", name.text);
    Bracket whole = first->level_holds, near = first->holds;
    if (!isnan(whole.low)) {
        html_element(out, "span", phrase(" holds %s", format_bracket(whole).text).text);
    } else if (size_bytes > 0) {
        html_element(out, "span", phrase(" %s", format_bytes(size_bytes).text).text);
    }
    if (!isnan(near.low) && near.low != whole.low) {
        html_element(out, "div", phrase("%s at its best latency", format_bracket(near).text).text);
    }
    fputs("<table>", out);
    for (const MapEntry *entry = first; entry < map->at + map->count; entry++) {
        if (same_text(box_of(entry).text, name.text)) {
            put_path(out, entry, has_word("global texture local", entry->space));
        }
    }
    fputs("</table></div>\n", out);
}

static bool opens_box(const MemoryMap *map, const MapEntry *entry) {
    const MapEntry *first = map->at;
    while (!same_text(box_of(first).text, box_of(entry).text)) {
        first++;
    }
    return first == entry;
}

void hierarchy_write(FILE *out, const MemoryMap *map, const Row *any) {
    const Phrase captions[TIER_COUNT] = {
        any->sm_count > 0
            ? phrase("In each of %.0f SMs, with rates for all together", any->sm_count)
            : phrase("In each SM"),
        phrase("Further from the SM"), phrase("Shared by all SMs"), phrase("Off the chip")};
    const double sizes[TIER_COUNT] = {[IN_L2] = any->l2_bytes, [IN_DRAM] = any->memory_bytes};
    fputs("<figure class=hierarchy>\n", out);
    for (int tier = 0; tier < TIER_COUNT; tier++) {
        bool is_open = false;
        for (const MapEntry *entry = map->at; entry < map->at + map->count; entry++) {
            if (tier_of(entry) != tier || !opens_box(map, entry)) {
                continue;
            }
            if (!is_open) {
                fprintf(out, "<div class=\"tier tier%d\">", tier);
                html_element(out, "p", captions[tier].text);
            }
            is_open = true;
            put_box(out, map, entry, sizes[tier]);
        }
        fputs(is_open ? "</div>\n" : "", out);
    }
    fputs("</figure>\n", out);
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
        json_text(json, "space", entry->space);
        json_text(json, "level", entry->level);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            json_number(json, figures[i].key, figure_of(entry, i));
        }
        json_number(json, "holds_bytes", entry->holds.low);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void maps_print(FILE *out, Groups runs) {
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
