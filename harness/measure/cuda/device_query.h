// Finds and describes GPUs.
#pragma once

#include "harness/measure/device.h"
#include "harness/support/problem.h"

// `choice` is an index or the start of a UUID. False, with the valid choices, if none matches.
bool find_device(const char *choice, int *index, Device *device, Problem *problem);
