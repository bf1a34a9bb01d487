#include "kernels/constant/level.h"

#include <math.h>

enum { USUAL_L1_BYTES = 2048 };

void guess_constant_level(MbCase *c, size_t bytes) {
    mb_set_level(c, bytes <= USUAL_L1_BYTES ? "L1" : "L1.5");
}

void count_constant_level(MbCase *c, double misses_per_line) {
    mb_explain_by(c, "constant L1 misses per line", misses_per_line);
    if (!isnan(misses_per_line)) {
        mb_set_level(c, misses_per_line < 0.1 ? "L1" : misses_per_line < 0.9 ? "L1+L1.5" : "L1.5");
    }
}
