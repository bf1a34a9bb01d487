#pragma once

#include "harness/support/text.h"

#include <stddef.h>
#include <stdint.h>

// Reads the text as a result file and, if it is one, prints all that can be made of it to nowhere.
bool exercise_results(const char *text, size_t bytes, Problem *problem);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
