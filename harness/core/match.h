// A result that others must match, and what a match would prove.
#pragma once

#include "harness/core/meter.h"

typedef struct {
    void *memory; // on the GPU
    size_t bytes;
    MbTolerance tolerance;
    bool is_in_place; // launches read this output too
    Contents start;   // what it holds before a launch where poison will not do
} Reference;

size_t element_count(const Reference *reference);

// The declared one, or else the default for its type.
double relative_tolerance(MbTolerance tolerance);

// Sets the tolerance that suits the result, which is now in its memory.
MbDoubt reference_settle(MbMeter *meter, Reference *reference, bool may_be_zero);

// These lack only `actual`. The second reads a few thousand words, as floats.
Survey survey_against(const Reference *reference);
Survey survey_of_sample(size_t bytes);

// The value of one element, wherever it is.
double element_at(MbMeter *meter, const void *memory, MbElement element, size_t index);
