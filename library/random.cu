#include <membench/reference.cuh>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using namespace membench;

void *mb_allocate_words(MbCase *c, size_t bytes, uint32_t seed) {
    auto *words = static_cast<uint32_t *>(mb_allocate(c, bytes));
    if (words) {
        for_each_index(bytes / sizeof *words,
                       [=] __device__(size_t i) { words[i] = mb_input_word(seed, i); });
    }
    return words;
}

template <typename Number> static Number *allocate_numbers(MbCase *c, size_t count, uint32_t seed) {
    auto *numbers = static_cast<Number *>(mb_allocate(c, count * sizeof(Number)));
    if (numbers) {
        for_each_index(count, [=] __device__(size_t i) {
            numbers[i] = Number((mb_random_bits(seed, i) >> 40) * 0x1p-23F - 1);
        });
    }
    return numbers;
}

float *mb_allocate_floats(MbCase *c, size_t count, uint32_t seed) {
    return allocate_numbers<float>(c, count, seed);
}

void *mb_allocate_halves(MbCase *c, size_t count, uint32_t seed) {
    return allocate_numbers<__half>(c, count, seed);
}

void *mb_allocate_bfloat16s(MbCase *c, size_t count, uint32_t seed) {
    return allocate_numbers<__nv_bfloat16>(c, count, seed);
}

void mb_fill_rows(void *rows, size_t width, size_t height, size_t pitch_bytes, uint32_t seed) {
    for_each_index(width * height, [=] __device__(size_t i) {
        row_at(static_cast<uint32_t *>(rows), pitch_bytes, i / width)[i % width] =
            mb_input_word(seed, i);
    });
}

MbMismatches mb_check_rows(const void *rows, size_t width, size_t height, size_t pitch_bytes,
                           uint32_t seed) {
    return count_mismatches(width * height, [=] __device__(size_t i) {
        const uint32_t *row = row_at(static_cast<const uint32_t *>(rows), pitch_bytes, i / width);
        return row[i % width] == mb_input_word(seed, i);
    });
}

MbMismatches mb_compare_words(const void *actual, const void *expected, size_t count) {
    return count_mismatches(count, [=] __device__(size_t i) {
        return static_cast<const uint32_t *>(actual)[i] ==
               static_cast<const uint32_t *>(expected)[i];
    });
}

uint32_t mb_sum_input_words(uint32_t seed, size_t first, size_t count, size_t stride) {
    return wrapping_sum(
        count, [=] __device__(size_t i) { return mb_input_word(seed, first + i * stride); });
}

void mb_allocate_checksum(MbCase *c) {
    mb_allocate_output(c, sizeof(uint32_t) * MB_CHECKSUM_SLOTS * MB_CHECKSUM_SLOT_WORDS);
}

// Poison is -1, so each slot is one short.
void mb_require_checksum(MbCase *c, uint32_t expected) {
    auto *slots = static_cast<const uint32_t *>(mb_output(c));
    uint32_t actual = wrapping_sum(MB_CHECKSUM_SLOTS, [=] __device__(size_t slot) {
        return slots[slot * MB_CHECKSUM_SLOT_WORDS] + 1;
    });
    if (actual != expected) {
        mb_fail(c, "wrong answer: the checksum is %08x, not %08x", actual, expected);
    }
}
