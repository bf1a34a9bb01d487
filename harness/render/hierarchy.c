#include "harness/render/hierarchy.h"

#include "harness/data/meaning.h"
#include "harness/data/wording.h"
#include "harness/render/html.h"

#include <math.h>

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
