// A point whose inputs are on the GPU, and the steps that each of its cases goes through.
// Steps return false if the GPU is lost; the ledger then holds the cause.
#pragma once

#include "harness/measure/holdings.h"
#include "harness/measure/ledger.h"
#include "harness/measure/plan.h"

typedef struct {
    Ledger *ledger;
    const PlannedPoint *planned;
    const Experiment *experiment;
    Point point;
    Holdings holdings;
    Case cases[MAX_VARIANTS];
    double launch_us[MAX_VARIANTS]; // roughly, once known
    bool is_postponed;              // it did not fit, and may once other points are released
} LivePoint;

LivePoint *live_point_create(Ledger *ledger, const PlannedPoint *planned, uint32_t seed);
void live_point_free(LivePoint *live);

// Sets up the inputs, and launches and verifies each case once. What does not fit in memory is
// skipped, or with `may_postpone` leaves the point postponed.
bool live_point_verify(LivePoint *live, bool may_postpone);

// Whether the case is still to be measured: not skipped, failed or finished.
bool live_case_is_open(const LivePoint *live, size_t index);

// Blames the case for what follows, restores its state, and puts the caches as the experiment asks.
void live_case_prepare(LivePoint *live, size_t index);

// Waits for the GPU, and on an error abandons the case.
bool live_case_settle(LivePoint *live, size_t index);
