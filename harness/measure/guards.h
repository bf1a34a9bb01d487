// Guard bands at both ends of an allocation, which show a kernel that writes beside its output.
#pragma once

#include "harness/measure/case.h"

#define GUARD_BYTES (4 * MB_KIB)

// A size that has underflowed stays too large.
static inline size_t with_guards(size_t bytes) {
    return bytes < SIZE_MAX / 4 ? bytes + 2 * GUARD_BYTES : SIZE_MAX / 4;
}

// Takes an allocation of `bytes` and two guards, and returns what lies between them. NULL stays so.
void *between_guards(MbCase *c, void *allocation, size_t bytes, bool on_host);

bool holds_output(const MbCase *c, Buffer inside);

// For the allocations that hold the case's outputs. The check fails the case.
void guards_fill(MbCase *c);
void guards_check(MbCase *c);
