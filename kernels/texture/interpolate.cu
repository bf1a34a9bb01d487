// A transport code finds the interval that holds x, and interpolates between its two values. It
// often does so in many tables for each x. What makes that whole job fast?
//
// Two things can be changed: how the interval is found, and whether a key lies beside its value.
//
// With separate arrays, and tuned only in their block size:
//   global, tex1Dfetch  A bisection.
//   hash-grid           10,000 bins per 11,303 keys, as in XSBench. They are logarithmic if the
//                       keys crowd toward zero, and each table's bins lie together.
//
// With each key beside its value:
//   hash-grid-pairs   That grid, with the layout and the cache hint of `indexed`.
//   hash-grid-tuned   It tries from 0.12 to 2 bins per key, guesses the interval from the query's
//                     place in its bin, walks up to five steps, and then bisects.
//   hash-grid-counts  Sixteen 2-bit counts per bin give a better guess, from still fewer bins.
//   indexed           <membench/search.cuh>. indexed-separate is that index with separate arrays.
//   indexed-sort      It first sorts the queries by their leading 8, 16 or 24 bits, and stores each
//                     result in its query's own place.
//   no-search         A reference, which is told the interval.
//
// Each warp starts at another place in its list of tables, like warps that have drifted apart in a
// long kernel. With start=together, a short launch works on only a few tables at a time, which stay
// in L2.
#include "kernels/texture/interpolate.h"

#include "kernels/texture/texture_load.cuh"

#include <membench/device.cuh>
#include <membench/search.cuh>

using namespace membench;

namespace {

// --- Where keys and values lie ---

struct SeparateArrays {
    const double *keys, *values;
    __device__ double key(uint32_t i) const {
        return keys[i];
    }
    __device__ double2 pair(uint32_t i) const {
        return {keys[i], values[i]};
    }
};

struct SeparateTextures {
    TextureLoad<double> key, value;
    __device__ double2 pair(uint32_t i) const {
        return {key(i), value(i)};
    }
};

struct Pairs {
    const double2 *pairs;
    uint32_t kept; // sixteenths, in L2
    __device__ double key(uint32_t i) const {
        return pairs[i].x;
    }
    __device__ double2 pair(uint32_t i) const {
        return detail::load_keeping(pairs + i, detail::is_kept(pairs + i, kept));
    }
};

// Beyond the two keys, the nearer one's value holds.
__device__ double interpolate_between(double2 left, double2 right, double x) {
    double share = left.x < x ? (x - left.x) / (right.x - left.x) : 0;
    return x < right.x ? left.y + share * (right.y - left.y) : right.y;
}

template <typename Layout> __device__ double interpolate_at(Layout layout, uint32_t i, double x) {
    return interpolate_between(layout.pair(i), layout.pair(i + 1), x);
}

// The last i from `low` to `high` whose key is not above x, or else `low`.
template <typename Layout>
__device__ uint32_t bisect(Layout layout, uint32_t low, uint32_t high, double x) {
    for (uint32_t places = high - low + 1; places > 1; places -= places / 2) {
        low += layout.key(low + places / 2) <= x ? places / 2 : 0;
    }
    return low;
}

// --- How the interval is found. `lookup` numbers the lookups of a launch ---

template <typename Layout> struct Bisection {
    Layout layout;
    const uint32_t *offsets;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        return interpolate_at(layout, bisect(layout, offsets[table], offsets[table + 1] - 2, x), x);
    }
};

// The bin of x leaves a key or two to bisect.
template <typename Layout> struct HashGridSearch {
    Layout layout;
    HashGrid grid;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        const uint32_t *bounds = grid.starts + size_t{table} * (grid.bins + 1) + bin_of(grid, x);
        return interpolate_at(layout, bisect(layout, bounds[0], bounds[1], x), x);
    }
};

// The interval is one from `low` to high(), and probably i. A step from there takes one load, which
// seldom needs another DRAM access. Where keys are clustered, a bisection takes over.
template <typename High>
__device__ double interpolate_near(Pairs layout, uint32_t i, uint32_t low, High high, double x) {
    constexpr int MOST_STEPS = 5;
    double2 left = layout.pair(i), right = layout.pair(i + 1);
#pragma unroll 1
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        bool is_high = x < left.x && i > low;
        if (!is_high && !(x >= right.x && i < high())) {
            return interpolate_between(left, right, x);
        }
        i = is_high ? i - 1 : i + 1;
        double2 next = layout.pair(is_high ? i : i + 1), old_left = left;
        left = is_high ? next : right;
        right = is_high ? old_left : next;
    }
    return interpolate_at(layout, bisect(layout, x < left.x ? low : i, x < right.x ? i : high(), x),
                          x);
}

// From 0 to just under 1.
__device__ float share_of_bin(const HashGrid &grid, double x, uint32_t bin) {
    return fminf(__saturatef(static_cast<float>(place_in(grid, x) - bin)), 0.999F);
}

