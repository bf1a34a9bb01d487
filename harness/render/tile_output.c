// What `bench tile` prints.
#include "harness/render/pattern_output.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const Tile *tile;
    const Patterns *patterns;
    Rows rows;
} Search;

static const Pattern *pattern_at(Search search, size_t layout, size_t access) {
    return &search.patterns->at[layout * search.tile->access_count + access];
}

static const Row *row_at(Search search, size_t layout, size_t access) {
    return find_variant(search.rows, pattern_at(search, layout, access)->name);
}

static double measured_at(Search search, size_t layout, size_t access) {
    return measured_cost(pattern_at(search, layout, access), row_at(search, layout, access));
}

static Phrase name_layout(const Tile *tile, const Layout *layout) {
    return layout->swizzle_count    ? phrase("swizzled")
           : is_plain(tile, layout) ? phrase("plain")
                                    : phrase("padded by %u", layout->pitch - tile->columns);
}

static Phrase answer_of(Search search) {
    const Tile *tile = search.tile;
    const Layout *best = tile->layouts;
    double more_bytes =
        (double)best->bytes - (double)tile->rows * tile->columns * tile->element_bytes;
    Phrase cost = more_bytes ? phrase("takes %s more", format_bytes(more_bytes).text)
                             : phrase("takes no more memory");
    Phrase advice = is_plain(tile, best)  ? phrase("Keep the plain layout")
                    : best->swizzle_count ? phrase("Swizzle the tile")
                                          : phrase("Pad each row to %u elements", best->pitch);
    for (size_t j = 0; j < tile->access_count; j++) {
        if (!prediction_holds(pattern_at(search, 0, j), row_at(search, 0, j))) {
            return phrase("This GPU does not confirm the predicted layout: choose by the measured "
                          "wavefronts.");
        }
    }
    if (has_conflicts(tile, best)) {
        return phrase(
            "%s. No layout that was tried is free of conflicts, and this one has the fewest.",
            advice.text);
    }
    return is_plain(tile, best)
               ? phrase("%s: it is free of conflicts.", advice.text)
               : phrase("%s: that is free of conflicts, and %s.", advice.text, cost.text);
}

static List details_of(Search search) {
    const Tile *tile = search.tile;
    List lines = {0};
    bool has_plain = false, is_confirmed = search.rows.count;
    for (size_t i = 0; i < tile->layout_count; i++) {
        has_plain |= is_plain(tile, &tile->layouts[i]);
        for (size_t j = 0; search.rows.count && j < tile->access_count; j++) {
            const Row *row = row_at(search, i, j);
            Phrase what = phrase("%s, %.100s", name_layout(tile, &tile->layouts[i]).text,
                                 tile->accesses[j].text);
            if (isnan(measured_at(search, i, j))) {
                list_add(&lines, "Not measured (%s): %s.", what.text,
                         row ? row->note : "it was not run");
            } else if (!prediction_holds(pattern_at(search, i, j), row)) {
                list_add(&lines,
                         "The measurement stands (%s): it differs from the prediction of %s.",
                         what.text, format_cost(tile->layouts[i].costs[j].actual).text);
            }
        }
    }
    if (is_confirmed && !lines.count) {
        list_add(&lines, "The GPU confirms each of these figures.");
    }
    if (!has_plain) {
        list_add(&lines, "The plain layout is left out, as its rows would misalign a wide access.");
    }
    return lines;
}

static Table cost_table(Search search) {
    const Tile *tile = search.tile;
    Table table = {.key_columns = 1};
    table_add_column(&table, "", "wavefronts per request", ALIGN_LEFT);
    table_add_column(&table, "", "ideal", ALIGN_RIGHT);
    for (size_t j = 0; j < tile->access_count; j++) {
        const TileAccess *access = &tile->accesses[j];
        table_add_cell(&table, 0,
                       pool_text("%s%s%s", access->text,
                                 access->warps ? phrase(", warp < %u", access->warps).text : "",
                                 access->loops ? phrase(", k < %u", access->loops).text : ""));
        table_add_cell(&table, 1, format_cost(tile->layouts->costs[j].ideal).text);
    }
    table_add_cell(&table, 0, "bytes of the tile");
    table_add_cell(&table, 1, "");
    for (size_t i = 0; i < tile->layout_count; i++) {
        const Layout *layout = &tile->layouts[i];
        size_t column = table_add_column(&table, "", name_layout(tile, layout).text, ALIGN_RIGHT);
        for (size_t j = 0; j < tile->access_count; j++) {
            bool holds = prediction_holds(pattern_at(search, i, j), row_at(search, i, j));
            table_add_cell(
                &table, column,
                format_cost(holds ? layout->costs[j].actual : measured_at(search, i, j)).text);
        }
        table_add_cell(&table, column, format_whole((double)layout->bytes).text);
    }
    return table;
}

void tile_print(FILE *out, const Tile *tile, const Patterns *patterns, Rows rows) {
    Search search = {tile, patterns, rows};
    const Layout *best = tile->layouts;
    Table table = cost_table(search);
    List details = details_of(search);
    print_wrapped(out, "",
                  pool_text("A %ux%u tile of %u-byte elements: %s", tile->rows, tile->columns,
                            tile->element_bytes, describe_source(rows).text));
    fputc('\n', out);
    print_wrapped(out, "", answer_of(search).text);
    fputc('\n', out);
    table_print(out, &table);
    print_lines(out, "  ", &details);
    fprintf(out, "\n  __shared__ __align__(16) T tile[%" PRIu64 "];\n",
            best->bytes / tile->element_bytes);
    fprintf(out, "  __device__ int tile_index(int row, int col) { return %s; }\n",
            layout_index(best).text);
    if (*layout_as_cute(best).text) {
        fprintf(
            out,
            "  composition(%s{}, Layout<Shape<Int<%u>,Int<%u>>, Stride<Int<%u>,_1>>{}) // CuTe\n",
            layout_as_cute(best).text, tile->rows, tile->columns, best->pitch);
    }
}

static void write_layout(Json *json, Search search, size_t i) {
    const Tile *tile = search.tile;
    const Layout *layout = &tile->layouts[i];
    json_open(json, NULL, '{');
    json_text(json, "name", name_layout(tile, layout).text);
    json_text(json, "index", layout_index(layout).text);
    json_text(json, "cute", layout_as_cute(layout).text);
    json_number(json, "bytes", (double)layout->bytes);
    json_boolean(json, "conflict_free", !has_conflicts(tile, layout));
    double costs[3][MOST_TILE_ACCESSES];
    bool is_measured = true;
    for (size_t j = 0; j < tile->access_count; j++) {
        costs[0][j] = layout->costs[j].actual;
        costs[1][j] = layout->costs[j].ideal;
        costs[2][j] = measured_at(search, i, j);
        is_measured &= !isnan(costs[2][j]);
    }
    const char *const keys[] = {"wavefronts", "ideal_wavefronts", "measured_wavefronts"};
    for (size_t key = 0; key < COUNT_OF(keys) - !is_measured; key++) {
        json_open(json, keys[key], '[');
        for (size_t j = 0; j < tile->access_count; j++) {
            json_number(json, NULL, costs[key][j]);
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

void tile_write_json(FILE *out, const Tile *tile, const Patterns *patterns, Rows rows) {
    Search search = {tile, patterns, rows};
    List details = details_of(search);
    Json json = json_begin(out);
    json_source(&json, rows);
    json_text(&json, "answer", answer_of(search).text);
    json_lines(&json, "details", &details);
    json_open(&json, "layouts", '[');
    for (size_t i = 0; i < tile->layout_count; i++) {
        write_layout(&json, search, i);
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
