#include "harness/render/json.h"

#include "harness/data/csv_write.h"
#include "harness/support/memory.h"
#include "harness/support/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JSON_FORMAT = 1 };

static void put_string(FILE *out, const char *text) {
    char *printable = make_printable(must_have(strdup(text)));
    fputc('"', out);
    for (const char *at = printable; *at; at++) {
        fprintf(out, strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    }
    fputc('"', out);
    free(printable);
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
        json_open_run(&json, run->at[0]);
        write_run(&json, *run);
        json_close(&json, '}');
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
