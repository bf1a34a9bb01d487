// What is known of one case. It lives in memory shared with the parent process, so the text of its
// row points only at constants or into the struct itself.
#pragma once

#include "harness/results/rows.h"
#include "harness/suite/descriptor.h"

#include <stdatomic.h>

typedef enum { STAGE_PENDING, STAGE_TIMED, STAGE_FINISHED } Stage;

typedef struct {
    char level[32], flags[128], why_name[96], shape[SHAPE_TEXT_BYTES];
    char note[512], expected[1024], figures[2048];
} RowText;

typedef struct {
    _Atomic Stage stage;
    bool is_omitted; // see mb_omit
    Row row;
    RowText text;
} Measurement;

// Sets or appends to a member of RowText. What does not fit is cut.
#define SET_TEXT(measurement, name, ...)                                                           \
    ((measurement)->text.name[0] = '\0', ADD_TEXT(measurement, name, "", __VA_ARGS__))
#define ADD_TEXT(measurement, name, separator, ...)                                                \
    add_row_text((measurement)->text.name, sizeof(measurement)->text.name, separator, __VA_ARGS__)
void add_row_text(char *text, size_t bytes, const char *separator, const char *format, ...)
    PRINTF_LIKE(4);

// Pending, with status "ok" and nothing measured.
void measurement_reset(Measurement *measurement);
void measurement_copy(Measurement *to, const Measurement *from);
bool measurement_has_row(const Measurement *measurement); // finished, and not omitted

// Finishes it as "skipped" or "failed" and drops its figures. The first reason given is kept.
void measurement_abandon(Measurement *measurement, const char *status, const char *reason);

// Adds a warning, and its reason unless that is NULL.
void measurement_flag(Measurement *measurement, const char *flag, const char *reason);

// Into the column of that name, or else into `figures`. Fails the case if they are full.
void measurement_set_figure(Measurement *measurement, const char *name, double value);
