// A point whose inputs are on the GPU, and the steps that each of its cases goes through.
// Steps return false if the GPU is lost; the shared state then holds the cause.
#pragma once

#include "harness/measure/baseline.h"
#include "harness/measure/shared_state.h"

// A launch this long spends under 1% of its time filling the caches.
enum { SELF_WARMING_US = 3000 };

typedef struct {
    SharedState *shared;
    const PlannedPoint *planned;
    PointData data;
    BaselineOutput baseline;
    bool is_postponed; // it did not fit, and may once other points are released
    bool may_defer;    // earlier variants hold memory that the one being set up may not need
    size_t case_count;
    MbCase cases[];
} ActivePoint;

#define FOR_EACH_CASE(c, point)                                                                    \
    for (MbCase * (c) = (point)->cases; (c) < (point)->cases + (point)->case_count; (c)++)

ActivePoint *active_point_create(SharedState *shared, const Plan *plan, const PlannedPoint *planned,
                                 uint32_t seed);
void active_point_free(ActivePoint *point);

// Sets up the inputs, and launches and verifies each case once. What does not fit in memory is
// skipped, or with `may_postpone` leaves the point postponed. A case may also be deferred.
bool active_point_set_up(ActivePoint *point, bool may_postpone);

// Launches an open case on poisoned output, and fails it if the result is wrong.
bool active_case_verify(ActivePoint *point, MbCase *c);

// Each does what the one before it does, and more. They blame the case for what follows, run its
// `prepare` hook, and put the caches as the experiment asks.
void active_case_blame(ActivePoint *point, MbCase *c);
void active_case_restore_state(ActivePoint *point, MbCase *c);
void active_case_prepare(ActivePoint *point, MbCase *c);

// Waits for the GPU, and on an error abandons the case.
bool active_case_settle(ActivePoint *point, MbCase *c);
