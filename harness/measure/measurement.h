// What is known of one case. It lives in memory shared with the parent process, so the text of its
// row points only at constants or into the struct itself.
#pragma once

#include "harness/measure/experiment.h"

#include <stdatomic.h>

typedef enum { STAGE_PENDING, STAGE_TIMED, STAGE_FINISHED } Stage;

typedef struct Measurement {
    _Atomic Stage stage;
    Row row;
    char level[32];
    char flags[64];
    char note[512];
    char expected[512];
} Measurement;

// Pending, with status "ok" and nothing measured.
void measurement_reset(Measurement *measurement);

// Finishes it as "skipped" or "failed" and drops its figures. The first reason given is kept.
void measurement_abandon(Measurement *measurement, const char *status, const char *reason);

// Adds a warning, and its reason unless that is NULL.
void measurement_flag(Measurement *measurement, const char *flag, const char *reason);
