// Whether the launches that were timed did the work of those that were verified.
#pragma once

#include "harness/measure/sampler.h"

// Verifies an open case again after its samples. If its launches do less when they are repeated, it
// sets the point's `is_timed_singly`, and the samples of the point are void. False if the GPU is
// lost.
bool audit_samples(ActivePoint *point, MbCase *c, const Sampler *sampler);
