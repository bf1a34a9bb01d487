// Where should a histogram's bins live?
//
// Every kernel reads its keys in the same way, and has as many blocks as the GPU holds at once, so
// that bins in shared memory are cleared and merged only once per block.
//   global        Atomics in global memory. Under contention, it counts only the first keys.
//   shared        A copy of the bins for each block.
//   shared-lanes  A copy for each lane.
//   cub           See histogram_cub.cu.
//
// For more bins than a block holds:
//   global-cached  A cache of frequent bins in shared memory.
//   shared-sliced  A slice of the bins for each block. The keys are read once per slice.
//   shared-narrow  Fewer slices, with counters of 3, 4, 8 or 16 bits.
//   cluster        A copy for each cluster.
//
// The keys are 1 GiB of bytes up to 256 bins, and 256 MiB of 32-bit words beyond.
#include "kernels/shared/histogram.h"

#include <membench/device.cuh>

#include <cooperative_groups.h>

using namespace membench;

namespace {

constexpr unsigned VECTORS = TILE_BYTES_PER_THREAD / sizeof(uint4); // in flight together

template <typename Key, typename Use> __device__ void for_each_key_in(uint4 vector, Use use) {
#pragma unroll
    for (uint32_t word : {vector.x, vector.y, vector.z, vector.w}) {
#pragma unroll
        for (unsigned i = 0; i < sizeof word / sizeof(Key); i++) {
            // One instruction takes out a byte, where a shift and a mask are two.
            use(sizeof(Key) == 1 ? __byte_perm(word, 0, 0x4440 + i) : word);
        }
    }
}

// Calls `use_vector` for this thread's keys in whole tiles, and `use` for those after the last. Its
// block is number `reader` of `readers` that share the tiles. Every thread of the block must call
// it.
//
// With a fixed stride, the blocks drift apart and some finish early. With `is_dynamic`, they take
// their tiles from a counter instead, which costs a barrier per tile.
template <typename Key, typename UseVector, typename Use>
__device__ void for_each_vector(Histogram histogram, unsigned reader, unsigned readers,
                                bool is_dynamic, UseVector use_vector, Use use) {
    __shared__ unsigned next_tile[2]; // used in turn, so that one barrier is enough
    auto *vectors = static_cast<const uint4 *>(histogram.keys);
    uint32_t *tiles_taken = &histogram.counts[histogram.bins];
    unsigned tile_vectors = VECTORS * blockDim.x;
    unsigned tile_keys = tile_vectors * sizeof(uint4) / sizeof(Key);
    unsigned key_count = histogram.key_count, tiles = key_count / tile_keys;
    for (unsigned tile = reader, turn = 0; tile < tiles; turn ^= 1) {
        // Asked for now, so that the answer is there when the tile is done.
        unsigned taken = is_dynamic && threadIdx.x == 0 ? atomicAdd(tiles_taken, 1) : tile;
        uint4 loaded[VECTORS];
#pragma unroll
        for (unsigned i = 0; i < VECTORS; i++) {
            loaded[i] = __ldg(&vectors[tile * tile_vectors + i * blockDim.x + threadIdx.x]);
        }
#pragma unroll
        for (uint4 vector : loaded) {
            use_vector(vector);
        }
        tile = taken + readers;
        if (is_dynamic) {
            if (threadIdx.x == 0) {
                next_tile[turn] = tile;
            }
            __syncthreads();
            tile = next_tile[turn];
        }
    }
    for (unsigned i = tiles * tile_keys + reader * blockDim.x + threadIdx.x; i < key_count;
         i += readers * blockDim.x) {
        use(static_cast<const Key *>(histogram.keys)[i]);
    }
}

template <typename Key, typename Use>
__device__ void for_each_key(Histogram histogram, unsigned reader, unsigned readers,
                             bool is_dynamic, Use use) {
    for_each_vector<Key>(
        histogram, reader, readers, is_dynamic,
        [&](uint4 vector) { for_each_key_in<Key>(vector, use); }, use);
}

__device__ void fill(uint32_t *words, unsigned count, uint32_t value) {
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
        words[i] = value;
    }
}

__device__ void merge(uint32_t *counts, const uint32_t *block_counts, unsigned bins) {
    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) {
        if (block_counts[bin]) {
            atomicAdd(&counts[bin], block_counts[bin]);
        }
    }
}

template <typename Key>
__global__ void __launch_bounds__(1024) count_in_global(Histogram histogram, HistogramShape shape) {
    for_each_key<Key>(histogram, blockIdx.x, gridDim.x, shape.is_dynamic,
                      [&](uint32_t key) { atomicAdd(&histogram.counts[key], 1); });
}

