// Seeded tables of the kinds that trip an index up, and queries for them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

using Random = std::mt19937_64;

enum Kind {
    UNIFORM,
    LOGARITHMIC,
    ANY_BITS,
    DENSE,
    OUTLIERS,
    TWO_CLUSTERS,
    MANY_CLUSTERS,
    SELF_SIMILAR,
    HALVING,
    RUNS,
    PAIRED_RUNS,
    ONE_RUN,
    EXTREMES,
    KINDS
};

inline const char *const KIND_NAMES[KINDS] = {
    "uniform",      "logarithmic",   "any bits",     "dense",   "outliers",
    "two clusters", "many clusters", "self-similar", "halving", "runs",
    "paired runs",  "one run",       "extremes"};

// The key that is `steps` representable numbers above zero.
template <typename Key> Key nth_key(uint64_t steps) {
    using Bits = std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>;
    Key key, largest = std::numeric_limits<Key>::max();
    Bits bits;
    std::memcpy(&bits, &largest, sizeof bits);
    bits = static_cast<Bits>(std::min<uint64_t>(steps, bits));
    std::memcpy(&key, &bits, sizeof key);
    return key;
}

template <typename Key> Key draw_key(Kind kind, size_t count, Random &random) {
    using Limits = std::numeric_limits<Key>;
    constexpr int BITS = 8 * sizeof(Key) - 1;
    constexpr uint64_t MIDDLE = uint64_t{1} << (BITS - 1);
    double fraction = std::generate_canonical<double, 53>(random);
    uint64_t bits = random() >> (64 - BITS), choice = random();
    auto spread = [](uint64_t number) { return number * 0x9E3779B97F4A7C15 >> (64 - BITS); };
    switch (kind) {
    case UNIFORM:
        return Limits::is_integer ? static_cast<Key>(choice) : static_cast<Key>(fraction);
    case LOGARITHMIC:
        return static_cast<Key>(std::exp2((BITS - 1) * fraction));
    case ANY_BITS:
        return choice % 2 ? nth_key<Key>(bits) : Key{0} - nth_key<Key>(bits);
    case DENSE:
        return nth_key<Key>(MIDDLE + choice % count);
    case OUTLIERS:
        return nth_key<Key>(choice % count < 4 ? bits : MIDDLE + bits % (16 * count));
    case TWO_CLUSTERS:
        return nth_key<Key>(choice % 2 * MIDDLE + bits % (16 * count));
    case MANY_CLUSTERS:
        return nth_key<Key>(spread(choice % (count / 64 + 1)) + bits % 256);
    case SELF_SIMILAR:
        return nth_key<Key>(bits & (sizeof(Key) == 4 ? 0x5DB6DB6D : 0x1249249249249249));
    case HALVING:
        return nth_key<Key>(MIDDLE + (bits >> (2 + choice % (BITS - 2))));
    case RUNS:
        return nth_key<Key>(spread(choice % 100));
    case PAIRED_RUNS:
        return nth_key<Key>(spread(choice % 8) + bits % 2);
    case ONE_RUN:
        return nth_key<Key>(choice % 100 ? MIDDLE : choice % 3 ? MIDDLE + bits % 1024 : bits);
    default: {
        const Key extremes[] = {Limits::lowest(), Limits::max(),        Limits::infinity(),
                                Key{0},           Limits::denorm_min(), Key{1}};
        Key key = extremes[choice % std::size(extremes)];
        return bits % 2 && !Limits::is_integer ? -key : key;
    }
    }
}

template <typename Key> std::vector<Key> draw_table(Kind kind, size_t count, Random &random) {
    std::vector<Key> keys(count);
    for (Key &key : keys) {
        key = draw_key<Key>(kind, count, random);
    }
    std::sort(keys.begin(), keys.end());
    return keys;
}

template <typename Key> Key neighbour(Key key, Key toward) {
    if constexpr (std::numeric_limits<Key>::is_integer) {
        return key < toward ? key + 1 : key > toward ? key - 1 : key;
    } else {
        return std::nextafter(key, toward);
    }
}

// Keys of the table, the numbers on either side of them, and numbers of every kind.
template <typename Key>
std::vector<Key> draw_queries(const std::vector<Key> &keys, Kind kind, size_t count,
                              Random &random) {
    std::vector<Key> queries;
    while (queries.size() < count) {
        Key key = keys[queries.size() < 6 ? keys.size() - 1 : random() % keys.size()];
        queries.insert(queries.end(),
                       {key, neighbour(key, std::numeric_limits<Key>::lowest()),
                        neighbour(key, std::numeric_limits<Key>::max()),
                        draw_key<Key>(kind, keys.size(), random),
                        draw_key<Key>(static_cast<Kind>(random() % KINDS), keys.size(), random),
                        draw_key<Key>(EXTREMES, 1, random)});
    }
    return queries;
}
