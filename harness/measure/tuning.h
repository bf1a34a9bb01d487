// Chooses each case's launch shape.
#pragma once

#include "harness/measure/active_point.h"

// Verifies and tries every shape of an open case, and leaves the best in use. The samples are
// thrown away, so that a shape's luck does not reach its figure. False if the GPU is lost.
bool tune_case(ActivePoint *point, MbCase *c);
