#include "kernels/common/inputs.h"

#include "kernels/common/reference.cuh"

void fill_words(void *words, size_t count, uint32_t seed) {
    for_each_index(count, [=] __device__(size_t i) {
        static_cast<uint32_t *>(words)[i] = input_word(seed, i);
    });
}

void fill_rows(void *rows, size_t width, size_t height, size_t pitch_bytes, uint32_t seed) {
    for_each_index(width * height, [=] __device__(size_t i) {
        row_at(static_cast<uint32_t *>(rows), pitch_bytes, i / width)[i % width] =
            input_word(seed, i);
    });
}

Mismatches check_rows(const void *rows, size_t width, size_t height, size_t pitch_bytes,
                      uint32_t seed) {
    return count_mismatches(width * height, [=] __device__(size_t i) {
        const uint32_t *row = row_at(static_cast<const uint32_t *>(rows), pitch_bytes, i / width);
        return row[i % width] == input_word(seed, i);
    });
}

Mismatches compare_words(const void *actual, const void *expected, size_t count) {
    return count_mismatches(count, [=] __device__(size_t i) {
        return static_cast<const uint32_t *>(actual)[i] ==
               static_cast<const uint32_t *>(expected)[i];
    });
}

uint32_t sum_input_words(uint32_t seed, size_t first, size_t count, size_t stride) {
    return wrapping_sum(count,
                        [=] __device__(size_t i) { return input_word(seed, first + i * stride); });
}

// Poison is -1, so each slot is one short.
uint32_t read_checksum(const uint32_t *slots) {
    return wrapping_sum(CHECKSUM_SLOTS, [=] __device__(size_t slot) {
        return slots[slot * CHECKSUM_SLOT_WORDS] + 1;
    });
}
