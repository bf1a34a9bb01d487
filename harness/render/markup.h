// Writes JSON and HTML.
#pragma once

#include "harness/render/table.h"
#include "harness/results/rows.h"
#include "harness/support/memory.h"

#include <stdio.h>

// Writes one JSON object. Each `key` is NULL inside a list.

typedef struct {
    FILE *out;
    int depth;
    bool has_member; // the innermost object or list
} Json;

// Opens the object, with its "format". json_close(json, '}') ends it.
Json json_begin(FILE *out);

// `bracket` is that of an object or of a list.
void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);

// Opens a run's object, with what names the run.
void json_open_run(Json *json, const Row *any);

// A whole object that has only `runs`. `write_run` adds to each run's object.
void json_write_runs(FILE *out, Groups runs, void (*write_run)(Json *json, Rows run));

// What was not measured is absent: these two leave out NULL, "" and what is not finite.
void json_text(Json *json, const char *key, const char *text);
void json_number(Json *json, const char *key, double number);

void json_boolean(Json *json, const char *key, bool value);
void json_lines(Json *json, const char *key, const List *lines);

// Writes text and tables as HTML. All text is escaped here.

// Safe in an element and in a double-quoted attribute.
void html_text(FILE *out, const char *text);

// `tag` may carry attributes: "p class=note".
void html_element(FILE *out, const char *tag, const char *text);

// An item for each line. Nothing if there are none.
void html_list(FILE *out, const char *class_name, const List *lines);

// Nothing if it has no lines.
void html_table(FILE *out, Table table);

// The SVG text, embedded. As an image it can neither run a script nor clash with another's ids.
// A narrow screen shows `narrow`.
void html_svg(FILE *out, const char *wide, const char *narrow, const char *description);
