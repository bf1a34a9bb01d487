// Draws which lane takes which word: on a terminal, and on the page.
#include "harness/render/pattern_output.h"

#include <inttypes.h>

enum { MOST_PRINTED_ROWS = 4, SECTOR_WORDS = MB_SECTOR_BYTES / BANK_BYTES };

static bool is_wasteful(const Request *request) {
    Cost cost = request_cost(request);
    return cost.actual > cost.ideal;
}

// The first lane, with a + if others take the word too.
static ShortText name_lanes(uint32_t lanes) {
    ShortText name = {""};
    if (lanes) {
        append_text(name.text, sizeof name.text, "%d%s", __builtin_ctz(lanes),
                    lanes & (lanes - 1) ? "+" : "");
    }
    return name;
}

static bool is_sector_used(const PictureRow *row, unsigned word) {
    uint32_t lanes = 0;
    for (unsigned i = 0; i < SECTOR_WORDS; i++) {
        lanes |= row->lanes[word - word % SECTOR_WORDS + i];
    }
    return lanes;
}

static bool wastes_word(const Request *request, const PictureRow *row, unsigned word) {
    return !is_on_chip(request->access) && !row->lanes[word] && is_sector_used(row, word);
}

static const char *caption_of(const Request *request) {
    return request->access.space == IN_SHARED
               ? "Each row is a wavefront, and shows the lane that each bank serves"
           : is_on_chip(request->access)
               ? "Each row is a line of 128 bytes, and shows the lane that takes each word"
               : "Each row is a line of 128 bytes: the lane that takes each word, or - for a word "
                 "moved in vain";
}

static void print_row(FILE *out, const Request *request, const PictureRow *row) {
    char line[4 * BANKS] = "";
    for (unsigned word = 0; word < BANKS; word++) {
        const char *cell = wastes_word(request, row, word) ? "-" : ".";
        append_text(line, sizeof line, "%-3s", text_or(name_lanes(row->lanes[word]).text, cell));
    }
    int length = 3 * BANKS;
    while (line[length - 1] == ' ') {
        length--;
    }
    fprintf(out, "    %.*s\n", length, line);
}

// In shared memory it starts with the first wavefront that another must wait for.
void request_print(FILE *out, const Request *request) {
    if (!is_wasteful(request)) {
        return;
    }
    Picture picture = request_picture(request);
    bool is_shared = request->access.space == IN_SHARED;
    size_t first = 0;
    while (is_shared && picture.count > MOST_PRINTED_ROWS && !picture.rows[first + 1].is_waiting) {
        first++;
    }
    fprintf(out, "  %s:\n    ", caption_of(request));
    for (unsigned word = 0; word < BANKS; word += SECTOR_WORDS) {
        Phrase label =
            is_shared ? phrase("bank %u", word) : phrase("sector %u", word / SECTOR_WORDS);
        fprintf(out, word + SECTOR_WORDS < BANKS ? "%-24s" : "%s\n", label.text);
    }
    size_t shown = 0;
    for (; first + shown < picture.count && shown < MOST_PRINTED_ROWS; shown++) {
        print_row(out, request, &picture.rows[first + shown]);
    }
    if (shown < picture.count) {
        fprintf(out, "    and %zu more\n", picture.count - shown);
    }
}

static void put_picture(FILE *out, const Row *row, const Request *request) {
    Picture picture = request_picture(request);
    Cost cost = request_cost(request);
    bool is_shared = request->access.space == IN_SHARED;
    fputs("<figure class=request><figcaption>", out);
    html_element(out, "code", row->variant);
    fprintf(out, ": its worst request takes %.0f %s, where %.0f would do. %s.</figcaption>\n",
            cost.actual, cost_units(request->access.space), cost.ideal, caption_of(request));
    fprintf(out, "<div class=scroll><table><tr><th>%s", is_shared ? "bank" : "byte");
    for (unsigned word = 0; word < BANKS; word += is_shared ? 1 : SECTOR_WORDS) {
        fprintf(out, is_shared ? "<th>%u" : "<th colspan=8>sector %u",
                is_shared ? word : word / SECTOR_WORDS);
    }
    for (const PictureRow *line = picture.rows; line < picture.rows + picture.count; line++) {
        fprintf(out, "\n<tr><th>%" PRIu64, line->label);
        for (unsigned word = 0; word < BANKS; word++) {
            const char *kind = line->lanes[word] ? line->is_waiting ? " class=waits" : " class=used"
                               : wastes_word(request, line, word) ? " class=waits"
                                                                  : "";
            fprintf(out, "<td%s>%s", kind,
                    wastes_word(request, line, word) ? "-" : name_lanes(line->lanes[word]).text);
        }
    }
    fputs("\n</table></div></figure>\n", out);
}

void requests_write_html(FILE *out, Rows rows) {
    Groups variants = group_rows(rows, BY_VARIANT | BY_PARAMS | BY_X);
    for (size_t i = 0; i < variants.count; i++) {
        const Row *row = variants.at[i].at[0];
        Request request;
        if (request_parse(&request, row->request) && is_wasteful(&request)) {
            put_picture(out, row, &request);
        }
    }
}
