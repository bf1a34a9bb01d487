// Timed points that wait for their counters. A profiling session costs far more
// than a launch in it, so points stay on the GPU until many can be counted together.
#pragma once

#include "harness/measure/active_point.h"

enum { MAX_BATCH_POINTS = 512 };

typedef struct {
    ActivePoint *points[MAX_BATCH_POINTS];
    size_t count;
    List refused; // counters that this card does not give; kept for later batches
} Batch;

// Takes over the point.
void batch_add(Batch *batch, ActivePoint *point);
bool batch_is_full(const Batch *batch);

// Whether counting it now costs less than counting it with the next experiment. Every pass repeats
// all its cases, and more counters take more passes.
bool batch_is_worth_counting(const Batch *batch, const MbExperiment *next);

// Reads the counters and weighs the evidence. False, with the cause, if the profiler or the GPU
// gave up.
bool batch_count(Batch *batch, Problem *problem);

// Finishes the cases, with or without counters, and releases the points.
void batch_finish(Batch *batch);
