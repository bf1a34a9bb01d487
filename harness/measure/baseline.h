// Holds each variant's output against the baseline's, for experiments with `match_baseline`.
#pragma once

#include "harness/measure/case.h"

// A copy of the baseline's output on the host. Begins as {0}; the owner frees `data`.
typedef struct {
    void *data;
    size_t bytes;
} BaselineOutput;

// Keeps the baseline's first output, and fails any later one that does not match it.
void match_baseline(MbCase *c, BaselineOutput *baseline);
