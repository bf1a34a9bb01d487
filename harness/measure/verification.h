// Launches a case on reset outputs, and fails it if what it writes is wrong.
// Each returns false if the GPU is lost, and does nothing to a case that has ended.
#pragma once

#include "harness/measure/active_point.h"

// Also finds out how the case treats its outputs, and keeps the baseline's results.
bool verify_first_launch(ActivePoint *point, MbCase *c);

bool verify_new_shape(ActivePoint *point, MbCase *c);
bool verify_launch(ActivePoint *point, MbCase *c, Start start);

// Checks what the launches that are queued write.
bool verify_outputs(ActivePoint *point, MbCase *c, Start start);

// Flags a case that passed, if a wrong kernel would have passed too.
void flag_if_unverified(const ActivePoint *point, MbCase *c);
