#include "bench/common/checks.h"

#include "harness/support/text.h"

void *allocate_input(Point *point, size_t bytes, uint32_t seed) {
    void *words = point_allocate(point, bytes);
    if (words) {
        fill_words(words, bytes / sizeof(uint32_t), seed);
    }
    return words;
}

void declare_output(Case *trial, void *output, size_t bytes) {
    trial->output = output;
    trial->output_bytes = bytes;
}

void declare_checksum(Case *trial) {
    size_t bytes = sizeof(uint32_t) * CHECKSUM_SLOTS * CHECKSUM_SLOT_WORDS;
    declare_output(trial, point_allocate(trial->point, bytes), bytes);
}

void require_shared_bytes(Case *trial, size_t bytes) {
    size_t limit = trial->point->device->shared_bytes_per_block;
    if (bytes > limit) {
        case_skip(trial, "a block has at most %s of shared memory",
                  format_bytes((double)limit).text);
    }
}

void require_checksum(Case *trial, uint32_t expected) {
    uint32_t actual = read_checksum(trial->output);
    if (actual != expected) {
        case_fail(trial, "wrong answer: the checksum is %08x, not %08x", actual, expected);
    }
}

void require_no_mismatch(Case *trial, Mismatches mismatches) {
    if (mismatches.wrong) {
        case_fail(trial, "wrong answer in %zu of %zu elements, first at %zu", mismatches.wrong,
                  mismatches.checked, mismatches.first_wrong);
    }
}

void require_error_within(Case *trial, double error, double allowed) {
    if (error <= allowed) {
        trial->row->max_error = error;
    } else {
        case_fail(trial, "wrong answer: the error is %.3g, and at most %.3g is allowed", error,
                  allowed);
    }
}

// What L2 holds at either end of the launch may be missing from the count, or added to it.
void expect_dram_traffic(Case *trial, const Row *counted, size_t data_bytes) {
    const Device *device = trial->point->device;
    if (is_far_beyond_l2(device, data_bytes)) {
        expect_near(trial, "DRAM bytes a declared byte",
                    (counted->dram_read_bytes + counted->dram_write_bytes) / counted->work, 1,
                    0.03 + (double)device->l2_bytes / (double)data_bytes);
    }
}
