// What device_query.c, which finds and opens GPUs, and gpu.c, which measures, ask of each other.
#pragma once

#include "harness/support/text.h"
#include <membench/experiment.h>

// `choice` is an index or the start of a UUID. False, with the valid choices, if none matches.
bool find_device(const char *choice, int *index, MbDevice *device, Problem *problem);

size_t free_device_bytes(bool is_integrated); // of the current GPU

// Makes what timing needs on the GPU that has just become the current one.
bool begin_measuring(const MbDevice *device, Problem *problem);
