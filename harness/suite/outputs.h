// Memory on the GPU or the host that verification fills and reads.
#pragma once

#include "harness/core/match.h"

typedef struct {
    char *memory;
    size_t bytes;
    bool on_host;
} Buffer;

// Contents that are in memory, here and in a survey, are on the GPU.
void buffer_fill(Buffer buffer, MbElement element, Contents contents);

// Sets the survey's `actual`, and its `count` unless it has a stride.
Tally buffer_survey(Buffer buffer, Survey survey);

// What a case's launches write, and how that is reset for a launch that is checked.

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

// A hash of all outputs once the GPU is idle. It is the sum of two parts: that which the first call
// below leaves for meter_take_fingerprint, and that of the outputs on the host.
uint64_t outputs_fingerprint(const MbCase *c);
void outputs_queue_fingerprint(const MbCase *c);
uint64_t outputs_host_fingerprint(const MbCase *c);