// Fewer bins leave more of L2 for the pairs. The place of x in its bin gives a guess.
struct GuessingGridSearch {
    Pairs layout;
    HashGrid grid;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        uint32_t bin = bin_of(grid, x);
        const uint32_t *bounds = grid.starts + size_t{table} * (grid.bins + 1) + bin;
        uint32_t low = bounds[0], high = bounds[1];
        uint32_t guess = low + static_cast<uint32_t>(share_of_bin(grid, x, bin) * (high - low + 1));
        return interpolate_near(
            layout, guess, low, [&] { return high; }, x);
    }
};

constexpr unsigned BIN_PARTS = 16, MOST_COUNT = 3;

// The counts give a better guess, from still fewer bins. The next bin's entry is read only if the
// guess is too low.
struct CountingGridSearch {
    Pairs layout;
    HashGrid grid;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        uint32_t bin = bin_of(grid, x);
        const uint2 *entries =
            reinterpret_cast<const uint2 *>(grid.starts) + size_t{table} * (grid.bins + 1) + bin;
        uint2 entry = *entries;
        float place = share_of_bin(grid, x, bin) * BIN_PARTS;
        auto part = static_cast<uint32_t>(place);
        uint32_t before = entry.y & ((1U << 2 * part) - 1), own = entry.y >> 2 * part & MOST_COUNT;
        uint32_t guess = entry.x + __popc(before) + __popc(before & 0xAAAAAAAA) +
                         static_cast<uint32_t>((place - part) * (own + 1));
        return interpolate_near(
            layout, guess, entry.x, [&] { return entries[1].x; }, x);
    }
};

// The last interval of the table that starts before this bin, or else its first.
__device__ uint32_t start_of(const HashGrid &grid, const Tables &tables, size_t table,
                             uint32_t bin) {
    return detail::partition_point(
               tables.offsets[table] + 1, tables.offsets[table + 1] - 1,
               [&](uint32_t key) { return bin_of(grid, tables.keys[key]) < bin; }) -
           1;
}

// What a count cannot hold is added to the next, so that it spoils few guesses.
__global__ void fill_counting_grid(HashGrid grid, Tables tables) {
    size_t i = thread_index(), table = i / (grid.bins + 1);
    if (table < tables.count) {
        uint32_t bin = i % (grid.bins + 1), start = start_of(grid, tables, table, bin);
        uint32_t end = start_of(grid, tables, table, bin + 1), counts = 0;
        for (uint32_t part = 0, key = start + 1; part < BIN_PARTS; part++) {
            for (uint32_t count = 0;
                 count < MOST_COUNT && key <= end &&
                 share_of_bin(grid, tables.keys[key], bin) * BIN_PARTS < part + 1;
                 count++, key++) {
                counts += 1U << 2 * part;
            }
        }
        reinterpret_cast<uint2 *>(grid.starts)[i] = {start, counts};
    }
}

__global__ void fill_hash_grid(HashGrid grid, Tables tables) {
    size_t i = thread_index(), table = i / (grid.bins + 1);
    if (table < tables.count) {
        grid.starts[i] = start_of(grid, tables, table, i % (grid.bins + 1));
    }
}

struct IndexAndSeparateArrays {
    BucketIndexSet<double> index;
    SeparateArrays layout;
    const uint32_t *offsets;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        return interpolate_at(layout, offsets[table] + index[table].interval(x), x);
    }
};

struct IndexAndPairs {
    InterpolatingTableSet<double> tables;
    __device__ double operator()(uint32_t table, double x, uint32_t /* lookup */) const {
        return tables[table].interpolate(x);
    }
};

// It is told the interval.
struct NoSearch {
    Pairs layout;
    const uint32_t *intervals;
    __device__ double operator()(uint32_t /* table */, double x, uint32_t lookup) const {
        return interpolate_at(layout, __ldcs(intervals + lookup), x);
    }
};

// --- The job ---

// Queries and results pass by once, so they are marked not to push the tables out of the caches.
// If there is an `order`, it says which query each thread takes.
template <typename Method>
__global__ void interpolate_in_one(Method method, Queries queries, const uint32_t *order) {
    uint32_t i = thread_index();
    if (i < queries.count) {
        i = order ? __ldcs(order + i) : i;
        __stcs(queries.results + i, method(0, __ldcs(queries.x + i), i));
    }
}

template <typename Method>
__global__ void interpolate_in_many(Method method, Queries queries, const uint32_t *order) {
    uint32_t i = thread_index();
    if (i < queries.count) {
        uint32_t visit = queries.is_staggered ? i / WARP % queries.visits : 0;
        i = order ? __ldcs(order + i) : i;
        const uint16_t *list = queries.lists + queries.materials[i] * queries.visits;
        double x = __ldcs(queries.x + i), sum = 0;
#pragma unroll 1
        for (uint32_t done = 0; done < queries.visits; done++) {
            sum += method(list[visit], x, visit * queries.count + i);
            visit = visit + 1 == queries.visits ? 0 : visit + 1;
        }
        __stcs(queries.results + i, sum);
    }
}

