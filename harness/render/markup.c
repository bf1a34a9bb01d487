#include "harness/render/markup.h"

#include "harness/results/csv.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Writes one JSON object.

enum { JSON_FORMAT = 1 };

static void put_string(FILE *out, const char *text) {
    char *printable = make_printable(must_have(strdup(text)));
    fputc('"', out);
    for (const char *at = printable; *at; at++) {
        fprintf(out, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    }
    fputc('"', out);
    free(printable); // a comparison may write millions
}

static void begin_member(Json *json, const char *key) {
    fprintf(json->out, "%s\n%*s", json->has_member ? "," : "", 2 * json->depth, "");
    json->has_member = true;
    if (key) {
        put_string(json->out, key);
        fputs(": ", json->out);
    }
}

Json json_begin(FILE *out) {
    Json json = {out, 1, false};
    fputc('{', out);
    json_number(&json, "format", JSON_FORMAT);
    return json;
}

void json_open(Json *json, const char *key, char bracket) {
    begin_member(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_member = false;
}

void json_close(Json *json, char bracket) {
    json->depth--;
    if (json->has_member) {
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    }
    fprintf(json->out, json->depth ? "%c" : "%c\n", bracket);
    json->has_member = true;
}

void json_open_run(Json *json, const Row *any) {
    json_open(json, NULL, '{');
    json_text(json, "label", any->label);
    json_text(json, "gpu", any->gpu);
    json_text(json, "host", any->host);
    json_text(json, "uuid", any->uuid);
}

void json_write_runs(FILE *out, Groups runs, void (*write_run)(Json *json, Rows run)) {
    Json json = json_begin(out);
    json_open(&json, "runs", '[');
    for (const Rows *run = runs.at; run < runs.at + runs.count; run++) {
        Pool pool;
        pool_begin(&pool);
        json_open_run(&json, run->at[0]);
        write_run(&json, *run);
        json_close(&json, '}');
        pool_end(&pool);
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

void json_text(Json *json, const char *key, const char *text) {
    if (text && *text) {
        begin_member(json, key);
        put_string(json->out, text);
    }
}

void json_number(Json *json, const char *key, double number) {
    if (isfinite(number)) {
        begin_member(json, key);
        csv_write_number(json->out, number);
    }
}

void json_boolean(Json *json, const char *key, bool value) {
    begin_member(json, key);
    fputs(value ? "true" : "false", json->out);
}

void json_lines(Json *json, const char *key, const List *lines) {
    json_open(json, key, '[');
    for (size_t i = 0; i < lines->count; i++) {
        json_text(json, NULL, lines->items[i]);
    }
    json_close(json, ']');
}

// Writes text and tables as HTML.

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
