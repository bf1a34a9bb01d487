// The launch shapes that a variant declares.
#pragma once

#include "harness/support/list.h"

enum { MAX_SHAPES = 32, SHAPE_TEXT_BYTES = 128 };

// Adds each shape of `declared`, which may be NULL, as "threads=256 words=4". Free the list either
// way.
bool shapes_expand(const char *declared, List *shapes, Problem *problem);
