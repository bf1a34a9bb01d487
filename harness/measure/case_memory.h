// The memory that a case may take.
#pragma once

#include "harness/measure/case.h"
#include "harness/support/text.h"

// As mb_claim, for memory on the host. That counts only where the GPU shares it.
bool case_claim_on_host(MbCase *c, size_t bytes);

// As mb_allocate_rest_aligned. If it returns NULL and mb_fits still holds, the driver has refused
// to map `bytes`, which stay claimed.
void *case_map_rest(MbCase *c, size_t *bytes, Problem *refusal);

// Skips a case that did not fit, and says what it needed. The row is flagged `no-memory`, and
// `shared-card` too if it would have fitted on an idle card.
void case_skip_for_memory(MbCase *c);
