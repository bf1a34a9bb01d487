// Writes one JSON object. Each `key` is NULL inside a list.
#pragma once

#include "harness/data/rows.h"
#include "harness/support/list.h"

#include <stdio.h>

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
