#include "harness/render/table.h"

#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <ctype.h>
#include <string.h>

// Sentences on a terminal.

// The bytes at the start of `text` that make one line of at most `room` columns.
static size_t first_line_bytes(const char *text, size_t room) {
    size_t last_space = 0;
    size_t columns = 0;
    size_t end = 0;
    for (; text[end] && text[end] != '\n'; end++) {
        // A figure stays with its unit: 16 KiB, 3229 GB/s.
        bool before_unit =
            end && isdigit((unsigned char)text[end - 1]) && isupper((unsigned char)text[end + 1]);
        if (text[end] == ' ' && !before_unit) {
            last_space = end;
        }
        if (!continues_character(text[end]) && ++columns > room) {
            return last_space ? last_space : end;
        }
    }
    return end;
}

void print_wrapped(FILE *out, const char *lead, const char *text) {
    size_t indent = strlen(lead);
    bool starts_line = true;
    while (*text) {
        size_t bytes = first_line_bytes(text, LINE_COLUMNS - indent);
        fprintf(out, "%*s%.*s\n", (int)indent, starts_line ? lead : "", (int)bytes, text);
        text += bytes;
        starts_line = *text == '\n';
        text += *text == '\n' || *text == ' ';
    }
}

void print_hanging(FILE *out, size_t columns, const char *text) {
    for (size_t indent = 0; *text; indent = 4) {
        size_t bytes = first_line_bytes(text, columns - indent);
        fprintf(out, "%*s%.*s\n", (int)indent, "", (int)bytes, text);
        text += bytes;
        text += *text == ' ' || *text == '\n';
    }
}

void print_lines(FILE *out, const char *lead, const List *lines) {
    for (size_t i = 0; i < lines->count; i++) {
        print_wrapped(out, lead, lines->items[i]);
    }
}

// A table of text, built a column at a time, for the terminal or the page.

enum { GAP = 2, FOLD_GAP = 3, SHORTEST_FOLD = 8 };

size_t table_add_column(Table *table, const char *caption, const char *heading,
                        Alignment alignment) {
    table->columns = pool_grow(table->columns, table->column_count, sizeof(TableColumn));
    table->columns[table->column_count] = (TableColumn){
        .caption = pool_text("%s", caption),
        .heading = pool_text("%s", heading),
        .alignment = alignment,
    };
    return table->column_count++;
}

void table_add_cell(Table *table, size_t column, const char *text) {
    TableColumn *target = &table->columns[column];
    target->cells = pool_grow(target->cells, target->cell_count, sizeof *target->cells);
    target->cells[target->cell_count++] = pool_text("%s", text);
}

size_t table_line_count(const Table *table) {
    return table->column_count ? table->columns[0].cell_count : 0;
}

bool table_has_captions(const Table *table) {
    return table->column_count &&
           (*table->columns[0].caption || table_caption_span(table, 0) < table->column_count);
}

size_t table_caption_span(const Table *table, size_t first) {
    size_t end = first;
    while (end < table->column_count &&
           same_text(table->columns[end].caption, table->columns[first].caption)) {
        end++;
    }
    return end - first;
}

