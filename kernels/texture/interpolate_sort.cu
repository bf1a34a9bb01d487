// Sorts queries only as far as the caches need: each 8 bits cost a pass of the radix sort.
#include "kernels/texture/interpolate.h"

#include <membench/device.cuh>

#include <cub/device/device_radix_sort.cuh>

using namespace membench;

namespace {

constexpr unsigned MATERIAL_BITS = 4;
static_assert(MATERIALS <= 1 << MATERIAL_BITS);

// The grid has a bin for each value that the bits below the material's can take.
__global__ void make_sort_keys(Queries queries, HashGrid grid, uint32_t *keys, uint32_t *numbers) {
    uint32_t i = thread_index();
    if (i < queries.count) {
        keys[i] =
            (queries.materials ? queries.materials[i] : 0) * grid.bins + bin_of(grid, queries.x[i]);
        numbers[i] = i;
    }
}

size_t cub_bytes(uint32_t count) {
    size_t bytes = 0;
    cub::DoubleBuffer<uint32_t> none;
    cub::DeviceRadixSort::SortPairs(nullptr, bytes, none, none, count);
    return bytes;
}

} // namespace

size_t query_sort_bytes(const Job *job) {
    return 4 * sizeof(uint32_t) * job->queries.count + cub_bytes(job->queries.count);
}

const uint32_t *sort_queries(const Job *job, const Interpolator *own, cudaStream_t stream) {
    uint32_t count = job->queries.count, bits = own->sort_bits;
    auto *words = static_cast<uint32_t *>(own->sort_scratch);
    cub::DoubleBuffer<uint32_t> keys(words, words + count);
    cub::DoubleBuffer<uint32_t> numbers(words + 2 * size_t{count}, words + 3 * size_t{count});
    HashGrid grid =
        plan_hash_grid(job, 1U << (bits - (job->queries.materials ? MATERIAL_BITS : 0)));
    make_sort_keys<<<blocks_for(count, 256), 256, 0, stream>>>(job->queries, grid, keys.Current(),
                                                               numbers.Current());
    size_t bytes = cub_bytes(count);
    cub::DeviceRadixSort::SortPairs(words + 4 * size_t{count}, bytes, keys, numbers, count, 0, bits,
                                    stream);
    return numbers.Current();
}
