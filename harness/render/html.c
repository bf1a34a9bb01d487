#include "harness/render/html.h"

#include <string.h>

void html_text(FILE *out, const char *text) {
    for (; *text; text++) {
        fprintf(out, strchr("&<>\"", *text) ? "&#%d;" : "%c", *text);
    }
}

void html_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    html_text(out, text);
    fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html_list(FILE *out, const char *class_name, const List *lines) {
    if (lines->count) {
        fprintf(out, "<ul class=%s>\n", class_name);
        for (size_t i = 0; i < lines->count; i++) {
            html_element(out, "li", lines->items[i]);
        }
        fputs("</ul>\n", out);
    }
}

static void put_heading(FILE *out, const Table *table) {
    fputs("<thead>", out);
    if (table_has_captions(table)) {
        fputs("<tr>", out);
        for (size_t i = 0; i < table->column_count; i += table_caption_span(table, i)) {
            fprintf(out, "<th colspan=%zu%s>", table_caption_span(table, i),
                    *table->columns[i].caption ? " class=caption" : "");
            html_text(out, table->columns[i].caption);
        }
    }
    fputs("\n<tr>", out);
    for (size_t i = 0; i < table->column_count; i++) {
        fputs(table->columns[i].alignment == ALIGN_RIGHT ? "<th>" : "<th class=text>", out);
        html_text(out, table->columns[i].heading);
    }
    fputs("\n<tbody>\n", out);
}

// Cells and lines need no end tags, which would double the page.
void html_table(FILE *out, Table table) {
    if (table_line_count(&table)) {
        fputs("<div class=scroll><table>", out);
        put_heading(out, &table);
        for (size_t line = 0; line < table_line_count(&table); line++) {
            fputs("<tr>", out);
            for (size_t i = 0; i < table.column_count; i++) {
                fputs(table.columns[i].alignment == ALIGN_RIGHT ? "<td>" : "<td class=text>", out);
                html_text(out, table_cell(&table, i, line, 0));
            }
            fputc('\n', out);
        }
        fputs("</table></div>\n", out);
    }
    table_truncate(&table, 0);
}

static void put_svg_url(FILE *out, const char *svg) {
    fputs("data:image/svg+xml,", out);
    for (int byte; (byte = (unsigned char)*svg); svg++) {
        // A URL drops tabs and line ends, which here separate attributes.
        byte = byte < ' ' ? ' ' : byte;
        fprintf(out, byte > '~' || strchr("\"%#&<>", byte) ? "%%%02X" : "%c", byte);
    }
}

static void put_image(FILE *out, const char *class_name, const char *svg, const char *description) {
    fprintf(out, "<img class=%s alt=\"", class_name);
    html_text(out, description);
    fputs("\" src=\"", out);
    put_svg_url(out, svg);
    fputs("\">\n", out);
}

void html_svg(FILE *out, const char *wide, const char *narrow, const char *description) {
    put_image(out, "wide", wide, description);
    put_image(out, "narrow", narrow, description);
}
