// Samples the cases of one point in turn, and notes the conditions that they ran under.
#pragma once

#include "harness/measure/live_point.h"

// Leaves each open case timed. False if the GPU is lost.
bool time_point(LivePoint *live);
