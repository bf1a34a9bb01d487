#pragma once

#include <membench/random.h>
#include <membench/resources.h>

enum { CLUSTER_TILE_BYTES = 16 << 10 };

// Block b's tile holds mb_input_word(seed) from word b * CLUSTER_TILE_BYTES / 4 on. Each block
// reads the tile of the block `distance` further on in its cluster, `rounds` times.
typedef struct {
    unsigned cluster_blocks;
    unsigned blocks;  // a multiple of that
    unsigned threads; // 256, 512 or 1024
    unsigned distance;
    unsigned rounds;
    uint32_t seed;
} ClusterReads;

// Each block's sum is weighted with 2 * its index + 1, so that the checksum tells who read what.
MB_EXTERN_C MbKernel launch_cluster_reads(ClusterReads reads, uint32_t *checksum,
                                          cudaStream_t stream);
MB_EXTERN_C uint32_t expected_cluster_checksum(ClusterReads reads);
