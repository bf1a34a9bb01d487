#pragma once

#include <membench/random.h>
#include <membench/resources.h>

// A gather copies row indices[i] of `table` to row i of `packed`, and a scatter copies it back.
typedef struct {
    void *table, *packed;
    const uint32_t *indices;
    uint32_t table_rows, packed_rows; // `packed` has less than 4 GiB
    uint32_t row_bytes;               // a multiple of 16
    bool scatters;
} RowCopy;

typedef struct {
    unsigned piece_bytes; // of one access: 4 or 16
    unsigned pieces;      // per thread: 1 or 2 of 16 bytes, or else 1, 4 or 8 of 4 bytes
    unsigned threads;
} RowCopyShape;

// Writes `count` different rows below `table_rows`, in random order.
MB_EXTERN_C void draw_rows(uint32_t *indices, uint32_t count, uint32_t table_rows, uint32_t seed);

MB_EXTERN_C MbKernel launch_row_copy(RowCopy copy, RowCopyShape shape, cudaStream_t stream);
MB_EXTERN_C void launch_thrust_row_copy(RowCopy copy, cudaStream_t stream);

// For a source that holds mb_input_word(seed). A scatter must leave the other rows poisoned.
MB_EXTERN_C MbMismatches check_row_copy(RowCopy copy, uint32_t seed);
