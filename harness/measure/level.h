// Names the memory level that served a case, and the share of that level's limit that it reached.
#pragma once

#include "harness/measure/case.h"

// Goes by the counters in the case's row. Without them it goes by the footprint, and flags the row.
void attribute_level(MbCase *c);