template <typename Method>
MbKernel launch(Method method, const Job &job, const Interpolator &own, cudaStream_t stream,
                const uint32_t *order = nullptr) {
    auto kernel = job.tables.count == 1 ? interpolate_in_one<Method> : interpolate_in_many<Method>;
    kernel<<<blocks_for(job.queries.count, own.threads), own.threads, 0, stream>>>(
        method, job.queries, order);
    return as_kernel(kernel);
}

} // namespace

HashGrid plan_hash_grid(const Job *job, uint32_t bins) {
    double middle = job->lowest / 2 + job->highest / 2;
    bool is_logarithmic = job->lowest >= 0 && job->median < middle / 4;
    auto along = [&](double x) {
        int64_t bits;
        memcpy(&bits, &x, sizeof bits);
        return is_logarithmic ? static_cast<double>(bits >> 32) : x;
    };
    double range = along(job->highest) - along(job->lowest);
    return {nullptr, bins, is_logarithmic, along(job->lowest), range > 0 ? bins / range : 0};
}

size_t interpolator_bytes(const Job *job, const Interpolator *own) {
    const Tables &tables = job->tables;
    switch (own->method) {
    case INTERPOLATE_HASH_GRID:
    case INTERPOLATE_HASH_GRID_PAIRS:
    case INTERPOLATE_HASH_GRID_TUNED:
        return sizeof(uint32_t) * tables.count * (own->grid.bins + 1);
    case INTERPOLATE_HASH_GRID_COUNTS:
        return sizeof(uint2) * tables.count * (own->grid.bins + 1);
    case INTERPOLATE_INDEXED_SEPARATE:
        return BucketIndexSet<double>::storage_bytes(tables.key_count, tables.count);
    case INTERPOLATE_INDEXED:
    case INTERPOLATE_INDEXED_SORT:
        return InterpolatingTableSet<double>::storage_bytes(tables.key_count, tables.count);
    default:
        return 0;
    }
}

void build_interpolator(const Job *job, Interpolator *own, cudaStream_t stream) {
    const Tables &tables = job->tables;
    if (own->method <= INTERPOLATE_HASH_GRID_COUNTS) {
        own->grid.starts = static_cast<uint32_t *>(own->storage);
        size_t edges = size_t{tables.count} * (own->grid.bins + 1);
        auto fill =
            own->method == INTERPOLATE_HASH_GRID_COUNTS ? fill_counting_grid : fill_hash_grid;
        fill<<<blocks_for(edges, 256), 256, 0, stream>>>(own->grid, tables);
    } else if (own->method == INTERPOLATE_INDEXED_SEPARATE) {
        own->index = build_packed<BucketIndexSet<double>>(
            tables.keys, tables.key_count, tables.offsets, tables.count, own->storage, stream);
    } else {
        own->index = build_packed<InterpolatingTableSet<double>>(
            tables.keys, tables.values, tables.key_count, tables.offsets, tables.count,
            own->storage, stream);
    }
}

MbKernel launch_interpolation(const Job *job, const Interpolator *own, cudaStream_t stream) {
    const Tables &tables = job->tables;
    SeparateArrays separate = {tables.keys, tables.values};
    Pairs pairs = {tables.pairs, own->kept};
    const uint32_t *order = nullptr;
    switch (own->method) {
    case INTERPOLATE_GLOBAL:
        return launch(Bisection<SeparateArrays>{separate, tables.offsets}, *job, *own, stream);
    case INTERPOLATE_TEXTURE:
        return launch(
            Bisection<SeparateTextures>{{{job->key_texture}, {job->value_texture}}, tables.offsets},
            *job, *own, stream);
    case INTERPOLATE_HASH_GRID:
        return launch(HashGridSearch<SeparateArrays>{separate, own->grid}, *job, *own, stream);
    case INTERPOLATE_HASH_GRID_PAIRS:
        return launch(HashGridSearch<Pairs>{pairs, own->grid}, *job, *own, stream);
    case INTERPOLATE_HASH_GRID_TUNED:
        return launch(GuessingGridSearch{pairs, own->grid}, *job, *own, stream);
    case INTERPOLATE_HASH_GRID_COUNTS:
        return launch(CountingGridSearch{pairs, own->grid}, *job, *own, stream);
    case INTERPOLATE_INDEXED_SEPARATE:
        return launch(IndexAndSeparateArrays{unpack<BucketIndexSet<double>>(own->index), separate,
                                             tables.offsets},
                      *job, *own, stream);
    case INTERPOLATE_INDEXED_SORT:
        order = sort_queries(job, own, stream);
        // fall through
    case INTERPOLATE_INDEXED:
        return launch(IndexAndPairs{unpack<InterpolatingTableSet<double>>(own->index)}, *job, *own,
                      stream, order);
    default:
        return launch(NoSearch{pairs, job->intervals}, *job, *own, stream);
    }
}
