// The memory that the worker shares with its parent. It outlives the worker, so the parent knows
// what was finished and what was running when a worker dies.
#pragma once

#include "harness/measure/measurement.h"
#include "harness/support/text.h"

#include <membench/experiment.h>
#include <time.h>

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
