// Guard bands at both ends of an allocation, which show a kernel that writes beside its output.
#pragma once

#include "harness/measure/case.h"

#define GUARD_BYTES (4 * MB_KIB)

// Takes an allocation of `bytes` and two guards, and returns what lies between them. NULL stays so.
void *between_guards(MbCase *c, void *allocation, size_t bytes, bool on_host);

// For the allocations that hold the case's outputs. The check fails the case.
void guards_fill(MbCase *c);
void guards_check(MbCase *c);
