// The memory that a case may take.
#pragma once

#include "harness/measure/case.h"

// As mb_claim, for memory on the host. That counts only where the GPU shares it.
bool case_claim_on_host(MbCase *c, size_t bytes);

// The most that one allocation can have. While other points hold memory, the case does not fit.
size_t case_free_bytes(MbCase *c);

// Skips a case that did not fit, and says what it needed.
void case_skip_for_memory(MbCase *c);
