#include "kernels/texture/search_inputs.h"

#include <membench/reference.cuh>

#include <cub/device/device_radix_sort.cuh>

using namespace membench;

namespace {

constexpr double OCTAVES = 80;
constexpr unsigned PEAKS = 256;
constexpr double PEAK_OCTAVES = 1.0 / 128;
// Queries continue the keys' random sequence, far along it.
constexpr uint64_t FIRST_QUERY = uint64_t{1} << 40;

// All that a search can trip over: both zeros, runs of duplicates, negative and subnormal numbers,
// and queries beyond either end.
__device__ double draw_edge(uint64_t choice, double fraction, bool is_query) {
    double sign = choice & 8 ? -1 : 1;
    switch (choice % 8) {
    case 0:
        return sign * 0.0;
    case 1:
    case 2:
        return sign * floor(fraction * 16);
    case 3:
        return sign * floor(fraction * 64) * 0x1p-149;
    case 4:
        return sign * (is_query ? (fraction < 0.5 ? 1e38 : INFINITY) : 1);
    case 5:
        return sign * (1 + floor(fraction * 4096) * 0x1p-23);
    default:
        return sign * exp2(OCTAVES * (fraction - 0.5));
    }
}

__device__ double draw(Distribution distribution, uint32_t seed, uint64_t index) {
    double fraction = mb_random_fraction(seed, index);
    uint64_t choice = mb_random_bits(seed + 1, index);
    if (distribution == DIST_UNIFORM) {
        return fraction;
    }
    if (distribution == DIST_EDGES) {
        return draw_edge(choice, fraction, index >= FIRST_QUERY);
    }
    if (distribution == DIST_CLUSTERED && choice % 10 != 0) {
        double peak = mb_random_fraction(seed + 2, (choice >> 32) % PEAKS);
        return exp2(OCTAVES * (peak - 0.5) + PEAK_OCTAVES * fraction);
    }
    return exp2(OCTAVES * (fraction - 0.5));
}

__device__ double get(bool is_double, const void *numbers, size_t i) {
    return is_double ? static_cast<const double *>(numbers)[i]
                     : static_cast<const float *>(numbers)[i];
}

__device__ void put(bool is_double, void *numbers, size_t i, double number) {
    if (is_double) {
        static_cast<double *>(numbers)[i] = number;
    } else {
        static_cast<float *>(numbers)[i] = static_cast<float>(number);
    }
}

// The scratch holds a second array, and behind it what CUB asks for. With none, only counts it.
template <typename Key> size_t radix_sort(void *numbers, uint32_t count, void *scratch) {
    size_t array_bytes = count * sizeof(Key), cub_bytes = 0;
    cub::DoubleBuffer<Key> arrays(static_cast<Key *>(numbers), static_cast<Key *>(scratch));
    cub::DeviceRadixSort::SortKeys(nullptr, cub_bytes, arrays, count);
    if (scratch) {
        cub::DeviceRadixSort::SortKeys(static_cast<char *>(scratch) + array_bytes, cub_bytes,
                                       arrays, count);
        if (arrays.Current() != numbers) {
            cudaMemcpyAsync(numbers, arrays.Current(), array_bytes, cudaMemcpyDeviceToDevice);
        }
    }
    return array_bytes + cub_bytes;
}

} // namespace

void draw_keys(const Search *search, Distribution distribution, uint32_t seed) {
    Search copy = *search;
    for_each_index(copy.key_count, [=] __device__(size_t i) {
        put(copy.is_double, copy.keys, i, draw(distribution, seed, i));
    });
}

void draw_queries(const Search *search, Distribution distribution, uint32_t seed) {
    Search copy = *search;
    for_each_index(copy.query_count, [=] __device__(size_t i) {
        put(copy.is_double, copy.queries, i, draw(distribution, seed, FIRST_QUERY + i));
    });
}

void draw_queries_between_keys(const Search *search, uint32_t seed) {
    Search copy = *search;
    for_each_index(copy.query_count, [=] __device__(size_t i) {
        uint32_t low = mb_random_bits(seed, i) % max(copy.key_count - 1, 1U);
        uint32_t high = min(low + 1, copy.key_count - 1);
        double fraction = mb_random_fraction(seed + 1, i);
        put(copy.is_double, copy.queries, i,
            get(copy.is_double, copy.keys, low) * (1 - fraction) +
                get(copy.is_double, copy.keys, high) * fraction);
    });
}

void copy_numbers(const Search *search, void *numbers, uint32_t count, const double *given,
                  uint32_t given_count) {
    bool is_double = search->is_double;
    for_each_index(
        count, [=] __device__(size_t i) { put(is_double, numbers, i, given[i % given_count]); });
}

void repeat_first_query(const Search *search) {
    Search copy = *search;
    for_each_index(copy.query_count - 1, [=] __device__(size_t i) {
        put(copy.is_double, copy.queries, i + 1, get(copy.is_double, copy.queries, 0));
    });
}

size_t sort_scratch_bytes(const Search *search, uint32_t count) {
    return (search->is_double ? radix_sort<double> : radix_sort<float>)(nullptr, count, nullptr);
}

void sort_numbers(const Search *search, void *numbers, uint32_t count, void *scratch) {
    (search->is_double ? radix_sort<double> : radix_sort<float>)(numbers, count, scratch);
}
