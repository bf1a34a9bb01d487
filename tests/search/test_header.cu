// Holds <membench/search.cuh> against the standard library. The host's compiler builds this too,
// which shows that a .cpp file can hold the indexes, and tests their logic without a GPU.
#include <cuda_runtime.h>

#include <cmath>
#include <cstring>
#include <initializer_list>

// Users have macros with names like these.
#define N 1024
#define STRIDE 2
#define NONE 0
#define LINEAR 1
#define LOWER 0
#define UPPER 1
#include <membench/search.cuh>

#include "tests/search/device.cuh"
#include "tests/search/forced_index.cuh"
#include "tests/search/tables.cuh"

#include <numeric>

using namespace membench;

namespace {

static_assert(std::is_trivially_copyable_v<BucketIndex<float>> &&
              std::is_trivially_copyable_v<BTree<int64_t>> &&
              std::is_trivially_copyable_v<InterpolatingTableSet<double, 5>>);

// Arrays of them must go on fitting where they did.
static_assert(sizeof(BucketIndex<float>) <= 48 && sizeof(BucketIndex<double>) <= 56 &&
              sizeof(BTree<float>) <= 24);

constexpr size_t QUERIES = 1200, BATCH_SIZE = 3;

struct Answer {
    uint32_t lower, upper, interval;
};

struct Batch {
    uint32_t lower[BATCH_SIZE], upper[BATCH_SIZE];
};

template <typename Table, typename Key> __device__ Answer ask(const Table &table, Key query) {
    return {table.lower_bound(query), table.upper_bound(query), table.interval(query)};
}

template <typename Key>
void require_right(Answer answer, const Key *keys, size_t count, Key query) {
    REQUIRE(answer.lower == std::lower_bound(keys, keys + count, query) - keys);
    REQUIRE(answer.upper == std::upper_bound(keys, keys + count, query) - keys);
    uint32_t i = answer.interval;
    REQUIRE(count < 2 ? i == 0
                      : i + 1 < count && (i == 0 || keys[i] <= query) &&
                            (i + 2 == count || query < keys[i + 1]));
}

template <typename Index> KeyFault fault_of(const Index &index) {
    KeyFault fault;
    REQUIRE(index.check(&fault) == cudaSuccess);
    KeyFault seen = on_device<KeyFault>(1, [=] __device__(size_t) { return index.fault(); })[0];
    REQUIRE(seen.kind == fault.kind && seen.position == fault.position);
    return fault;
}

template <typename Index, typename Key>
std::vector<Answer> ask_all(const Index &index, const std::vector<Key> &queries) {
    Array<Key> asked(queries);
    const Key *at = asked.at;
    return on_device<Answer>(queries.size(),
                             [=] __device__(size_t i) { return ask(index, at[i]); });
}

template <typename Index, typename Key>
void require_all_right(const Index &index, const Key *keys, size_t count,
                       const std::vector<Key> &queries) {
    std::vector<Answer> answers = ask_all(index, queries);
    for (size_t i = 0; i < queries.size(); i++) {
        require_right(answers[i], keys, count, queries[i]);
    }
    REQUIRE(!fault_of(index));
}

// Several queries of one thread.
template <typename Key>
void require_batches_right(BucketIndex<Key> index, const std::vector<Key> &keys,
                           const std::vector<Key> &queries) {
    Array<Key> asked(queries);
    const Key *at = asked.at;
    auto batches = on_device<Batch>(queries.size() / BATCH_SIZE, [=] __device__(size_t i) {
        Key own[BATCH_SIZE];
        memcpy(own, at + i * BATCH_SIZE, sizeof own);
        Batch batch;
        index.lower_bounds(own, batch.lower);
        index.upper_bounds(own, batch.upper);
        return batch;
    });
    for (size_t i = 0; i < batches.size() * BATCH_SIZE; i++) {
        auto [first, end] = std::equal_range(keys.begin(), keys.end(), queries[i]);
        REQUIRE(batches[i / BATCH_SIZE].lower[i % BATCH_SIZE] == first - keys.begin());
        REQUIRE(batches[i / BATCH_SIZE].upper[i % BATCH_SIZE] == end - keys.begin());
    }
}

// The first `skipped` keys are left out, which misaligns the rest.
template <typename Index, typename Key>
void test_table(const std::vector<Key> &keys, size_t skipped, const std::vector<Key> &queries) {
    size_t count = keys.size() - skipped;
    Array<Key> table(keys);
    Array<char> storage(Index::storage_bytes(count));
    Index index;
    REQUIRE(index.build(table.at + skipped, count, storage.at) == cudaSuccess);
    require_all_right(index, keys.data() + skipped, count, queries);
}

// The build would choose only some routes for a table. Each must be right for all.
template <typename Key>
void test_routes(const std::vector<Key> &keys, const std::vector<Key> &queries) {
    Array<Key> table(keys);
    Array<char> storage(BucketIndex<Key>::storage_bytes(keys.size()));
    ForcedIndex<Key> index;
    REQUIRE(index.build(table.at, keys.size(), storage.at) == cudaSuccess);
    for (int route = std::is_integral_v<Key>; route < detail::ROUTES; route++) {
        for (bool is_dense : {false, true}) {
            index.force(static_cast<detail::Route>(route), is_dense);
            require_all_right<BucketIndex<Key>>(index, keys.data(), keys.size(), queries);
            require_batches_right<Key>(index, keys, queries);
        }
    }
}

template <typename Key> void test_kinds(const char *type) {
    Random random(1);
    for (int number = 0; number < KINDS; number++) {
        for (size_t count : {1, 2, 9, 512, 513, 1025, 40'001}) {
            auto kind = static_cast<Kind>(number);
            std::snprintf(current_case, sizeof current_case, "%zu %s keys, %s", count, type,
                          KIND_NAMES[kind]);
            std::vector<Key> keys = draw_table<Key>(kind, count, random);
            std::vector<Key> queries = draw_queries(keys, kind, QUERIES, random);
            test_routes(keys, queries);
            test_table<BTree<Key>>(keys, 0, queries);
            test_table<BTree<Key>>(keys, count > 1, queries);
            test_table<BucketIndex<Key>>(keys, count > 1, queries);
        }
    }
}

// Tables of every kind and of very different sizes, empty ones among them.
template <typename Key, typename Offset> struct Packed {
    std::vector<Key> keys, queries; // query i is for table i / PER_TABLE
    std::vector<Offset> offsets = {0};
    static constexpr size_t TABLES = 60, PER_TABLE = 120;

    explicit Packed(int kinds) {
        Random random(2);
        for (size_t table = 0; table < TABLES; table++) {
            auto kind = static_cast<Kind>(table % kinds);
            auto own = draw_table<Key>(kind, 1 + random() % (2 << table % 14), random);
            auto asked = draw_queries(own, kind, PER_TABLE, random);
            queries.insert(queries.end(), asked.begin(), asked.end());
            if (table % 7 && table != TABLES - 1) {
                keys.insert(keys.end(), own.begin(), own.end());
            }
            offsets.push_back(static_cast<Offset>(keys.size()));
        }
    }
};

template <typename Key, typename Offset> void test_set() {
    std::snprintf(current_case, sizeof current_case, "a set of %zu-byte keys", sizeof(Key));
    using Set = BucketIndexSet<Key>;
    using Tables = Packed<Key, Offset>;
    Tables packed(KINDS);
    Array<Key> keys(packed.keys), queries(packed.queries);
    Array<Offset> offsets(packed.offsets);
    Array<char> storage(Set::storage_bytes(keys.count, Tables::TABLES));
    auto build_and_ask = [&](Set *set) {
        REQUIRE(set->build(keys.at, keys.count, offsets.at, Tables::TABLES, storage.at) ==
                cudaSuccess);
        Set built = *set;
        const Key *at = queries.at;
        return on_device<Answer>(queries.count, [=] __device__(size_t i) {
            return ask(built[i / Tables::PER_TABLE], at[i]);
        });
    };
    Set set;
    std::vector<Answer> answers = build_and_ask(&set);
    REQUIRE(!fault_of(set));
    for (size_t i = 0; i < queries.count; i++) {
        const Offset *range = &packed.offsets[i / Tables::PER_TABLE];
        require_right(answers[i], packed.keys.data() + range[0], range[1] - range[0],
                      packed.queries[i]);
    }

    const std::pair<size_t, Offset> bad_offsets[] = {
        {0, 1}, {20, 0}, {30, static_cast<Offset>(-1)}, {Tables::TABLES, 5}};
    for (auto [position, offset] : bad_offsets) {
        std::vector<Offset> damaged = packed.offsets;
        damaged[position] = offset;
        offsets.write(damaged);
        for (Answer answer : build_and_ask(&set)) {
            REQUIRE(answer.upper == 0);
        }
        KeyFault fault = fault_of(set);
        REQUIRE(fault.kind == KeyFault::BAD_OFFSET && fault.position == position);
    }
}

template <typename Real>
bool is_interpolated(Real found, const Real *keys, const Real *values, size_t stride, size_t count,
                     Real x) {
    size_t after = std::upper_bound(keys, keys + count, x) - keys;
    if (after == 0 || after == count) {
        return count ? found == values[(after ? count - 1 : 0) * stride] : std::isnan(found);
    }
    long double share = (static_cast<long double>(x) - keys[after - 1]) /
                        (static_cast<long double>(keys[after]) - keys[after - 1]);
    long double exact = values[(after - 1) * stride] * (1 - share) + values[after * stride] * share;
    return std::abs(found - exact) <= 8 * std::numeric_limits<Real>::epsilon();
}

template <typename Real, uint32_t VALUES> struct Result { Real at[VALUES]; };

template <typename Values, typename Table, typename Real>
std::vector<Values> interpolate_all(const Table &table, const Array<Real> &queries) {
    const Real *asked = queries.at;
    return on_device<Values>(queries.count, [=] __device__(size_t i) {
        Values found;
        table.interpolate(asked[i], found.at);
        return found;
    });
}

template <typename Real, uint32_t VALUES> void test_interpolation() {
    std::snprintf(current_case, sizeof current_case, "%d values of %zu bytes", int{VALUES},
                  sizeof(Real));
    using Values = Result<Real, VALUES>;
    using Tables = Packed<Real, int>;
    Tables packed(EXTREMES);                             // every kind whose keys are finite
    for (size_t i = 4; i < packed.keys.size(); i += 5) { // steps
        packed.keys[i] = packed.keys[i - 1] < packed.keys[i] &&
                                 !std::count(packed.offsets.begin(), packed.offsets.end(), i)
                             ? packed.keys[i - 1]
                             : packed.keys[i];
    }
    Random random(3);
    std::vector<Real> values(packed.keys.size() * VALUES);
    std::generate(values.begin(), values.end(), [&] { return draw_key<Real>(UNIFORM, 1, random); });
    Array<Real> keys(packed.keys), on_gpu(values), queries(packed.queries);
    Array<int> offsets(packed.offsets);
    const Real *asked = queries.at;
    auto require_values = [&](Values found, size_t table, Real x) {
        size_t first = packed.offsets[table], count = packed.offsets[table + 1] - first;
        for (uint32_t at = 0; at < VALUES; at++) {
            REQUIRE(is_interpolated(found.at[at], packed.keys.data() + first,
                                    values.data() + first * VALUES + at, VALUES, count, x));
        }
    };

    InterpolatingTableSet<Real, VALUES> set;
    Array<char> set_storage(set.storage_bytes(keys.count, Tables::TABLES));
    REQUIRE(set.build(keys.at, on_gpu.at, keys.count, offsets.at, Tables::TABLES, set_storage.at) ==
            cudaSuccess);
    constexpr size_t LARGE = 13;
    size_t first = packed.offsets[LARGE], count = packed.offsets[LARGE + 1] - first;
    InterpolatingTable<Real, VALUES> one;
    Array<char> storage(one.storage_bytes(count));
    REQUIRE(one.build(keys.at + first, on_gpu.at + first * VALUES, count, storage.at) ==
            cudaSuccess);
    keys.write(std::vector<Real>(keys.count)); // they were copied

    auto of_set = on_device<Values>(queries.count, [=] __device__(size_t i) {
        Values found;
        set[i / Tables::PER_TABLE].interpolate(asked[i], found.at);
        return found;
    });
    auto of_one = interpolate_all<Values>(one, queries);
    for (size_t i = 0; i < queries.count; i++) {
        require_values(of_set[i], i / Tables::PER_TABLE, packed.queries[i]);
        require_values(of_one[i], LARGE, packed.queries[i]);
    }
}

template <typename Real> bool is_same(Real a, Real b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

// A small table is bisected, and a large one has buckets.
template <typename Real, uint32_t VALUES> void test_unbounded_numbers(uint32_t count) {
    std::snprintf(current_case, sizeof current_case, "NaN and infinity in %d keys of %zu bytes",
                  static_cast<int>(count), sizeof(Real));
    using Values = Result<Real, VALUES>;
    using Fault = std::pair<KeyFault::Kind, uint32_t>;
    constexpr Real INF = std::numeric_limits<Real>::infinity(),
                   MAX = std::numeric_limits<Real>::max();
    std::vector<Real> sound_keys(count), sound_values(count * VALUES);
    std::iota(sound_keys.begin(), sound_keys.end(), 0);
    std::iota(sound_values.begin(), sound_values.end(), 100);

    // Whatever the fault, a query on a key gives that key's values, and NaN gives NaN.
    auto fault_after = [&](auto damage) {
        std::vector<Real> keys = sound_keys, values = sound_values;
        damage(keys, [&](size_t key) -> Real & { return values[key * VALUES + VALUES - 1]; });
        std::vector<Real> queries = keys;
        queries.insert(queries.end(), {Real{NAN}, -Real{NAN}});
        Array<Real> given_keys(keys), given_values(values), asked(queries);
        InterpolatingTable<Real, VALUES> table;
        Array<char> storage(table.storage_bytes(count));
        REQUIRE(table.build(given_keys.at, given_values.at, count, storage.at) == cudaSuccess);
        KeyFault fault = fault_of(table);
        auto found = interpolate_all<Values>(table, asked);
        for (size_t i = 0; fault.kind != KeyFault::OUT_OF_ORDER && i < queries.size() * VALUES;
             i++) {
            size_t query = i / VALUES, at = i % VALUES;
            size_t key =
                std::upper_bound(keys.begin(), keys.end(), queries[query]) - keys.begin() - 1;
            REQUIRE(is_same<Real>(found[query].at[at],
                                  query < count ? values[key * VALUES + at] : NAN));
        }
        return Fault(fault.kind, fault.position);
    };
    REQUIRE(fault_after([](auto &, auto) {}) == Fault());
    for (uint32_t i : {0U, 3U, count - 1}) {
        for (Real bad : {INF, -INF, Real{NAN}}) {
            REQUIRE(fault_after([&](auto &, auto value) { value(i) = bad; }) ==
                    Fault(KeyFault::BAD_VALUE, i));
        }
    }
    auto leap = [&](auto &, auto value) { value(2) = -MAX, value(3) = MAX; };
    REQUIRE(fault_after(leap) == Fault(KeyFault::BAD_VALUE, 3));
    REQUIRE(fault_after([&](auto &keys, auto value) { leap(keys, value), keys[3] = keys[2]; }) ==
            Fault());
    REQUIRE(fault_after([&](auto &keys, auto value) { leap(keys, value), keys[5] = 0; }) ==
            Fault(KeyFault::OUT_OF_ORDER, 5));
    REQUIRE(fault_after([&](auto &keys, auto) { keys[0] = -INF; }) ==
            Fault(KeyFault::BAD_RANGE, 0));
    REQUIRE(fault_after([&](auto &keys, auto) { keys.back() = INF; }) ==
            Fault(KeyFault::BAD_RANGE, count - 1));
    REQUIRE(fault_after([&](auto &keys, auto) {
                std::fill(keys.begin(), keys.end(), MAX);
                keys[0] = -MAX;
            }) == Fault(KeyFault::BAD_RANGE, 1));
}

// Nothing is interpolated from one table to the next.
void test_far_apart_tables() {
    std::snprintf(current_case, sizeof current_case, "tables that lie far apart");
    Array<float> numbers(std::vector<float>{-3e38F, -2e38F, 2e38F, 3e38F});
    for (int split : {2, 1}) {
        Array<int> offsets(std::vector<int>{0, split, 4});
        InterpolatingTableSet<float> set;
        Array<char> storage(set.storage_bytes(4, 2));
        REQUIRE(set.build(numbers.at, numbers.at, 4, offsets.at, 2, storage.at) == cudaSuccess);
        KeyFault fault = fault_of(set);
        REQUIRE(split == 2 ? !fault : fault.kind == KeyFault::BAD_RANGE && fault.position == 2);
        REQUIRE(std::isnan(
            on_device<float>(1, [=] __device__(size_t) { return set[1].interpolate(NAN); })[0]));
    }
}

template <typename Index> void test_bad_keys() {
    std::snprintf(current_case, sizeof current_case, "bad keys");
    Random random(4);
    std::vector<double> sorted = draw_table<double>(UNIFORM, 5000, random);
    std::vector<double> queries = draw_queries(sorted, UNIFORM, QUERIES, random);
    Array<double> table(sorted);
    Array<char> storage(Index::storage_bytes(table.count));
    auto fault_in = [&](const std::vector<double> &keys) {
        table.write(keys);
        Index index;
        REQUIRE(index.build(table.at, table.count, storage.at) == cudaSuccess);
        for (Answer answer : ask_all(index, queries)) {
            REQUIRE(answer.lower <= table.count && answer.upper <= table.count);
        }
        KeyFault fault = fault_of(index);
        return std::pair(fault.kind, fault.position);
    };
    REQUIRE(fault_in({sorted.rbegin(), sorted.rend()}) == std::pair(KeyFault::OUT_OF_ORDER, 1U));
    for (uint32_t position : {0, 777, 4999}) {
        std::vector<double> keys = sorted;
        keys[position] = NAN;
        REQUIRE(fault_in(keys) == std::pair(KeyFault::NOT_A_NUMBER, position));
    }
    for (uint32_t position : {1, 777, 4998}) {
        std::vector<double> keys = sorted;
        std::shuffle(keys.begin() + position, keys.end(), random);
        keys[position] = -1;
        REQUIRE(fault_in(keys) == std::pair(KeyFault::OUT_OF_ORDER, position));
    }
    REQUIRE(fault_in(sorted).first == KeyFault::NOTHING_WRONG);
}

// In a table with sketches, a crowd of keys defeats the guesses, and so do queries beyond the ends.
template <typename Real, uint32_t VALUES> void test_sketches(Kind kind) {
    std::snprintf(current_case, sizeof current_case, "sketches of %zu-byte keys, %s", sizeof(Real),
                  KIND_NAMES[kind]);
    Random random(7);
    std::vector<Real> keys = draw_table<Real>(kind, 100'003, random);
    for (size_t crowd : {3, 20, 200}) {
        for (size_t i = 400 * crowd; i < 401 * crowd; i++) {
            keys[i] = i % 3 ? keys[i - 1] : neighbour(keys[i - 1], keys[i]);
        }
    }
    std::vector<Real> queries = draw_queries(keys, kind, QUERIES, random);
    for (size_t i : {0, 1200, 8000, 8020, 80'000, 80'100, 80'200, 100'002}) {
        queries.insert(queries.end(), {keys[i], neighbour(keys[i], Real{0})});
    }
    std::vector<Real> values(keys.size() * VALUES);
    std::generate(values.begin(), values.end(), [&] { return draw_key<Real>(UNIFORM, 1, random); });
    Array<Real> given_keys(keys), given_values(values), asked(queries);
    Array<int> offsets(std::vector<int>{0, 7, static_cast<int>(keys.size())});
    InterpolatingTableSet<Real, VALUES> set;
    Array<char> storage(set.storage_bytes(keys.size(), 2));
    REQUIRE(set.build(given_keys.at, given_values.at, keys.size(), offsets.at, 2, storage.at) ==
            cudaSuccess);
    auto table =
        on_device<detail::Records<Real, VALUES>>(1, [=] __device__(size_t) { return set[1]; })[0];
    REQUIRE(table.plan.is_sketched);
    auto found = interpolate_all<Result<Real, VALUES>>(table, asked);
    for (size_t i = 0; i < queries.size() * VALUES; i++) {
        REQUIRE(is_interpolated(found[i / VALUES].at[i % VALUES], &keys[7],
                                &values[7 * VALUES + i % VALUES], VALUES, keys.size() - 7,
                                queries[i / VALUES]));
    }
    // Wrong guesses would cost only time, so they are counted too.
    const Real *at = given_keys.at;
    auto hits = on_device<int>(5000, [=] __device__(size_t i) {
        return table.guess((at[i + 7] + at[i + 8]) / 2) == i + 1;
    });
    REQUIRE(std::accumulate(hits.begin(), hits.end(), 0) > 3800);
    REQUIRE(on_device<uint32_t>(1, [=] __device__(size_t) { return table.guess(at[80'100]); })[0] ==
            detail::CROWDED);
    REQUIRE(std::isnan(
        interpolate_all<Result<Real, VALUES>>(table, Array<Real>(std::vector<Real>{NAN}))[0]
            .at[0]));
}

// Alone, such a table would be bisected. Each lookup of the set would then miss in L1 many times.
void test_many_small_tables() {
    std::snprintf(current_case, sizeof current_case, "many small tables");
    constexpr size_t TABLES = 400, KEYS = 250;
    Random random(8);
    std::vector<double> keys, values, queries;
    std::vector<int> offsets = {0};
    for (size_t table = 0; table < TABLES; table++) {
        std::vector<double> own = draw_table<double>(UNIFORM, KEYS, random);
        keys.insert(keys.end(), own.begin(), own.end());
        offsets.push_back(static_cast<int>(keys.size()));
    }
    for (size_t i = 0; i < keys.size(); i++) {
        values.push_back(draw_key<double>(UNIFORM, 1, random));
        queries.push_back(i % 4 ? draw_key<double>(UNIFORM, KEYS, random) : keys[i]);
    }
    Array<double> given_keys(keys), given_values(values), asked(queries);
    Array<int> given_offsets(offsets);
    InterpolatingTableSet<double> set;
    Array<char> storage(set.storage_bytes(keys.size(), TABLES));
    REQUIRE(set.build(given_keys.at, given_values.at, keys.size(), given_offsets.at, TABLES,
                      storage.at) == cudaSuccess);
    auto sketched =
        on_device<int>(TABLES, [=] __device__(size_t i) { return int{set[i].plan.is_sketched}; });
    REQUIRE(std::accumulate(sketched.begin(), sketched.end(), size_t{0}) > TABLES * 3 / 4);
    const double *x = asked.at;
    auto found = on_device<double>(
        keys.size(), [=] __device__(size_t i) { return set[i / KEYS].interpolate(x[i]); });
    for (size_t i = 0; i < keys.size(); i++) {
        size_t first = i / KEYS * KEYS;
        REQUIRE(is_interpolated(found[i], &keys[first], &values[first], 1, KEYS, queries[i]));
    }
}

// Array gives the storage its exact size, so a sanitizer sees a read past the records.
template <typename Real> void test_interpolation_in_bad_keys() {
    std::snprintf(current_case, sizeof current_case, "an interpolation in shuffled keys");
    Random random(6);
    std::vector<Real> keys = draw_table<Real>(UNIFORM, 70'001, random);
    Array<Real> queries(draw_queries(keys, UNIFORM, QUERIES, random));
    std::shuffle(keys.begin() + 69'000, keys.end() - 1, random);
    Array<Real> shuffled(keys), values(std::vector<Real>(keys.size(), 7));
    InterpolatingTable<Real> table;
    Array<char> storage(table.storage_bytes(keys.size()));
    REQUIRE(table.build(shuffled.at, values.at, keys.size(), storage.at) == cudaSuccess);
    REQUIRE(fault_of(table).kind == KeyFault::OUT_OF_ORDER);
    for (auto found : interpolate_all<Result<Real, 1>>(table, queries)) {
        REQUIRE(found.at[0] == 7);
    }
}

template <typename Index> void test_bad_arguments() {
    std::snprintf(current_case, sizeof current_case, "bad arguments");
    Array<float> keys(std::vector<float>{1, 2, 3});
    Array<char> storage(Index::storage_bytes(3));
    Index index;
    KeyFault fault;
    REQUIRE(index.check(&fault) == cudaErrorInvalidValue);
    REQUIRE(index.build(keys.at, 3, storage.at) == cudaSuccess);
    REQUIRE(index.build(nullptr, 3, storage.at) == cudaErrorInvalidValue);
    REQUIRE(index.build(keys.at, 0, storage.at) == cudaErrorInvalidValue);
    REQUIRE(index.build(keys.at, size_t{1} << 31, storage.at) == cudaErrorInvalidValue);
    REQUIRE(index.build(keys.at, 3, nullptr) == cudaErrorInvalidValue);
    REQUIRE(index.build(keys.at, 3, storage.at + 8) == cudaErrorInvalidValue);
    REQUIRE(ask_all(index, std::vector<float>{2})[0].upper == 2);
}

#ifdef __CUDACC__
__global__ void ask_staged(BucketIndex<double> index, const double *queries, Answer *answers) {
    extern __shared__ uint2 maps[];
    size_t i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    answers[i] = ask(index.with_maps_in(maps), queries[i]);
}

// One graph builds and searches whatever keys it finds, beside an earlier error of the caller's.
void test_graph() {
    std::snprintf(current_case, sizeof current_case, "a graph");
    constexpr size_t COUNT = 100'003;
    Array<double> keys(COUNT), queries(QUERIES);
    Array<Answer> answers(QUERIES);
    Array<char> storage(BucketIndex<double>::storage_bytes(COUNT));
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t graph;
    BucketIndex<double> index;
    REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
    REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    REQUIRE(index.build(keys.at, COUNT, storage.at, stream) == cudaSuccess);
    REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
    ask_staged<<<QUERIES / 100, dim3(20, 5), index.shared_bytes(), stream>>>(index, queries.at,
                                                                             answers.at);
    REQUIRE(cudaStreamEndCapture(stream, &captured) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&graph, captured) == cudaSuccess);
    Random random(5);
    for (int kind = 0; kind < KINDS; kind++) {
        auto table = draw_table<double>(static_cast<Kind>(kind), COUNT, random);
        auto asked = draw_queries(table, static_cast<Kind>(kind), QUERIES, random);
        keys.write(table);
        queries.write(asked);
        REQUIRE(cudaGraphLaunch(graph, stream) == cudaSuccess);
        REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
        std::vector<Answer> found = answers.read();
        for (size_t i = 0; i < QUERIES; i++) {
            require_right(found[i], table.data(), COUNT, asked[i]);
        }
    }
}
#endif

} // namespace

int main() {
#ifdef __CUDACC__
    int gpu_count = 0;
    if (cudaError_t error = cudaGetDeviceCount(&gpu_count)) {
        std::printf("No usable GPU: %s\n", cudaGetErrorString(error));
        return 77; // skipped
    }
    test_graph();
#endif
    test_kinds<float>("float");
    test_kinds<double>("double");
    test_kinds<int32_t>("int32");
    test_kinds<uint32_t>("uint32");
    test_kinds<int64_t>("int64");
    test_kinds<uint64_t>("uint64");
    test_set<float, uint32_t>();
    test_set<long long, int64_t>();
    test_interpolation<double, 1>();
    test_interpolation<float, 1>();
    test_interpolation<float, 2>();
    test_interpolation<double, 2>();
    test_interpolation<float, 5>();
    for (uint32_t count : {6, 3000}) {
        test_unbounded_numbers<float, 1>(count);
        test_unbounded_numbers<double, 1>(count);
        test_unbounded_numbers<double, 2>(count);
    }
    test_far_apart_tables();
    test_bad_keys<BucketIndex<double>>();
    test_bad_keys<BTree<double>>();
    test_sketches<double, 1>(UNIFORM);
    test_sketches<float, 1>(LOGARITHMIC);
    test_sketches<double, 2>(LOGARITHMIC);
    test_many_small_tables();
    test_interpolation_in_bad_keys<float>();
    test_interpolation_in_bad_keys<double>();
    test_bad_arguments<BucketIndex<float>>();
    test_bad_arguments<BTree<float>>();
    std::puts("All answers are right.");
}
