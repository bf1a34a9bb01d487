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
    Baseline baseline;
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

bool active_case_goes_on(const ActivePoint *point, const MbCase *c); // open, and not postponed

// Blames the case for what follows.
void active_case_blame(ActivePoint *point, MbCase *c);

// Runs a step, which may be NULL, if the case goes on, and settles it.
bool active_case_step(ActivePoint *point, MbCase *c, void (*step)(MbCase *c));

// Empties L2 of what other cases left there, unless the case starts cold anyway. Streaming accesses
// hit such lines but would never bring them in, so no number of the case's own launches does this.
void active_case_forget_others(MbCase *c);

// Blames the case, runs its `prepare` hook, and puts the caches as the experiment asks.
void active_case_prepare(ActivePoint *point, MbCase *c);

// Waits for the GPU, and on an error abandons the case.
bool active_case_settle(ActivePoint *point, MbCase *c);
