#include "bench/common/constant_level.h"

#include "harness/measure/evidence.h"

#include <math.h>

enum { USUAL_L1_BYTES = 2048 };

void guess_constant_level(Case *trial, size_t bytes) {
    trial->row->level = bytes <= USUAL_L1_BYTES ? "L1" : "L1.5";
}

void count_constant_level(Case *trial, double misses_a_line) {
    explain_by(trial, "constant L1 misses a line", misses_a_line);
    if (!isnan(misses_a_line)) {
        trial->row->level = misses_a_line < 0.1 ? "L1" : misses_a_line < 0.9 ? "L1+L1.5" : "L1.5";
    }
}
