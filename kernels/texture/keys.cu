// Makes the keys and queries of the lookup experiments. docs/experiments.md lists the
// distributions.
#include "kernels/texture/keys.h"

#include <membench/reference.cuh>
#include <membench/search.cuh>

#include <cub/device/device_radix_sort.cuh>

using namespace membench;
using detail::bit_cast;
using detail::Bits;

namespace {

constexpr double OCTAVES = 80;
constexpr unsigned PEAKS = 256, RUNS = 100, OUTLIERS = 4;
constexpr double PEAK_OCTAVES = 1.0 / 128;
// Queries continue the keys' random sequence, far along it.
constexpr uint64_t FIRST_QUERY = uint64_t{1} << 40;

// All that a search can trip over: both zeros, runs of duplicates, negative and subnormal numbers,
// and queries beyond either end. For integers, the conversion saturates.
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

// A number from 2^-40 to 2^40, or an integer as far along its own type's octaves.
template <typename Key> __device__ Key at_octave(double octave, uint64_t noise) {
    if constexpr (std::is_floating_point_v<Key>) {
        return static_cast<Key>(exp2(octave));
    } else {
        auto key = static_cast<Key>(exp2((8 * sizeof(Key) - 1) * (octave / OCTAVES + 0.5)));
        return key +
               noise % ((static_cast<uint64_t>(key) >> 52) + 1); // the bits that a double lacks
    }
}

// The key that is `steps` representable numbers above `start`, whose bits integers share.
template <typename Key> __device__ Key above(double start, uint64_t steps) {
    using Real = std::conditional_t<sizeof(Key) == 4, float, double>;
    return bit_cast<Key>(
        static_cast<Bits<Key>>(bit_cast<Bits<Key>>(static_cast<Real>(start)) + steps));
}

template <typename Key>
__device__ Key draw(Distribution distribution, uint32_t seed, uint64_t index) {
    constexpr bool IS_WIDE = sizeof(Key) == 8;
    double fraction = mb_random_fraction(seed, index), octave = OCTAVES * (fraction - 0.5);
    uint64_t choice = mb_random_bits(seed + 1, index);
    uint64_t in_band = choice >> (IS_WIDE ? 32 : 42); // as doubles, 1024 s of Unix time
    switch (distribution) {
    case DIST_UNIFORM:
        return std::is_integral<Key>::value ? static_cast<Key>(choice) : static_cast<Key>(fraction);
    case DIST_EDGES:
        return static_cast<Key>(draw_edge(choice, fraction, index >= FIRST_QUERY));
    case DIST_OUTLIERS:
        return index < OUTLIERS ? static_cast<Key>(index * 1e9) : above<Key>(1.7e9, in_band);
    case DIST_TWO_CLUSTERS:
        return above<Key>(choice % 2 ? 1e-30 : 1e30, in_band);
    case DIST_SELF_SIMILAR:
        return above<Key>(0, choice & (IS_WIDE ? 0x1555555555555555 : 0x36DB6DB6));
    case DIST_RUNS:
        return at_octave<Key>(OCTAVES * (mb_random_fraction(seed + 2, choice % RUNS) - 0.5), 0);
    case DIST_CLUSTERED:
        if (choice % 10 != 0) {
            double peak = mb_random_fraction(seed + 2, (choice >> 32) % PEAKS);
            octave = OCTAVES * (peak - 0.5) + PEAK_OCTAVES * fraction;
        }
        // fall through
    default:
        return at_octave<Key>(octave, choice);
    }
}

template <typename Key>
void draw_all(Keys keys, Distribution distribution, uint32_t seed, uint64_t first) {
    auto *at = static_cast<Key *>(keys.at);
    for_each_index(keys.count,
                   [=] __device__(size_t i) { at[i] = draw<Key>(distribution, seed, first + i); });
}

template <typename Key> __device__ Key draw_between(Key low, Key high, uint32_t seed, size_t i) {
    if constexpr (std::is_integral_v<Key>) {
        uint64_t width = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
        return static_cast<Key>(low + __umul64hi(width, mb_random_bits(seed, i)));
    } else {
        double fraction = mb_random_fraction(seed, i);
        return static_cast<Key>(low * (1 - fraction) + high * fraction);
    }
}

// Each interval between two neighbouring keys is as likely as any other.
template <typename Key> void draw_between_keys(Keys queries, Keys table, uint32_t seed) {
    for_each_index(queries.count, [=] __device__(size_t i) {
        const auto *keys = static_cast<const Key *>(table.at);
        uint32_t low = mb_random_bits(seed, i) % max(table.count - 1, 1U);
        static_cast<Key *>(queries.at)[i] =
            draw_between(keys[low], keys[min(low + 1, table.count - 1)], seed + 1, i);
    });
}

template <typename Key, typename Given> void repeat(Keys keys, const Given *given, size_t count) {
    auto *at = static_cast<Key *>(keys.at);
    for_each_index(keys.count,
                   [=] __device__(size_t i) { at[i] = static_cast<Key>(given[i % count]); });
}

// Turns keys into unsigned integers of the same order, or back, so that one sort serves each size.
template <typename Word> void flip(Keys keys, bool is_back) {
    for_each_index(keys.count, [=] __device__(size_t i) {
        constexpr Word SIGN = Word{1} << (8 * sizeof(Word) - 1);
        Word &word = static_cast<Word *>(keys.at)[i];
        bool is_negative = (word & SIGN) == (is_back ? 0 : SIGN);
        word ^= keys.type == KEY_U32 || keys.type == KEY_U64 ? 0
                : keys.type <= KEY_F64 && is_negative        ? ~Word{0}
                                                             : SIGN;
    });
}

template <typename Word>
void radix_sort(MbCase *c, Keys keys, const uint32_t *offsets, size_t part_count) {
    size_t cub_bytes = 0;
    cub::DoubleBuffer<Word> none;
    cub::DeviceRadixSort::SortKeys(nullptr, cub_bytes, none, keys.count);
    auto *spare = static_cast<Word *>(mb_allocate(c, keys.count * sizeof(Word) + cub_bytes));
    if (!mb_fits(c)) {
        return;
    }
    flip<Word>(keys, false);
    for (size_t part = 0; part < part_count; part++) {
        Word *first = static_cast<Word *>(keys.at) + offsets[part];
        uint32_t count = offsets[part + 1] - offsets[part];
        cub::DoubleBuffer<Word> arrays(first, spare);
        cub::DeviceRadixSort::SortKeys(spare + keys.count, cub_bytes, arrays, count);
        if (arrays.Current() != first) {
            cudaMemcpyAsync(first, spare, count * sizeof(Word), cudaMemcpyDeviceToDevice);
        }
    }
    flip<Word>(keys, true);
}

} // namespace

