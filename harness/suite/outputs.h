// Memory on the GPU or the host that verification fills and reads.
#pragma once

#include "harness/core/survey.h"

typedef struct {
    char *memory;
    size_t bytes;
    bool on_host;
} Buffer;

// Contents that are in memory, here and in a survey, are on the GPU.
void buffer_fill(Buffer buffer, MbElement element, Contents contents);

// Sets the survey's `count` and `actual`.
Tally buffer_survey(Buffer buffer, Survey survey);

// The same for a few thousand words of it, read as floats.
Tally buffer_sample(Buffer buffer, size_t *count);

// The value of one element, wherever it is.
double element_at(const void *memory, MbElement element, size_t index);

// What a case's launches write, and how that is reset for a launch that is checked.

// The baseline's result in one output.
typedef struct {
    void *memory; // on the GPU
    size_t bytes;
    MbTolerance tolerance;
    bool is_in_place; // launches read this output too
    Contents start;   // what it holds before a launch where poison will not do
} Reference;

typedef struct {
    Buffer buffer;
    MbTolerance tolerance; // as declared
    bool is_inherited;     // from set_up_point
    Reference *reference;  // NULL if it is not matched against the baseline's
} Output;

// Poison shows what a launch leaves unwritten, unless 0xFF is the right result. A launch on numbers
// shows that too, but a `verify` hook expects poison.
typedef enum { ON_POISON, ON_NUMBERS } Start;

void outputs_inherit(MbCase *c, const MbCase *all);

bool has_output_in_place(const MbCase *c);

// What the output holds when such a launch begins, unless `prepare` writes it.
Contents output_start(const MbCase *c, const Output *output, Start start);
void outputs_reset(MbCase *c, Start start);

uint64_t outputs_fingerprint(const MbCase *c);
bool is_blank(Buffer buffer); // its words are poison, NaN or infinite
