#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum {
    TILES_BY_ASYNC_COPY,
    TILES_BY_TENSOR_COPY,
    TILES_BY_MULTICAST,
    TILES_BY_PACED_COPY
} TileCopyMethod;

enum {
    COPIED_MATRIX_ROW_BYTES = 8192,
    COPIED_TILE_ROWS = 128,
};

// A matrix of 2-byte elements holds mb_input_word(seed), and is cut into tiles. In each lap, each
// tile is brought into the shared memory of `readers` neighbouring blocks, which add it up. Rows
// past the matrix's last are zero.
typedef struct {
    const void *matrix;
    unsigned matrix_rows;
    unsigned tile_row_bytes; // 32, 64 or 128
    unsigned readers;        // 1, 2, 4 or 8
    unsigned laps;
    bool is_swizzled;
    unsigned stages;   // tiles that a block has room for: 2, 3 or 4
    bool is_clustered; // a tile's readers form a cluster, as they must for multicast and pacing
    unsigned tiles;    // after about so many, a new block takes over; 0 if blocks stay to the end
} TileCopies;

// A row of the grid has as many blocks as the GPU can hold. NULL if the driver refuses the tensor
// map.
MB_EXTERN_C MbKernel launch_tile_copies(TileCopies copies, TileCopyMethod method,
                                        uint32_t *checksum, cudaStream_t stream);

// Words are weighted by their place in the tile and by their reader.
MB_EXTERN_C uint32_t expected_tile_checksum(TileCopies copies, uint32_t seed);