// The first key to come to a slot keeps it. Frequent keys mostly come first, so they are counted in
// shared memory, and only rare ones go to global memory, where they seldom meet.
__global__ void __launch_bounds__(1024)
    count_with_cache(Histogram histogram, HistogramShape shape) {
    constexpr uint32_t FREE = ~0U;
    extern __shared__ uint32_t owners[];
    uint32_t *slot_counts = owners + shape.slots;
    fill(owners, shape.slots, FREE);
    fill(slot_counts, shape.slots, 0);
    __syncthreads();
    for_each_key<uint32_t>(histogram, blockIdx.x, gridDim.x, shape.is_dynamic, [&](uint32_t key) {
        unsigned slot = cache_slot_of(key, shape.slots);
        uint32_t owner = *static_cast<volatile uint32_t *>(&owners[slot]);
        if (owner == FREE) {
            owner = atomicCAS(&owners[slot], FREE, key);
        }
        if (owner == key || owner == FREE) {
            atomicAdd(&slot_counts[slot], 1);
        } else {
            atomicAdd(&histogram.counts[key], 1);
        }
    });
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < shape.slots; slot += blockDim.x) {
        if (owners[slot] != FREE) {
            atomicAdd(&histogram.counts[owners[slot]], slot_counts[slot]);
        }
    }
}

template <typename Key>
__global__ void __launch_bounds__(1024) count_in_shared(Histogram histogram, HistogramShape shape) {
    extern __shared__ uint32_t block_counts[];
    fill(block_counts, histogram.bins, 0);
    __syncthreads();
    for_each_key<Key>(histogram, blockIdx.x, gridDim.x, shape.is_dynamic,
                      [&](uint32_t key) { atomicAdd(&block_counts[key], 1); });
    __syncthreads();
    merge(histogram.counts, block_counts, histogram.bins);
}

// Each lane has a copy of the bins in its own bank, so a warp has no conflicts, whatever the keys.
template <typename Key>
__global__ void __launch_bounds__(1024) count_per_lane(Histogram histogram, HistogramShape shape) {
    extern __shared__ uint32_t lane_counts[];
    constexpr unsigned ROW_BYTES = WARP * sizeof(uint32_t);
    unsigned lane = threadIdx.x % WARP;
    auto *own_counts = reinterpret_cast<char *>(lane_counts + lane);
    fill(lane_counts, histogram.bins * WARP, 0);
    __syncthreads();
    for_each_key<Key>(histogram, blockIdx.x, gridDim.x, shape.is_dynamic, [&](uint32_t key) {
        // An offset in bytes saves an instruction per key.
        atomicAdd(reinterpret_cast<uint32_t *>(own_counts + key * ROW_BYTES), 1);
    });
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < histogram.bins; bin += blockDim.x) {
        uint32_t count = 0;
        for (unsigned i = 0; i < WARP; i++) {
            count += lane_counts[bin * WARP + (lane + i) % WARP]; // each lane in another bank
        }
        atomicAdd(&histogram.counts[bin], count);
    }
}

// Each block holds one slice of the bins, and ignores other keys. The blocks of all slices read the
// same tiles at about the same time, so L2 can serve all but the first.
__global__ void __launch_bounds__(1024) count_in_slices(Histogram histogram, HistogramShape shape) {
    extern __shared__ uint32_t block_counts[];
    unsigned slice_bins = (histogram.bins + shape.parts - 1) / shape.parts;
    unsigned first = min(blockIdx.x % shape.parts * slice_bins, histogram.bins);
    unsigned bins = min(slice_bins, histogram.bins - first);
    fill(block_counts, bins, 0);
    __syncthreads();
    for_each_key<uint32_t>(histogram, blockIdx.x / shape.parts, gridDim.x / shape.parts, false,
                           [&](uint32_t key) {
                               if (key - first < bins) {
                                   atomicAdd(&block_counts[key - first], 1);
                               }
                           });
    __syncthreads();
    merge(histogram.counts + first, block_counts, bins);
}

