// What is known of one case. It lives in memory shared with the parent process, so the text of its
// row points only at constants or into the struct itself.
#pragma once

#include "harness/results/rows.h"
#include "harness/suite/descriptor.h"
#include "harness/support/text.h"

#include <membench/experiment.h>
#include <stdatomic.h>
#include <time.h>

typedef enum { STAGE_PENDING, STAGE_TIMED, STAGE_FINISHED } Stage;

typedef struct {
    char level[32], flags[128], why_name[96], shape[SHAPE_TEXT_BYTES], kernel[128];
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

// The memory that the worker shares with its parent. It outlives the worker, so the parent knows
// what was finished and what was running when a worker dies.

typedef enum { COUNTERS_AUTO, COUNTERS_ON, COUNTERS_OFF } CounterMode;

// The time until which a worker has the host link to itself.
typedef _Atomic double LinkTurn;

typedef struct {
    const char *device; // an index, or the start of a UUID
    uint32_t seed;
    CounterMode counters;
    bool profile;          // launch each case once, and measure nothing
    double stall_seconds;  // how long one step may take before the worker is given up
    double driver_seconds; // the same outside any case, if that is longer
    LinkTurn *link_turn;   // shared with the workers of other GPUs; NULL if there are none
} Settings;

typedef struct {
    MbDevice device;
    atomic_int device_count;
    time_t created;
    Row status; // has STATUS_COLUMNS
    ShortText driver_version;
    atomic_bool has_started; // the device is described, and measuring has begun
    bool is_taken;           // the device could not be opened, as another process holds it
    atomic_ulong heartbeat;
    size_t first_active, active_count; // the cases to blame if the worker dies now
    bool is_in_profiler;
    bool counters_are_lost;
    Problem cause; // why the worker stopped early
    size_t case_count;
    Measurement measurements[];
} SharedState;

SharedState *shared_state_create(size_t case_count);
void shared_state_free(SharedState *shared);

// Notes what the worker turns to next, and shows the parent that it is alive.
void shared_state_work_on(SharedState *shared, size_t first_case, size_t case_count);

// True, after a warning, if the run goes on without them. Else `cause` becomes the shared state's.
bool give_up_counters(SharedState *shared, const Settings *settings, const char *cause);
