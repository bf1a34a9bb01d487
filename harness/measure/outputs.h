// What a case's launches write, and how that is reset for a launch that is checked.
#pragma once

#include "harness/measure/buffer.h"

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