const char *table_cell(const Table *table, size_t column, size_t line, size_t top_line) {
    const TableColumn *source = &table->columns[column];
    if (line >= source->cell_count || (source->alignment == ALIGN_SECTION && line > top_line &&
                                       same_text(source->cells[line], source->cells[line - 1]))) {
        return "";
    }
    return source->cells[line];
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

// Each with the gap before it.
static size_t *measure_columns(const Table *table) {
    size_t *widths = pool_zeroed(table->column_count, sizeof *widths);
    for (size_t first = 0, end = 0; first < table->column_count; first = end) {
        end = first + table_caption_span(table, first);
        size_t span_width = 0;
        for (size_t i = first; i < end; i++) {
            const TableColumn *column = &table->columns[i];
            widths[i] = GAP + text_columns(column->heading);
            for (size_t line = 0; line < column->cell_count; line++) {
                widths[i] = larger(widths[i], GAP + text_columns(column->cells[line]));
            }
            span_width += widths[i];
        }
        size_t caption_width = GAP + text_columns(table->columns[first].caption);
        widths[first] += larger(caption_width, span_width) - span_width;
    }
    if (table->section_lines) {
        widths[0] = 0;
    }
    return widths;
}

static size_t sum(const size_t *widths, size_t first, size_t end) {
    size_t total = 0;
    for (size_t i = first; i < end; i++) {
        total += widths[i];
    }
    return total;
}

bool table_fits(const Table *table) {
    return sum(measure_columns(table), 0, table->column_count) <= LINE_COLUMNS;
}

// One part of a table being printed: the key columns, then those from `first` to `end`.
typedef struct {
    FILE *out;
    const Table *table;
    const size_t *widths;
    size_t first, end;
    size_t owed_spaces; // written only before text, so that no line ends in spaces
} Part;

static void put_cell(Part *part, const char *text, size_t width, Alignment alignment) {
    size_t used = GAP + text_columns(text);
    size_t padding = larger(width, used) - used;
    part->owed_spaces += GAP + (alignment == ALIGN_RIGHT ? padding : 0);
    if (*text) {
        fprintf(part->out, "%*s%s", (int)part->owed_spaces, "", text);
        part->owed_spaces = 0;
    }
    part->owed_spaces += alignment == ALIGN_RIGHT ? 0 : padding;
}

static void put_captions(Part *part) {
    part->owed_spaces += sum(part->widths, 0, part->table->key_columns);
    for (size_t i = part->first, end = 0; i < part->end; i = end) {
        end = i + table_caption_span(part->table, i);
        end = end < part->end ? end : part->end;
        const char *caption = part->table->columns[i].caption;
        size_t width = sum(part->widths, i, end);
        // A rule to the left of the caption shows which columns it spans.
        size_t used = GAP + text_columns(caption) + 1;
        char rule[LINE_COLUMNS] = "";
        if (*caption && end - i > 1 && width > used && width - used < sizeof rule - 1) {
            memset(rule, '-', width - used);
            rule[width - used] = ' ';
        }
        put_cell(part, phrase("%s%s", rule, caption).text, width,
                 part->table->columns[i].alignment);
    }
}

enum { CAPTION_LINE = -2, HEADING_LINE = -1 };

static void put_line(Part *part, long line, size_t top_line) {
    const Table *table = part->table;
    if (line == CAPTION_LINE) {
        put_captions(part);
        return;
    }
    const char *section = line < 0 ? "" : table_cell(table, 0, top_line + (size_t)line, top_line);
    if (table->section_lines && *section) {
        fprintf(part->out, "%*s%s\n", GAP, "", section);
    }
    for (size_t i = table->section_lines; i < part->end; i++) {
        if (i < table->key_columns || i >= part->first) {
            const char *text = line == HEADING_LINE
                                   ? table->columns[i].heading
                                   : table_cell(table, i, top_line + (size_t)line, top_line);
            put_cell(part, text, part->widths[i], table->columns[i].alignment);
        }
    }
}

static void print_part(Part *part, size_t width) {
    size_t line_count = table_line_count(part->table);
    bool has_sections = part->table->columns[0].alignment == ALIGN_SECTION;
    size_t folds = has_sections ? 1 : (LINE_COLUMNS + FOLD_GAP) / (width + FOLD_GAP);
    folds = larger(1, folds < line_count / SHORTEST_FOLD ? folds : line_count / SHORTEST_FOLD);
    size_t fold_lines = (line_count + folds - 1) / folds;
    long first_line = table_has_captions(part->table) ? CAPTION_LINE : HEADING_LINE;
    for (long line = first_line; line < (long)fold_lines; line++) {
        part->owed_spaces = 0;
        for (size_t fold = 0; fold < folds; fold++) {
            put_line(part, line, fold * fold_lines);
            part->owed_spaces += FOLD_GAP;
        }
        fputc('\n', part->out);
    }
}

void table_print(FILE *out, const Table *table) {
    size_t *widths = measure_columns(table);
    Part part = {.out = out, .table = table, .widths = widths, .end = table->key_columns};
    while (part.end < table->column_count) {
        part.first = part.end;
        size_t width = sum(widths, 0, table->key_columns) + widths[part.end++];
        while (part.end < table->column_count && width + widths[part.end] <= LINE_COLUMNS) {
            width += widths[part.end++];
        }
        if (part.first > table->key_columns) {
            fputc('\n', out);
        }
        print_part(&part, width);
    }
}
