// For the `expect` hook: holds counted figures against what the kernel should have done.
// One miss refutes the case. A figure that the chip cannot count is NaN, and decides nothing.
#pragma once

#include "harness/measure/experiment.h"

enum { SECTOR_BYTES = 32, WARP_THREADS = 32 };

// `what` must be a constant. The first figure given for a case is shown as the one that explains
// it.
void explain_by(Case *trial, const char *what, double counted);

void expect_between(Case *trial, const char *what, double counted, double low, double high);
void expect_at_least(Case *trial, const char *what, double counted, double low);
void expect_near(Case *trial, const char *what, double counted, double expected, double tolerance);

// At least `low` if `present`, else exactly none.
void expect_only_if(Case *trial, bool present, const char *what, double counted, double low);
