// How fast can a block read the shared memory of another block in its cluster?
#include "kernels/shared/cluster.h"

#include <membench/reference.cuh>

#include <cooperative_groups.h>

using namespace membench;

namespace {

constexpr unsigned TILE_WORDS = CLUSTER_TILE_BYTES / sizeof(uint32_t);

template <bool FROM_OTHER_BLOCK, unsigned THREADS>
__global__ void __launch_bounds__(THREADS) read_cluster(ClusterReads reads, uint32_t *checksum) {
#if __CUDA_ARCH__ >= 900
    __shared__ __align__(16) uint32_t tile[TILE_WORDS];
    for (unsigned i = threadIdx.x; i < TILE_WORDS; i += THREADS) {
        tile[i] = mb_input_word(reads.seed, blockIdx.x * TILE_WORDS + i);
    }
    auto cluster = cooperative_groups::this_cluster();
    cluster.sync();
    unsigned owner = (cluster.block_rank() + reads.distance) % reads.cluster_blocks;
    auto *vectors =
        reinterpret_cast<uint4 *>(FROM_OTHER_BLOCK ? cluster.map_shared_rank(tile, owner) : tile);
    uint32_t sum = 0;
#pragma unroll 2
    for (unsigned round = 0; round < reads.rounds; round++) {
        // Warps trade places each round, so that no load can be kept from the last.
        unsigned first = (threadIdx.x + round * WARP) % THREADS;
#pragma unroll
        for (unsigned offset = 0; offset < TILE_WORDS / 4; offset += THREADS) {
            sum += sum_of(vectors[first + offset]);
        }
    }
    add_to_checksum(checksum, sum * (2 * blockIdx.x + 1));
    cluster.sync(); // a block's shared memory goes when it ends
#endif
}

} // namespace

MbKernel launch_cluster_reads(ClusterReads reads, uint32_t *checksum, cudaStream_t stream) {
    auto kernel = with_constant<256, 512, 1024>(reads.threads, [&](auto threads) {
        return reads.distance ? read_cluster<true, threads> : read_cluster<false, threads>;
    });
    cudaLaunchAttribute cluster_size = {cudaLaunchAttributeClusterDimension};
    cluster_size.val.clusterDim = {reads.cluster_blocks, 1, 1};
    cudaLaunchConfig_t config = {reads.blocks, reads.threads, 0, stream, &cluster_size, 1};
    cudaLaunchKernelEx(&config, kernel, reads, checksum);
    return as_kernel(kernel);
}

uint32_t expected_cluster_checksum(ClusterReads reads) {
    return reads.rounds * wrapping_sum(size_t{reads.blocks} * TILE_WORDS, [=] __device__(size_t i) {
               unsigned reader = i / TILE_WORDS, rank = reader % reads.cluster_blocks;
               unsigned owner = reader - rank + (rank + reads.distance) % reads.cluster_blocks;
               return mb_input_word(reads.seed, owner * TILE_WORDS + i % TILE_WORDS) *
                      (2 * reader + 1);
           });
}
