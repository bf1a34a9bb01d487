// Memory on the GPU or the host that verification fills and reads.
#pragma once

#include "harness/measure/survey.h"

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