// The blocks of a cluster take the bins in turn, and add to each other's.
__global__ void __launch_bounds__(1024)
    count_in_cluster(Histogram histogram, HistogramShape shape) {
#if __CUDA_ARCH__ >= 900
    extern __shared__ uint32_t block_counts[];
    auto cluster = cooperative_groups::this_cluster();
    unsigned blocks = shape.parts, own_bins = (histogram.bins + blocks - 1) / blocks;
    unsigned reciprocal = UINT32_MAX / blocks + 1;
    fill(block_counts, own_bins, 0);
    cluster.sync();
    for_each_key<uint32_t>(histogram, blockIdx.x, gridDim.x, shape.is_dynamic, [&](uint32_t key) {
        unsigned bin = __umulhi(key, reciprocal); // key / blocks, for keys below 2^29
        atomicAdd(cluster.map_shared_rank(&block_counts[bin], key - bin * blocks), 1);
    });
    cluster.sync();
    for (unsigned i = threadIdx.x; i < own_bins; i += blockDim.x) {
        if (block_counts[i]) {
            atomicAdd(&histogram.counts[i * blocks + cluster.block_rank()], block_counts[i]);
        }
    }
#endif
}

// Where a bin's counter starts in its word. If counters fill the word, the shift itself can wrap.
template <unsigned BITS> __device__ unsigned shift_of(uint32_t bin) {
    return 32 % BITS ? bin % (32 / BITS) * BITS : bin * BITS % 32;
}

// A full counter has wrapped to 0, and has carried 1 into the next one of its word, which may have
// been full too. The global counts make up for both.
template <unsigned BITS>
__device__ void make_up_for_carry(uint32_t *counts, uint32_t bins, uint32_t bin,
                                  uint32_t old_word) {
    constexpr uint32_t PER_WORD = 32 / BITS, FULL = (1 << BITS) - 1;
    atomicAdd(&counts[bin], FULL + 1);
#pragma unroll 1
    for (bin++; bin % PER_WORD != 0 && bin < bins; bin++) {
        bool was_full = (old_word >> shift_of<BITS>(bin) & FULL) == FULL;
        atomicAdd(&counts[bin], was_full ? FULL : 0U - 1);
        if (!was_full) {
            break;
        }
    }
}

// Slices again, but a word holds several counters, so that fewer slices hold all bins. A block sees
// only a few keys per bin, unless some are frequent. Merging so many bins by atomics would take as
// long as counting, so each block stores its slice as it is, for add_copies.
template <unsigned BITS>
__global__ void __launch_bounds__(1024) count_narrowly(Histogram histogram, HistogramShape shape) {
    constexpr uint32_t PER_WORD = 32 / BITS, FULL = (1 << BITS) - 1;
    extern __shared__ uint32_t packed_counts[];
    unsigned all_words = (histogram.bins + PER_WORD - 1) / PER_WORD;
    unsigned slice_words = (all_words + shape.parts - 1) / shape.parts;
    unsigned first = min(blockIdx.x % shape.parts * slice_words, all_words);
    unsigned words = min(slice_words, all_words - first), copy = blockIdx.x / shape.parts;
    fill(packed_counts, words + WARP, 0);
    __syncthreads();
    // A key of another slice adds 0 to a spare word, which is faster than a branch.
    auto add = [&](uint32_t key) {
        unsigned word = key / PER_WORD - first;
        return atomicAdd(&packed_counts[min(word, words + threadIdx.x % WARP)],
                         word < words ? 1U << shift_of<BITS>(key) : 0);
    };
    auto has_wrapped = [](uint32_t key, uint32_t old_word) {
        return (~old_word >> shift_of<BITS>(key) & FULL) == 0;
    };
    auto check = [&](uint32_t key, uint32_t old_word) {
        if (has_wrapped(key, old_word)) {
            make_up_for_carry<BITS>(histogram.counts, histogram.bins, key, old_word);
        }
    };
    // Four additions are in flight before the first is checked.
    auto add_four = [&](uint4 keys) {
        uint4 old = {add(keys.x), add(keys.y), add(keys.z), add(keys.w)};
        if (has_wrapped(keys.x, old.x) | has_wrapped(keys.y, old.y) | has_wrapped(keys.z, old.z) |
            has_wrapped(keys.w, old.w)) {
            check(keys.x, old.x);
            check(keys.y, old.y);
            check(keys.z, old.z);
            check(keys.w, old.w);
        }
        __syncwarp(); // or the next loads may not coalesce
    };
    for_each_vector<uint32_t>(histogram, copy, gridDim.x / shape.parts, shape.is_dynamic, add_four,
                              [&](uint32_t key) { check(key, add(key)); });
    __syncthreads();
#pragma unroll 8
    for (unsigned word = threadIdx.x; word < words; word += blockDim.x) {
        histogram.copies[copy * all_words + first + word] = packed_counts[word];
    }
}

