#pragma once

#include <membench/random.h>

// Memory is tested in cells of 16 bytes, numbered from the start of the allocation.
typedef struct {
    uint64_t low, high;
} Cell;

typedef struct {
    uint32_t number, seed;
} TestPattern;

// Each odd pattern is the complement of the one before, so every bit must hold both values. No two
// cells of a random pattern are alike, so addresses that share a cell are found too.
MB_HOST_DEVICE Cell pattern_cell(TestPattern pattern, size_t index) {
    enum { SOLID = 1, ALTERNATING };
    uint32_t kind = pattern.number / 2;
    uint64_t bits = mb_random_bits(pattern.seed + kind, index);
    Cell cell = {bits, bits * 0x9E3779B97F4A7C15};
    if (kind == SOLID || kind == ALTERNATING) {
        cell.low = kind == SOLID ? 0 : 0x5555555555555555;
        cell.high = cell.low << 1;
    }
    uint64_t flip = pattern.number % 2 ? UINT64_MAX : 0;
    cell.low ^= flip;
    cell.high ^= flip;
    return cell;
}

enum { REGION_MULTIPLE_BYTES = 64 << 10 };

typedef struct {
    void *memory;        // the whole allocation
    size_t first, bytes; // both are multiples of REGION_MULTIPLE_BYTES
} Region;

// What all checks of a region have found.
typedef struct {
    unsigned long long wrong_bits;
    unsigned long long first_bit; // counted from the start of the allocation
} Faults;

MB_EXTERN_C void launch_pattern_write(Region region, TestPattern pattern, MbStream stream);

// `faults` is on the GPU in all of these. The last waits for the GPU.
MB_EXTERN_C void clear_faults(Faults *faults);
MB_EXTERN_C MbKernel launch_pattern_check(Region region, TestPattern pattern, Faults *faults,
                                          MbStream stream);
MB_EXTERN_C Faults download_faults(const Faults *faults);
