// The usual reasons to skip or fail a case.
#include "harness/measure/case.h"
#include "harness/support/text.h"

void mb_require_shared_bytes(MbCase *c, size_t bytes) {
    size_t limit = c->point->device->shared_bytes_per_block;
    if (bytes > limit) {
        mb_skip(c, "a block has at most %s of shared memory", format_bytes((double)limit).text);
    }
}

void case_fail_as_unjoined(MbCase *c) {
    mb_fail(c,
            "its work is not on the stream that it is given, nor on one that it forks from it and "
            "joins to it");
}

void mb_require_no_mismatch(MbCase *c, MbMismatches mismatches) {
    if (mismatches.wrong) {
        mb_fail(c, "wrong answer in %zu of %zu elements, first at %zu", mismatches.wrong,
                mismatches.checked, mismatches.first_wrong);
    }
}

void mb_require_error_within(MbCase *c, double error, double allowed) {
    if (error <= allowed) {
        measurement_set_figure(c->measurement, "max_error", error);
    } else {
        mb_fail(c, "wrong answer: the error is %.3g, and at most %.3g is allowed", error, allowed);
    }
}
