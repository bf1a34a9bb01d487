// Samples the cases of one point in turn, and notes the conditions that they ran under.
#pragma once

#include "harness/measure/active_point.h"

// Leaves each open case tuned, timed and verified again. False if the GPU is lost.
bool time_point(ActivePoint *point);