constexpr unsigned COPIES_PER_WARP = 22, MOST_ADDING_WARPS = 32;

// A block adds up 32 words of all copies, which its warps take in turn. Their sums meet in shared
// memory, so that the accesses to the counts coalesce.
template <unsigned BITS> __global__ void add_copies(Histogram histogram, unsigned copies) {
    constexpr uint32_t PER_WORD = 32 / BITS, FULL = (1 << BITS) - 1, BINS = WARP * PER_WORD;
    extern __shared__ uint32_t warp_sums[];
    unsigned all_words = (histogram.bins + PER_WORD - 1) / PER_WORD, warps = blockDim.x / WARP;
    unsigned word = min(blockIdx.x * WARP + threadIdx.x % WARP, all_words - 1);
    uint32_t sums[PER_WORD] = {};
#pragma unroll 11
    for (unsigned copy = threadIdx.x / WARP; copy < copies; copy += warps) {
        uint32_t packed = __ldcs(&histogram.copies[copy * all_words + word]);
        for (unsigned i = 0; i < PER_WORD; i++) {
            sums[i] += packed >> i * BITS & FULL;
        }
    }
    for (unsigned i = 0; i < PER_WORD; i++) {
        warp_sums[threadIdx.x * PER_WORD + i] = sums[i];
    }
    __syncthreads();
    unsigned first = blockIdx.x * BINS;
    for (unsigned bin = threadIdx.x; bin < min(BINS, histogram.bins - first); bin += blockDim.x) {
        uint32_t sum = 0;
        for (unsigned warp = 0; warp < warps; warp++) {
            sum += warp_sums[warp * BINS + bin];
        }
        atomicAdd(&histogram.counts[first + bin], sum);
    }
}

template <typename Key> auto kernel_for(BinPlace place, unsigned bits) {
    if (place == BINS_NARROW) {
        return with_constant<3, 4, 8, 16>(bits, [](auto n) { return count_narrowly<n>; });
    }
    return place == BINS_IN_GLOBAL   ? count_in_global<Key>
           : place == BINS_CACHED    ? count_with_cache
           : place == BINS_IN_SHARED ? count_in_shared<Key>
           : place == BINS_PER_LANE  ? count_per_lane<Key>
           : place == BINS_SLICED    ? count_in_slices
                                     : count_in_cluster;
}

} // namespace

MbKernel launch_histogram(Histogram histogram, BinPlace place, HistogramShape shape,
                          cudaStream_t stream) {
    auto kernel = histogram.bins <= MOST_BYTE_BINS ? kernel_for<uint8_t>(place, shape.bits)
                                                   : kernel_for<uint32_t>(place, shape.bits);
    unsigned all_words = blocks_for(histogram.bins, 32 / shape.bits);
    size_t words = place == BINS_IN_GLOBAL  ? 0
                   : place == BINS_CACHED   ? 2 * shape.slots
                   : place == BINS_PER_LANE ? histogram.bins * WARP
                                            : blocks_for(all_words, shape.parts);
    words += place == BINS_NARROW ? WARP : 0;
    cudaLaunchConfig_t config = {shape.parts, shape.threads, words * sizeof(uint32_t), stream};
    allow_shared_bytes(kernel, config.dynamicSmemBytes);
    cudaLaunchAttribute cluster_size = {cudaLaunchAttributeClusterDimension};
    cluster_size.val.clusterDim = {shape.parts, 1, 1};
    int groups = resident_blocks(kernel, shape.threads, config.dynamicSmemBytes) / shape.parts;
    if (place == BINS_IN_CLUSTER) {
        config.attrs = &cluster_size;
        config.numAttrs = 1;
        cudaOccupancyMaxActiveClusters(&groups, kernel, &config);
    }
    config.gridDim = groups * shape.parts;
    cudaMemsetAsync(histogram.counts, 0, (histogram.bins + 1) * sizeof(uint32_t), stream);
    cudaLaunchKernelEx(&config, kernel, histogram, shape);
    if (place == BINS_NARROW) {
        auto add = with_constant<3, 4, 8, 16>(shape.bits, [](auto n) { return add_copies<n>; });
        unsigned threads = WARP * min(blocks_for(groups, COPIES_PER_WARP), MOST_ADDING_WARPS);
        size_t sum_bytes = threads * (32 / shape.bits) * sizeof(uint32_t);
        add<<<blocks_for(all_words, WARP), threads, sum_bytes, stream>>>(histogram, groups);
    }
    return as_kernel(kernel);
}
