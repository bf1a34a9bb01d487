// A point whose inputs are on the GPU, and the steps that its cases go through. A step returns
// false if the GPU is lost; the shared state then holds the cause.
#pragma once

#include "harness/core/device.h"
#include "harness/core/sampler.h"
#include "harness/suite/case.h"
#include "harness/suite/measurement.h"

// --- baseline.c: for `match_baseline`. Each function may fail or skip the case ---

// Begins as {0}; the owner frees `references`.
typedef struct {
    Reference **references;
    size_t count;
    bool is_known;  // the references hold its results
    bool has_rival; // another variant was held against them
    Phrase doubt;   // why a match would prove nothing, or ""
} Baseline;

// Makes room for the baseline's results, and saves what its set-up left in the outputs.
void baseline_make_references(MbCase *c);

// Gives each output its reference, before the case's first launch.
void baseline_pair(Baseline *baseline, MbCase *c);

// Takes the baseline's results after a launch on poison, and then after one on numbers.
void baseline_learn(Baseline *baseline, MbCase *c, Start start);

void baseline_match(Baseline *baseline, MbCase *c, Start start);

// --- point.c ---

typedef struct ActivePoint {
    SharedState *shared;
    const PlannedPoint *planned;
    PointData data;
    Baseline baseline;
    bool is_lost;      // a sample has lost the GPU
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

// The case as the sampler takes it, in its present shape.
Subject subject_of(MbCase *c);

// Waits for the GPU, and on an error abandons the case.
bool active_case_settle(ActivePoint *point, MbCase *c);

// --- verification.c: a launch on reset outputs, for a case that has not ended ---

// Also finds out how the case treats its outputs, and keeps the baseline's results.
bool verify_first_launch(ActivePoint *point, MbCase *c);

bool verify_new_shape(ActivePoint *point, MbCase *c);
bool verify_launch(ActivePoint *point, MbCase *c, Start start);

// Resets the outputs and their guards, and runs `prepare`.
void begin_checked_launch(MbCase *c, Start start);

// Checks what the launches that are queued write.
bool verify_outputs(ActivePoint *point, MbCase *c, Start start);

// Flags a case that passed, if a wrong kernel would have passed too.
void flag_if_unverified(const ActivePoint *point, MbCase *c);

// --- audit.c: whether the timed launches did the work of the verified ones ---

// Verifies an open case again after its samples. If its launches do less when they are repeated, it
// sets the point's `is_timed_singly`, and the samples of the point are void. False if the GPU is
// lost.
bool audit_samples(ActivePoint *point, MbCase *c, Sampler *sampler);

// --- timing.c ---

// Leaves each open case tuned, timed and verified again. False if the GPU is lost.
// A probe takes longer than many a point, so neighbours share the one between them: `last`, which
// is zero if there is none.
bool time_point(ActivePoint *point, ClockProbe *last);

// Turns the time of one launch into the unit. Figures that kernels report pass unchanged.
Estimate estimate_in_unit(Estimate sampled, MbQuantity quantity, double work);

// Keeps an idle GPU busy until it has raised its clock, and gives the last probe.
ClockProbe wake_up(const MbDevice *device);

// --- batch.c ---

// Timed points that wait for their counters. A profiling session costs far more
// than a launch in it, so points stay on the GPU until many can be counted together.

enum { MAX_BATCH_POINTS = 512 };

typedef struct {
    ActivePoint *points[MAX_BATCH_POINTS];
    size_t count;
    List left_out;  // counters that this card refuses; kept for later batches
    List warned_of; // metrics that had no value; likewise
} Batch;

// Takes over the point.
void batch_add(Batch *batch, ActivePoint *point);
bool batch_is_full(const Batch *batch);

// Whether counting it now costs less than counting it with the next experiment. Every pass repeats
// all its cases, and more counters take more passes.
bool batch_is_worth_counting(const Batch *batch, const MbExperiment *next);

// Tries the counters of the open GPU. If they cannot be read, the problem gives cause and remedy.
bool counters_open(Problem *problem);

// Reads the counters and weighs the evidence. False, with the cause, if the profiler or the GPU
// gave up.
bool batch_count(Batch *batch, Problem *problem);

// Finishes the cases, with or without counters, and releases the points.
void batch_finish(Batch *batch);
