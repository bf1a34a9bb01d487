// Constant memory has caches of its own: a small L1 in each SM, and behind it the "L1.5", which
// also holds instructions. The harness knows only the data caches, so these name the level.
#pragma once

#include <membench/experiment.h>

// As on every GPU from Turing to Blackwell that has been described. The counters check it.
enum { CONSTANT_L1_BYTES = 2048 };

// A set up to `mixed_bytes` is still served in part by L1.
static inline void set_constant_level(MbCase *c, size_t bytes, size_t mixed_bytes) {
    mb_set_level(c, bytes <= CONSTANT_L1_BYTES ? "L1" : bytes <= mixed_bytes ? "L1+L1.5" : "L1.5");
}