Keys allocate_keys(MbCase *c, size_t count, KeyType type) {
    return {mb_allocate(c, count * key_bytes(type)), static_cast<uint32_t>(count), type};
}

void draw_keys(MbCase *c, Keys keys, Distribution distribution) {
    if (mb_fits(c)) {
        with_key_type(keys.type, [&](auto key) {
            draw_all<decltype(key)>(keys, distribution, mb_seed(c), 0);
        });
    }
}

bool upload_keys(MbCase *c, Keys keys, const char *name) {
    size_t count = 0;
    const void *given = mb_input(c, name, &count);
    if (keys.type > KEY_F64) {
        given = mb_input_integers(c, name);
    }
    void *on_device = given ? mb_allocate(c, count * 8) : nullptr;
    if (on_device) {
        cudaMemcpy(on_device, given, count * 8, cudaMemcpyHostToDevice);
        with_key_type(keys.type, [&](auto key) {
            using Given = std::conditional_t<std::is_integral_v<decltype(key)>, uint64_t, double>;
            repeat<decltype(key)>(keys, static_cast<const Given *>(on_device), count);
        });
    }
    return given;
}

void make_queries(MbCase *c, Keys queries, Keys table, Distribution distribution) {
    if (upload_keys(c, queries, "queries") || !mb_fits(c)) {
        return;
    }
    with_key_type(queries.type, [&](auto key) {
        if (mb_input(c, "table", nullptr)) {
            draw_between_keys<decltype(key)>(queries, table, mb_seed(c));
        } else {
            draw_all<decltype(key)>(queries, distribution, mb_seed(c), FIRST_QUERY);
        }
    });
}

void repeat_first_key(MbCase *c, Keys keys) {
    auto *words = static_cast<uint32_t *>(keys.at);
    size_t per_key = key_bytes(keys.type) / sizeof *words;
    if (mb_fits(c)) {
        for_each_index((keys.count - 1) * per_key,
                       [=] __device__(size_t i) { words[per_key + i] = words[i % per_key]; });
    }
}

void sort_parts(MbCase *c, Keys keys, const uint32_t *offsets, size_t part_count) {
    (key_bytes(keys.type) == 4 ? radix_sort<uint32_t> : radix_sort<uint64_t>)(c, keys, offsets,
                                                                              part_count);
}

void sort_keys(MbCase *c, Keys keys) {
    const uint32_t offsets[] = {0, keys.count};
    sort_parts(c, keys, offsets, 1);
}
