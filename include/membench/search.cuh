// Searches of large, constant, sorted tables, for use inside your own kernels. This header stands
// alone, so that it can be copied, and needs C++17. MIT licence; part of cuda-membench.
//
//     using Index = membench::BucketIndex<float>;
//     void *storage;
//     cudaMalloc(&storage, Index::storage_bytes(count));
//     Index index;
//     index.build(keys, count, storage);            // keys: sorted, on the device
//     kernel<<<blocks, threads>>>(index, ...);      // pass it by value
//     ...
//     uint32_t position = index.lower_bound(x);     // in the kernel, in any thread
//
// BucketIndex and BTree search one table, and InterpolatingTable also interpolates in it.
// BucketIndexSet and InterpolatingTableSet do the same for many tables in one array.
//
// Keys      float, double, or integers of 32 or 64 bits, in ascending order, at most 2^31 - 1 in
//           all. Duplicates, infinities and both zeros are fine. Only interpolate takes a NaN.
// Memory    An index owns nothing: keys and storage must outlive it, unchanged. The storage must be
//           aligned to 16 bytes, as cudaMalloc's is.
// build     Queues its work on `stream`, and never waits or allocates, so a graph can capture it.
//           A replay indexes whatever keys are then in the array.
// Errors    build returns cudaErrorInvalidValue for a null pointer, a count out of range or
//           misaligned storage, and then changes nothing. Otherwise it returns the first error of
//           its own launches. It neither returns nor clears an earlier error of yours, unless that
//           has broken the context.
// Bad keys  Only the GPU sees them, so `check` reports them. Lookups in such a table give wrong
//           answers, but stay within its memory.
// .cpp      A file that nvcc does not compile can hold and copy every type here, and call all of
//           its host functions but build.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

namespace membench {

// What a build found wrong: a bad offset, else the first bad key, else the first key at which a key
// (BAD_RANGE) or a value (BAD_VALUE), or its difference from the one before, is not finite.
struct KeyFault {
    enum Kind { NOTHING_WRONG, BAD_OFFSET, NOT_A_NUMBER, OUT_OF_ORDER, BAD_RANGE, BAD_VALUE };
    Kind kind = NOTHING_WRONG;
    uint32_t position = 0; // in the array of offsets or of keys

    __host__ __device__ explicit operator bool() const {
        return kind != NOTHING_WRONG;
    }
};

namespace detail {

// --- What differs between nvcc and a host compiler ---

#ifdef __CUDA_ARCH__
#define MEMBENCH_PRAGMA(text) _Pragma(#text)
#else
#define MEMBENCH_PRAGMA(text)
#endif

// Of the current GPU.
template <typename = void> size_t l2_bytes();

// Queues step(i) for each i below `count`.
template <typename Step> cudaError_t for_each(size_t count, Step step, cudaStream_t stream);

#ifdef __CUDACC__
template <typename Step> __global__ void run_step(size_t count, Step step) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        step(i);
    }
}

template <typename Step> cudaError_t for_each(size_t count, Step step, cudaStream_t stream) {
    cudaLaunchConfig_t config = {
        static_cast<unsigned>(count / 128 + 1), 128, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&config, run_step<Step>, count, step);
}

template <typename> size_t l2_bytes() {
    int device = 0, bytes = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device);
    return bytes;
}

template <typename T> __device__ T load(const T *at) {
    return __ldg(at);
}

// Unless it is kept, the caches evict first what this reads.
template <typename Pair> __device__ Pair load_keeping(const Pair *at, bool is_kept) {
    return is_kept ? load(at) : __ldcs(at);
}

// Adds the distances between the four bytes of `a` and those of `b`.
__device__ inline uint32_t add_distances(uint32_t a, uint32_t b, uint32_t sum) {
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

__device__ inline uint32_t count_bits(uint32_t word) {
    return __popc(word);
}

template <typename Real> __device__ uint32_t saturate(Real number) {
    return sizeof number == 4 ? __float2uint_rz(number) : __double2uint_rz(number);
}

__device__ inline void add_to(uint32_t *sum, uint32_t term) {
    atomicAdd(sum, term);
}

__device__ inline void lower_to(unsigned long long *least, unsigned long long value) {
    atomicMin(least, value);
}

// These two are spelt out, so that -use_fast_math changes nothing. It would take subnormal floats
// for zero, and could make a lookup round differently from the build.
__device__ inline bool less(float a, float b) {
    uint32_t is_less;
    asm("{ .reg .pred p; setp.lt.f32 p, %1, %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_less)
        : "f"(a), "f"(b));
    return is_less;
}

__device__ inline float times_reciprocal(float a, float b) {
    return __fmul_rn(a, __frcp_rn(b));
}
#else
template <typename T> T load(const T *at) {
    return *at;
}

template <typename Pair> Pair load_keeping(const Pair *at, bool) {
    return *at;
}

inline uint32_t add_distances(uint32_t a, uint32_t b, uint32_t sum) {
    for (; a | b; a >>= 8, b >>= 8) {
        sum += std::abs(static_cast<int>(a & 0xFF) - static_cast<int>(b & 0xFF));
    }
    return sum;
}

inline uint32_t count_bits(uint32_t word) {
    return word ? 1 + count_bits(word & (word - 1)) : 0;
}

inline uint32_t saturate(double number) {
    return static_cast<uint32_t>(std::fmin(std::fmax(number, 0), UINT32_MAX));
}

inline void add_to(uint32_t *sum, uint32_t term) {
    *sum += term;
}

inline void lower_to(unsigned long long *least, unsigned long long value) {
    *least = value < *least ? value : *least;
}

inline float times_reciprocal(float a, float b) {
    return a * (1 / b);
}
#endif

// --- Keys ---

template <typename Key> __device__ bool less(Key a, Key b) {
    return a < b;
}

template <typename T> __host__ __device__ T smaller(T a, T b) {
    return a < b ? a : b;
}

__device__ inline uint32_t multiply_high(uint32_t a, uint32_t b) {
    return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}

__host__ __device__ inline uint32_t bit_width(uint64_t number) {
    uint32_t width = 0;
    for (; number; number /= 2) {
        width++;
    }
    return width;
}

template <typename To, typename From> __device__ To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// True for so many sixteenths of all addresses.
__device__ inline bool is_kept(const void *at, uint32_t sixteenths) {
    return (static_cast<uint32_t>(reinterpret_cast<uintptr_t>(at)) >> 12) % 16 < sixteenths;
}

// Reads 32 bytes that are aligned to 16.
template <typename T> __device__ T load_sector(const void *at) {
    const auto *halves = static_cast<const uint4 *>(at);
    const uint4 both[] = {load(halves), load(halves + 1)};
    return bit_cast<T>(both);
}

template <typename Key> using Bits = std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>;

// An unsigned integer that sorts as the key does, with one zero.
template <typename Key> __device__ Bits<Key> ordered_bits(Key key) {
    constexpr Bits<Key> SIGN = Bits<Key>{1} << (8 * sizeof key - 1);
    auto raw = bit_cast<Bits<Key>>(key);
    if constexpr (std::is_floating_point_v<Key>) {
        return raw & SIGN ? Bits<Key>{0} - raw : raw | SIGN;
    } else {
        return std::is_signed<Key>::value ? raw ^ SIGN : raw;
    }
}

// The other way round, for floating-point keys.
template <typename Key> __device__ Key key_of(Bits<Key> bits) {
    constexpr Bits<Key> SIGN = Bits<Key>{1} << (8 * sizeof bits - 1);
    return bit_cast<Key>(bits & SIGN ? bits ^ SIGN : Bits<Key>{0} - bits);
}

enum class Bound { lower, upper };

// Whether a bound counts this key.
template <Bound Side, typename Key> __device__ bool is_before(Key key, Key query) {
    return Side == Bound::lower ? less(key, query) : !less(query, key);
}

// The first i in [low, high) for which is_below(i) is false, or high.
template <typename IsBelow>
__device__ uint32_t partition_point(uint32_t low, uint32_t high, IsBelow is_below) {
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (is_below(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The keys of a table, which are Stride elements apart.
template <typename Key, uint32_t Stride = 1> struct Keys {
    static_assert(std::is_arithmetic_v<Key> && (sizeof(Key) == 4 || sizeof(Key) == 8),
                  "keys are float, double, or integers of 32 or 64 bits");
    const Key *first = nullptr;
    uint32_t count = 0;

    __device__ Key operator[](uint32_t i) const {
        return load(first + size_t{i} * Stride);
    }

    template <Bound Side> __device__ uint32_t bisect(uint32_t low, uint32_t high, Key query) const {
        return partition_point(low, high,
                               [&](uint32_t i) { return is_before<Side>((*this)[i], query); });
    }

    // The same for the whole table. With no branch, the loads of all Count queries are in flight
    // together.
    template <Bound Side, size_t Count>
    __device__ void bisect(const Key (&queries)[Count], uint32_t (&positions)[Count]) const {
        memset(positions, 0, sizeof positions);
        for (uint32_t places = count + 1; places > 1; places -= places / 2) {
            for (size_t i = 0; i < Count; i++) {
                uint32_t next = positions[i] + places / 2;
                Key key = load(first + size_t{next} * Stride - Stride);
                positions[i] = is_before<Side>(key, queries[i]) ? next : positions[i];
            }
        }
    }
};

__device__ inline uint32_t interval_below(uint32_t upper_bound, uint32_t count) {
    uint32_t end = count ? smaller(upper_bound, count - 1) : 0;
    return end ? end - 1 : 0;
}

// --- Checking the input ---

// Where each table starts in the array of keys. With no offsets, there is one table.
template <typename Offset> struct Packing {
    static_assert(std::is_integral_v<Offset>);
    const Offset *offsets;
    uint32_t table_count, key_count;

    __device__ uint64_t start_of(uint32_t table) const {
        return offsets ? static_cast<uint64_t>(offsets[table]) : table * key_count;
    }
};

// The storage of every index begins with its fault, in a form that sorts the one to report first.
using FaultCode = unsigned long long;
constexpr FaultCode NO_FAULT = ~FaultCode{0};
constexpr size_t FAULT_BYTES = 32;

__device__ inline FaultCode encode(KeyFault::Kind kind, uint32_t position) {
    return FaultCode{kind / 2U} << 62 | FaultCode{position} << 3 | kind; // kinds rank in pairs
}

__host__ __device__ inline KeyFault decode(FaultCode code) {
    KeyFault fault = {static_cast<KeyFault::Kind>(code & 7), static_cast<uint32_t>(code >> 3)};
    return code == NO_FAULT ? KeyFault{} : fault;
}

constexpr uint32_t CHECKS_PER_ITEM = 8;

template <typename Key, typename Offset> struct FindFaults {
    const Key *keys;
    Packing<Offset> packing;
    FaultCode *fault;

    __device__ bool is_good_offset(uint32_t i) const {
        uint64_t start = packing.start_of(i);
        return i == 0 ? start == 0
               : i == packing.table_count
                   ? start == packing.key_count
                   : start >= packing.start_of(i - 1) && start <= packing.key_count;
    }

    __device__ bool starts_a_table(uint32_t i) const {
        return packing.start_of(partition_point(0, packing.table_count, [&](uint32_t table) {
            return packing.start_of(table) < i;
        })) == i;
    }

    __device__ void operator()(size_t item) const {
        auto first = static_cast<uint32_t>(item) * CHECKS_PER_ITEM;
        for (uint32_t i = first; i < first + CHECKS_PER_ITEM; i++) {
            bool is_key = i < packing.key_count;
            if (i <= packing.table_count && !is_good_offset(i)) {
                lower_to(fault, encode(KeyFault::BAD_OFFSET, i));
            } else if (is_key && std::isnan(static_cast<double>(keys[i]))) {
                lower_to(fault, encode(KeyFault::NOT_A_NUMBER, i));
            } else if (i && is_key && less(keys[i], keys[i - 1]) && !starts_a_table(i)) {
                lower_to(fault, encode(KeyFault::OUT_OF_ORDER, i));
            }
        }
    }
};

// Queues the steps of a build until one is refused.
struct Queue {
    cudaStream_t stream;
    cudaError_t error = cudaSuccess;

    template <typename Step> void add(size_t count, Step step) {
        error = error == cudaSuccess ? for_each(count, step, stream) : error;
    }
};

inline bool can_build(const void *keys, size_t key_count, size_t table_count, const void *storage) {
    return keys && key_count >= 1 && key_count <= INT32_MAX && table_count >= 1 &&
           table_count <= (1 << 24) && storage && reinterpret_cast<uintptr_t>(storage) % 16 == 0;
}

class Checked {
  public:
    // Waits for `stream`, which must come after the build, and says what the build found.
    cudaError_t check(KeyFault *found, cudaStream_t stream = nullptr) const {
        if (!storage_ || !found) {
            return cudaErrorInvalidValue;
        }
        FaultCode code = NO_FAULT;
        cudaError_t error =
            cudaMemcpyAsync(&code, storage_, sizeof code, cudaMemcpyDeviceToHost, stream);
        error = error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
        *found = decode(code);
        return error;
    }

    // The same inside a kernel.
    __device__ KeyFault fault() const {
        return decode(*fault_code());
    }

  protected:
    template <typename Key, typename Offset>
    Queue begin_build(const Key *keys, Packing<Offset> packing, void *storage,
                      cudaStream_t stream) {
        storage_ = static_cast<char *>(storage);
        Queue queue = {stream, cudaMemsetAsync(storage, 0xFF, FAULT_BYTES, stream)};
        queue.add((size_t{packing.key_count} + packing.table_count) / CHECKS_PER_ITEM + 1,
                  FindFaults<Key, Offset>{keys, packing, fault_code()});
        return queue;
    }

    __host__ __device__ FaultCode *fault_code() const {
        return reinterpret_cast<FaultCode *>(storage_);
    }

    char *storage_ = nullptr;
};

// --- The buckets, and the routes to one ---
//
// A table's *route* turns a number into a 32-bit fraction, keeping the order of numbers and
// spreading the keys evenly. That fraction gives a bucket, and a one-byte mark within it. The build
// tries every route on a sample of the keys, and keeps the cheapest.

enum Route : uint8_t {
    STRAIGHT_LINE, // for evenly spread floating-point keys. It takes no read
    // Piecewise-linear maps, applied in turn to the top 32 bits of the range. Each takes one read,
    // and stretches its cells by their share of the keys.
    ONE_MAP,
    TWO_MAPS,
    THREE_MAPS,
    // A search among quantiles of the keys, and a straight line between two of them. It takes more
    // reads, but no distribution can crowd more into a bucket than lies between two quantiles.
    QUANTILES,
    NO_BUCKETS, // a plain bisection
    // Smaller forms of two of those.
    SMALL_MAP,
    FEW_QUANTILES,
    ROUTES
};
constexpr int MAPS = 3, SMALL_CELL_BITS = 5, SMALL_CELLS = 1 << SMALL_CELL_BITS,
              MOST_CELL_BITS = 11;

// So small a table is bisected, and its lookups need not even read its plan.
constexpr uint32_t FEW_KEYS = 512;

// A bucket is the position of its first key, and the marks of its first twelve, from 1 to 254. If
// it has more keys and all are equal, it is that position with EQUAL_KEYS, its end, and the key.
constexpr uint32_t MARKS = 12, NO_KEY = 0xFF, EQUAL_KEYS = 1U << 31;
constexpr uint32_t KEYS_PER_BUCKET = 8; // fewer than marks, so that few buckets overflow

// An interpolation reads keys anyway, so it can start from a guess. A *sketch* stands for several
// buckets, and so leaves more of the caches to the keys. It is the position of their first key, and
// a row of slots, of which each key has taken the nearest free one. If one is far, it is CROWDED.
constexpr uint32_t FEWEST_KEYS_PER_SKETCH = 24, SLOTS = 96, CROWDED = 1U << 31;
constexpr uint32_t MOST_KEYS_SKETCHED_IN_L1 = 320 << 10;

struct Place {
    uint32_t bucket, mark;

    __device__ bool operator!=(Place other) const {
        return bucket != other.bucket || mark != other.mark;
    }
};

// What the build has learnt about one table.
struct alignas(16) Plan {
    uint64_t lowest, highest; // in ordered bits. For STRAIGHT_LINE, an origin's and a factor's
    uint32_t first, count;    // of its keys
    uint32_t first_cell;
    Route route;
    uint8_t cell_bits;    // a map has 2^cell_bits cells, and there are so many quantiles
    uint8_t spare_bits;   // the leading zeros of the range
    uint8_t kept : 5;     // sixteenths of its records: see is_kept
    uint8_t is_dense : 1; // so few numbers share a mark that a key's neighbour often has another
    uint8_t is_sketched : 1;
};

// The sum of the distances from a bucket's marks to `mark`. As `mark` goes up by one, it rises by
// one for each of them that is below the new value, and falls by one for each other.
__device__ inline uint32_t distance_to(uint4 bucket, uint32_t mark) {
    uint32_t four = mark * 0x01010101;
    return add_distances(bucket.y, four,
                         add_distances(bucket.z, four, add_distances(bucket.w, four, 0)));
}

// One table, ready for lookups.
template <typename Key, uint32_t Stride> struct Table {
    Keys<Key, Stride> keys;
    const uint4 *buckets; // and one more, to mark the end. The sketches follow
    const uint2 *cells; // of a map: where the cell's image starts, and its width. Or the quantiles
    Plan plan;
    uint32_t sketches_per_key; // as a 32-bit fraction

    __device__ uint32_t lower_bound(Key query) const {
        return find<Bound::lower>(query);
    }

    __device__ uint32_t upper_bound(Key query) const {
        return find<Bound::upper>(query);
    }

    __device__ uint32_t interval(Key query) const {
        return interval_below(upper_bound(query), keys.count);
    }

    __device__ uint32_t bucket_count() const {
        return keys.count / KEYS_PER_BUCKET + 1;
    }

    __device__ uint32_t cell_count() const {
        return plan.route == QUANTILES    ? (sizeof(Key) << plan.cell_bits) / sizeof(uint2)
               : plan.route == NO_BUCKETS ? 0
                                          : plan.route << plan.cell_bits;
    }

    __device__ Bits<Key> lowest() const {
        return static_cast<Bits<Key>>(plan.lowest);
    }

    __device__ Bits<Key> highest() const {
        return static_cast<Bits<Key>>(plan.highest);
    }

    __device__ Bits<Key> clamp(Bits<Key> bits) const {
        return smaller(bits > lowest() ? bits : lowest(), highest());
    }

    __device__ uint32_t fraction_by_maps(Bits<Key> bits, int maps) const {
        auto fraction = static_cast<uint32_t>((clamp(bits) - lowest()) << plan.spare_bits >>
                                              (8 * sizeof bits - 32));
        MEMBENCH_PRAGMA(unroll)
        for (int map = 0; map < MAPS; map++) {
            if (map == maps) {
                break;
            }
            uint2 cell = cells[(map << plan.cell_bits) + (fraction >> (32 - plan.cell_bits))];
            fraction = cell.x + multiply_high(cell.y, fraction << plan.cell_bits);
        }
        return fraction;
    }

    // The quantiles are a binary tree in breadth-first order, which keeps its top levels together
    // and spreads each level over the banks of shared memory. A node's bits are the turns to it.
    __device__ uint32_t fraction_by_quantiles(Bits<Key> bits) const {
        const auto *quantiles = reinterpret_cast<const Bits<Key> *>(cells);
        Bits<Key> wanted = clamp(bits);
        uint32_t node = 1;
        MEMBENCH_PRAGMA(unroll 4)
        for (int level = 0; level < plan.cell_bits; level++) {
            node = 2 * node + (quantiles[node] <= wanted);
        }
        uint32_t last_right = node >> count_bits(node ^ (node - 1));
        uint32_t last_left = node >> count_bits(node ^ (node + 1));
        Bits<Key> low = last_right ? quantiles[last_right] : lowest();
        Bits<Key> high = last_left ? quantiles[last_left] : highest();
        uint32_t width = 1U << (32 - plan.cell_bits);
        float share = times_reciprocal(static_cast<float>(wanted - low),
                                       static_cast<float>((high - low) | 1));
        return node * width + smaller(saturate(share * static_cast<float>(width)), width - 1);
    }

    __device__ Place place_at(uint32_t fraction) const {
        return {multiply_high(fraction, bucket_count()),
                1 + multiply_high(fraction * bucket_count(), NO_KEY - 1)};
    }

    __device__ uint32_t fraction_on_line(Key key) const {
        return saturate((key - bit_cast<Key>(lowest())) * bit_cast<Key>(highest()));
    }

    __device__ Place place_of(Key key) const {
        if (std::is_floating_point_v<Key> && plan.route == STRAIGHT_LINE) {
            return place_at(fraction_on_line(key));
        }
        return place_at(plan.route == QUANTILES ? fraction_by_quantiles(ordered_bits(key))
                                                : fraction_by_maps(ordered_bits(key), plan.route));
    }

    // The mark counts halves of a slot. Not for QUANTILES.
    __device__ Place place_in_sketches(Key key) const {
        uint32_t fraction = plan.route == STRAIGHT_LINE
                                ? fraction_on_line(key)
                                : fraction_by_maps(ordered_bits(key), plan.route);
        uint32_t count = multiply_high(keys.count, sketches_per_key) + 1;
        return {multiply_high(fraction, count), multiply_high(fraction * count, 2 * SLOTS)};
    }

    // If so, keys with the query's own mark are on a known side of it. Not for QUANTILES, where it
    // would cost more than it saves.
    template <Bound Side> __device__ bool is_at_edge(Key query, Place place) const {
        Bits<Key> next = Side == Bound::lower ? ordered_bits(query) - 1 : ordered_bits(query) + 1;
        if (std::is_floating_point_v<Key> && plan.route == STRAIGHT_LINE) {
            return place_at(fraction_on_line(key_of<Key>(next))) != place;
        }
        return place_at(fraction_by_maps(next, plan.route)) != place;
    }

    // The position of a bucket's first key, which must lie from `low` to `high`.
    __device__ uint32_t start_of(uint32_t bucket, uint32_t low, uint32_t high) const {
        return partition_point(low, high,
                               [&](uint32_t i) { return place_of(keys[i]).bucket < bucket; });
    }

    template <Bound Side> __device__ uint32_t find_in_bucket(Key query) const {
        Place place = place_of(query);
        const uint4 *bucket = buckets + place.bucket;
        uint4 held = load(bucket);
        if (held.x & EQUAL_KEYS) {
            auto key = bit_cast<Key>(static_cast<Bits<Key>>(uint64_t{held.w} << 32 | held.z));
            return is_before<Side>(key, query) ? held.y : held.x ^ EQUAL_KEYS;
        }
        uint32_t distance = distance_to(held, place.mark);
        uint32_t below = (MARKS + distance - distance_to(held, place.mark - 1)) / 2;
        uint32_t up_to = (MARKS + distance_to(held, place.mark + 1) - distance) / 2;
        uint32_t likely = Side == Bound::lower ? below : up_to;
        if (likely < MARKS &&
            (below == up_to || (plan.is_dense && is_at_edge<Side>(query, place)))) {
            return held.x + likely;
        }
        uint32_t end = up_to < MARKS ? held.x + up_to : load(&bucket[1].x) & ~EQUAL_KEYS;
        return keys.template bisect<Side>(held.x + below, end, query);
    }

    template <Bound Side> __device__ uint32_t find(Key query) const {
        return plan.route == NO_BUCKETS ? keys.template bisect<Side>(0, keys.count, query)
                                        : find_in_bucket<Side>(query);
    }
};

// A table whose keys are each followed by their values.
template <typename Real, uint32_t Values> struct Records : Table<Real, Values + 1> {
    static_assert(std::is_floating_point_v<Real> && Values >= 1);
    using Base = Table<Real, Values + 1>;
    using Base::keys, Base::buckets, Base::plan;
    using Record = Real[Values + 1];

    __device__ const Real *record_at(uint32_t i) const {
        return &reinterpret_cast<const Record *>(keys.first)[i][0];
    }

    __device__ void read(uint32_t i, bool keeps, Record &record) const {
        using Pair = std::conditional_t<sizeof(Real) == 4, float2, double2>;
        for (uint32_t at = 0; at <= Values; at += 1 + Values % 2) {
            if constexpr (Values % 2 == 1) {
                Pair pair = load_keeping(reinterpret_cast<const Pair *>(record_at(i) + at), keeps);
                memcpy(record + at, &pair, sizeof pair);
            } else {
                record[at] = load(record_at(i) + at);
            }
        }
    }

    // The upper bound, about four times in five, and never more than SLOTS from it. Or CROWDED.
    __device__ uint32_t guess(Real x) const {
        Place place = this->place_in_sketches(x);
        uint4 held = load(buckets + (this->bucket_count() + 1 + place.bucket));
        uint32_t slot = smaller((place.mark + 1) / 2, SLOTS - 1);
        uint32_t sum = (slot < 32 ? 0 : count_bits(held.y)) + (slot < 64 ? 0 : count_bits(held.z));
        uint32_t last = slot < 32 ? held.y : slot < 64 ? held.z : held.w;
        return held.x + sum + count_bits(last & ~(~0U << slot % 32));
    }

    __device__ void interpolate(Real x, Real (&values)[Values]) const {
        uint32_t bound = plan.is_sketched ? guess(x) : CROWDED;
        bound = bound & CROWDED ? this->upper_bound(x) : bound;
        if (!keys.count) {
            memset(values, 0xFF, sizeof values); // NaN
            return;
        }
        uint32_t last = keys.count - 1, i = smaller(bound > 1 ? bound : 1, last); // the right end
        Record left, right;
        if (!plan.is_sketched && plan.kept >= 16) { // small tables have no cycle to spare
            read(i - (last > 0), true, left);
            read(i, true, right);
        } else { // only bad keys or a NaN use up the steps
            bool keeps = is_kept(record_at(i), plan.kept);
            MEMBENCH_PRAGMA(unroll 1)
            for (uint32_t move = 1, steps = 0; move && steps <= SLOTS; steps++, i += move) {
                read(i - (last > 0), keeps, left);
                read(i, keeps, right);
                move = (i < last && !less(x, right[0])) - (i > 1 && less(x, left[0]));
            }
        }
        if (less(left[0], x) && less(x, right[0])) {
            Real share = (x - left[0]) / (right[0] - left[0]); // fast math can make 0 / 0 of floats
            share = sizeof share == 4 ? smaller<Real>(share, 1) : share;
            for (uint32_t at = 1; at <= Values; at++) {
                values[at - 1] = left[at] + share * (right[at] - left[at]);
            }
        } else { // on a key or beyond an end, where an infinite neighbour must not count
            for (uint32_t at = 1; at <= Values; at++) {
                values[at - 1] = std::isnan(x) ? x : less(x, right[0]) ? left[at] : right[at];
            }
        }
    }

    __device__ Real interpolate(Real x) const {
        Real values[1];
        interpolate(x, values);
        return values[0];
    }
};

// What the lookups of a sample of keys would take by one route.
struct Trial {
    uint32_t marked;   // reach a bucket with marks
    uint32_t at_edge;  // see Table::is_at_edge
    uint32_t bisected; // are left to a bisection
    uint32_t steps;    // of those. For NO_BUCKETS, only steps that part different keys
    uint32_t spaced;   // have the next key at least a 32nd of a bucket away
};

// Where the parts of an index lie in its storage. All of this is known before the build runs.
template <typename Key, uint32_t Stride> struct Tables {
    Keys<Key, Stride> keys;
    uint32_t count = 0;
    int cell_bits = 0; // the most that a table has room for. Only the build knows it
    Plan *plans = nullptr;
    uint4 *buckets = nullptr;
    Trial *trials = nullptr; // of each route of each table
    uint2 *cells = nullptr;  // the storage, from whose start Plan::first_cell counts

    __host__ __device__ static int cell_bits_for(size_t key_count, int most) {
        return smaller<int>(bit_width(key_count / 17 | 1), most); // for up to 16 keys per cell
    }

    __device__ bool is_beyond_l1() const {
        return size_t{keys.count} * Stride * sizeof(Key) > 128 << 10;
    }

    // Even a small table is slow to bisect if the others push it out of L1.
    __device__ bool may_have_buckets(const Plan &plan) const {
        return plan.count > (is_beyond_l1() ? FEW_KEYS / 8 : FEW_KEYS);
    }

    // More sketches guess better, but fewer fit in L1, or in L2 beside many records.
    __device__ uint32_t sketches_per_key() const {
        return keys.count <= MOST_KEYS_SKETCHED_IN_L1 ? (count == 1 ? ~0U / 40 : ~0U / 32)
               : keys.count <= 8 << 20                ? ~0U / FEWEST_KEYS_PER_SKETCH
                                                      : ~0U / 32;
    }

    // The small map, the three maps, and the quantiles.
    __host__ __device__ static uint32_t cells_per_table(int cell_bits) {
        return SMALL_CELLS + ((MAPS + 2) << cell_bits);
    }

    // A table's buckets and sketches start where those of earlier tables are sure to have ended.
    __host__ __device__ static uint32_t buckets_before(uint32_t key, uint32_t table) {
        uint32_t whole = key / KEYS_PER_BUCKET, spare = 2 * table;
        return whole + spare + (Stride > 1 ? key / FEWEST_KEYS_PER_SKETCH + spare : 0);
    }

    static size_t bytes_for(size_t key_count, size_t count) {
        int cell_bits = cell_bits_for(key_count / (count ? count : 1), MOST_CELL_BITS);
        size_t bytes = buckets_before(uint32_t(key_count), uint32_t(count)) * sizeof(uint4) +
                       count * (sizeof(Plan) + ROUTES * sizeof(Trial) +
                                cells_per_table(cell_bits) * sizeof(uint2));
        return (FAULT_BYTES + bytes + 255) / 128 * 128; // the cells and the records start on lines
    }

    __device__ Table<Key, Stride> by_plan(uint32_t table, const Plan &plan) const {
        Keys<Key, Stride> own = {keys.first + size_t{plan.first} * Stride, plan.count};
        return {own, buckets + buckets_before(plan.first, table), cells + plan.first_cell, plan,
                sketches_per_key()};
    }

    __device__ Table<Key, Stride> operator[](uint32_t table) const {
        return by_plan(table, load_sector<Plan>(plans + table));
    }

    // The table as it would be with that route. Only until one has been chosen.
    __device__ Table<Key, Stride> by_route(uint32_t table, Route route) const {
        Plan plan = plans[table];
        plan.route = route == SMALL_MAP ? ONE_MAP : route == FEW_QUANTILES ? QUANTILES : route;
        if (route == SMALL_MAP) {
            plan.first_cell -= SMALL_CELLS;
            plan.cell_bits = SMALL_CELL_BITS;
        } else if (plan.route == QUANTILES) { // they fill two maps' worth of cells
            plan.first_cell += MAPS << cell_bits;
            int bits = plan.cell_bits + (sizeof(Key) == 4 ? 2 : 1);
            plan.cell_bits = static_cast<uint8_t>(route == QUANTILES ? bits : (2 * bits + 2) / 3);
        } else if (std::is_floating_point_v<Key> && route == STRAIGHT_LINE && plan.count) {
            // With this limit, it does not matter whether subnormal numbers are flushed to zero.
            Key origin = keys[plan.first], range = keys[plan.first + plan.count - 1] - origin;
            bool is_usable =
                range > static_cast<Key>(0x1p-50) && static_cast<double>(range) < 0x1p100;
            plan.lowest = bit_cast<Bits<Key>>(is_usable ? origin : Key{0});
            plan.highest = bit_cast<Bits<Key>>(static_cast<Key>(is_usable ? 0x1p32 / range : 1));
        }
        return by_plan(table, plan);
    }
};

// --- The steps of a build, in order ---

template <typename Key, uint32_t Stride, typename Offset> struct MakePlans {
    Tables<Key, Stride> tables;
    Packing<Offset> packing;
    const FaultCode *fault;

    __device__ void operator()(size_t item) const {
        auto table = static_cast<uint32_t>(item);
        Plan plan = {};
        if (decode(*fault).kind != KeyFault::BAD_OFFSET) { // else all tables are empty
            plan.first = static_cast<uint32_t>(packing.start_of(table));
            plan.count = static_cast<uint32_t>(packing.start_of(table + 1)) - plan.first;
        }
        if (plan.count) {
            plan.lowest = ordered_bits(tables.keys[plan.first]);
            plan.highest = ordered_bits(tables.keys[plan.first + plan.count - 1]);
        }
        // A float's bits are linear only between two powers of two, so cells start at those.
        constexpr uint64_t OCTAVE = uint64_t{1} << (sizeof(Key) == 4 ? 23 : 52);
        if (std::is_floating_point_v<Key> && plan.highest - plan.lowest > 2 * OCTAVE) {
            plan.lowest -= plan.lowest % OCTAVE;
        }
        auto range = static_cast<Bits<Key>>(plan.highest - plan.lowest) | 1;
        plan.spare_bits = static_cast<uint8_t>(8 * sizeof range - bit_width(range));
        plan.cell_bits = static_cast<uint8_t>(tables.cell_bits_for(plan.count, tables.cell_bits));
        auto *end = reinterpret_cast<uint2 *>(tables.trials + size_t{tables.count} * ROUTES);
        plan.first_cell = static_cast<uint32_t>(end - tables.cells + 15) / 16 * 16; // starts a line
        plan.first_cell += table * tables.cells_per_table(tables.cell_bits) + SMALL_CELLS;
        tables.plans[table] = plan;
        for (int route = 0; route < ROUTES; route++) {
            tables.trials[item * ROUTES + route] = {};
        }
    }
};

// Fills a route's last map, or its quantiles.
template <typename Key, uint32_t Stride> struct FillCells {
    Tables<Key, Stride> tables;
    Route route;
    int item_bits; // there are 2^item_bits items per table

    // A cell's image is as wide as its share of the keys. A 64th of the range is shared out evenly,
    // so that a cell with no keys still tells its numbers from its neighbour's.
    __device__ static uint32_t image_of(const Table<Key, Stride> &table, uint32_t cell) {
        uint64_t keys_before = partition_point(0, table.keys.count, [&](uint32_t i) {
            uint32_t fraction =
                table.fraction_by_maps(ordered_bits(table.keys[i]), table.plan.route - 1);
            return fraction >> (32 - table.plan.cell_bits) < cell;
        });
        return static_cast<uint32_t>(keys_before * 0xFBFFFFFF / table.keys.count) +
               (cell << (26 - table.plan.cell_bits));
    }

    __device__ void operator()(size_t item) const {
        auto table = tables.by_route(static_cast<uint32_t>(item >> item_bits), route);
        auto cell = static_cast<uint32_t>(item) % (1U << item_bits);
        uint2 *cells = tables.cells + table.plan.first_cell;
        if (!table.keys.count || cell >> table.plan.cell_bits) {
            return;
        }
        if (route == QUANTILES) {
            uint32_t level = bit_width(cell | 1) - 1;
            uint64_t rank =
                uint64_t{2 * (cell % (1U << level)) + 1} * table.keys.count >> (level + 1);
            reinterpret_cast<Bits<Key> *>(cells)[cell] =
                ordered_bits(table.keys[static_cast<uint32_t>(rank)]);
        } else {
            uint32_t start = image_of(table, cell);
            cells[((table.plan.route - 1) << table.plan.cell_bits) + cell] = {
                start, image_of(table, cell + 1) - start};
        }
    }
};

template <typename Key, uint32_t Stride> struct TryRoutes {
    Tables<Key, Stride> tables;
    uint32_t samples;

    // For a query at key i, or just beside it.
    __device__ static Trial try_key(const Table<Key, Stride> &table, uint32_t i) {
        const auto &keys = table.keys;
        if (table.plan.route == NO_BUCKETS) {
            uint32_t equal = keys.template bisect<Bound::upper>(i + 1, keys.count, keys[i]) -
                             keys.template bisect<Bound::lower>(0, i, keys[i]);
            return {0, 0, 1, bit_width(keys.count / equal) - 1, 0};
        }
        Place place = table.place_of(keys[i]);
        uint32_t first = table.start_of(place.bucket, 0, i);
        uint32_t end = table.start_of(place.bucket + 1, i + 1, keys.count);
        if (end - first >= MARKS && !less(keys[first], keys[end - 1])) {
            return {};
        }
        bool is_at_edge = table.plan.route != QUANTILES &&
                          table.template is_at_edge<Bound::lower>(keys[i], place);
        uint32_t gap = i + 1 == end ? NO_KEY : table.place_of(keys[i + 1]).mark - place.mark;
        bool has_own_mark = gap || !less(keys[i], keys[i + 1]);
        uint32_t steps = i - first >= MARKS ? bit_width(end - first - MARKS) + 1
                         : has_own_mark     ? 0
                                            : 2;
        return {1, is_at_edge, steps > 0, steps, gap >= 8};
    }

    __device__ void operator()(size_t item) const {
        size_t slot = item / samples;
        auto table = tables.by_route(static_cast<uint32_t>(slot / ROUTES),
                                     static_cast<Route>(slot % ROUTES));
        if (!tables.may_have_buckets(table.plan)) {
            return;
        }
        // The golden ratio falls into step with no pattern of the keys.
        uint32_t fraction = static_cast<uint32_t>(item % samples) * 0x9E3779B9;
        Trial trial = try_key(table, multiply_high(fraction, table.keys.count));
        add_to(&tables.trials[slot].marked, trial.marked);
        add_to(&tables.trials[slot].at_edge, trial.at_edge);
        add_to(&tables.trials[slot].bisected, trial.bisected);
        add_to(&tables.trials[slot].steps, trial.steps);
        add_to(&tables.trials[slot].spaced, trial.spaced);
    }
};

template <typename Key, uint32_t Stride> struct ChooseRoutes {
    Tables<Key, Stride> tables;
    uint32_t samples;
    uint32_t room; // sixteenths of the records that fit in a third of L2

    // Guesses pay where buckets would overflow a cache, if keys are spread about as at random. Far
    // beyond L2, even poor guesses do.
    __device__ bool takes_sketches(Route route, Trial trial) const {
        bool saves_l1 =
            tables.keys.count > 1 << 16 && tables.keys.count <= MOST_KEYS_SKETCHED_IN_L1;
        uint32_t leeway = room <= 2 ? 8 : route <= ONE_MAP ? 2 : 1;
        return Stride > 1 && (saves_l1 || room < 16) && route != QUANTILES &&
               (10 + leeway / 2) * trial.spaced > 7 * samples && 4 * trial.steps < leeway * samples;
    }

    // Roughly the cycles that an SM spends on a warp's lookups. The figures are an H100's.
    __device__ float cost_of(const Plan &plan, Trial trial) const {
        auto mean = [&](uint32_t sum) {
            return static_cast<float>(sum) / static_cast<float>(samples);
        };
        // A step's loads are slow if they are far apart, and more so if they miss in L1.
        bool is_beyond_l1 = tables.is_beyond_l1();
        if (plan.route == NO_BUCKETS) {
            auto steps = static_cast<float>(bit_width(plan.count));
            // The more tables there are, the fewer of each one's first steps hit in L1.
            float misses = is_beyond_l1 ? smaller(static_cast<float>(bit_width(tables.count - 1)),
                                                  mean(trial.steps))
                                        : 0;
            return 2.9F * steps + (is_beyond_l1 ? 1.6F : 0.9F) * (steps - 7) * mean(trial.steps) +
                   50 * misses;
        }
        bool are_cells_near = tables.count == 1 || plan.cell_bits <= SMALL_CELL_BITS;
        float reads =
            plan.route == QUANTILES ? 0.8F * (plan.cell_bits + 4) : static_cast<float>(plan.route);
        // A warp waits for its slowest thread.
        float slowest = smaller(32 * mean(trial.steps),
                                mean(trial.steps) / mean(trial.bisected + !trial.bisected));
        return 20 + reads * (are_cells_near ? 4 : 40) +
               17 * smaller(32 * mean(trial.marked), 1.0F) + 3.5F * slowest +
               (is_beyond_l1 ? 50 : 5) * mean(trial.steps);
    }

    __device__ void operator()(size_t item) const {
        auto table = static_cast<uint32_t>(item);
        Plan best = tables.by_route(table, NO_BUCKETS).plan;
        Trial whole = tables.trials[item * ROUTES + NO_BUCKETS];
        float least = cost_of(best, whole);
        for (int route = !std::is_floating_point_v<Key>;
             tables.may_have_buckets(best) && route < ROUTES; route++) {
            Trial trial = tables.trials[item * ROUTES + route];
            Plan plan = tables.by_route(table, static_cast<Route>(route)).plan;
            plan.is_dense = 4 * trial.at_edge > trial.marked;
            plan.is_sketched = takes_sketches(plan.route, trial);
            // A walk replaces the short bisections.
            trial.steps -= plan.is_sketched ? smaller(trial.steps, 3 * trial.bisected) : 0;
            if (float cost = cost_of(plan, trial); cost < least) {
                least = cost;
                best = plan;
            }
        }
        // Records that overflow a cache would push their index out of it, so it keeps only some.
        // A few different keys stay in L1 anyway.
        bool are_few = whole.steps / samples + bit_width(tables.count) < 11;
        uint32_t beside_sketches = room >= 16 ? 8 : room <= 2 ? 0 : smaller(2 * room, 16U);
        best.kept = best.is_sketched ? beside_sketches : are_few || room > 5 ? 16 : room;
        tables.plans[table] = best;
    }
};

template <typename Key, uint32_t Stride> struct FillBuckets {
    Tables<Key, Stride> tables;

    __device__ static uint4 make_bucket(const Table<Key, Stride> &table, uint32_t bucket) {
        const auto &keys = table.keys;
        uint32_t first = table.start_of(bucket, 0, keys.count);
        if (first + MARKS <= keys.count && !less(keys[first], keys[first + MARKS - 1])) {
            uint32_t end = table.start_of(bucket + 1, first, keys.count);
            if (end > first && !less(keys[first], keys[end - 1])) {
                uint64_t bits = bit_cast<Bits<Key>>(keys[first]);
                return {first | EQUAL_KEYS, end, static_cast<uint32_t>(bits),
                        static_cast<uint32_t>(bits >> 32)};
            }
        }
        uint32_t marks[MARKS / 4] = {};
        for (uint32_t i = 0; i < MARKS; i++) {
            Place place =
                first + i < keys.count ? table.place_of(keys[first + i]) : Place{bucket, NO_KEY};
            marks[i / 4] |= (place.bucket == bucket ? place.mark : NO_KEY) << (i % 4 * 8);
        }
        return {first, marks[0], marks[1], marks[2]};
    }

    __device__ static uint4 make_sketch(const Table<Key, Stride> &table, uint32_t sketch) {
        auto place_of = [&](uint32_t i) { return table.place_in_sketches(table.keys[i]); };
        uint32_t first = partition_point(0, table.keys.count,
                                         [&](uint32_t i) { return place_of(i).bucket < sketch; });
        uint32_t words[SLOTS / 32] = {};
        for (uint32_t i = first; i < table.keys.count && place_of(i).bucket == sketch; i++) {
            uint32_t half = place_of(i).mark, slot = half / 2;
            for (uint32_t leap = 1; slot >= SLOTS || words[slot / 32] >> slot % 32 & 1; leap++) {
                if (leap > SLOTS / 4) {
                    return {CROWDED, 0, 0, 0};
                }
                slot += (half + leap) % 2 ? -leap : leap;
            }
            words[slot / 32] |= 1U << slot % 32;
        }
        return {first, words[0], words[1], words[2]};
    }

    __device__ void operator()(size_t item) const {
        auto start_of = [&](uint32_t i) { return tables.buckets_before(tables.plans[i].first, i); };
        uint32_t number =
            partition_point(1, tables.count, [&](uint32_t i) { return start_of(i) <= item; }) - 1;
        Table<Key, Stride> table = tables[number];
        auto bucket = static_cast<uint32_t>(item - start_of(number));
        if (table.plan.route != NO_BUCKETS && bucket <= table.bucket_count()) {
            tables.buckets[item] = make_bucket(table, bucket);
        } else if (Stride > 1 && table.plan.is_sketched) {
            tables.buckets[item] = make_sketch(table, bucket - table.bucket_count() - 1);
        }
    }
};

template <typename Real, uint32_t Values, typename Offset> struct FillRecords {
    FindFaults<Real, Offset> input;
    const Real *values;
    Real *records;

    __device__ void operator()(size_t item) const {
        uint32_t i = static_cast<uint32_t>(item / (Values + 1)), at = item % (Values + 1);
        const Real *key = input.keys + i, *own = at ? values + size_t{i} * Values + at - 1 : key;
        Real rise = i && less(key[-1], *key) ? *own - *(own - (at ? Values : 1)) : 0;
        if (!std::isfinite(*own) || (!std::isfinite(rise) && !input.starts_a_table(i))) {
            lower_to(input.fault, encode(at ? KeyFault::BAD_VALUE : KeyFault::BAD_RANGE, i));
        }
        records[item] = *own;
    }
};

// An entry is the last key under its child. Entries with no child repeat the table's last key.
template <typename Key> struct FillLevel {
    Keys<Key> keys;
    Key *entries;
    int child_bits;

    __device__ void operator()(size_t entry) const {
        entries[entry] = keys[static_cast<uint32_t>(
            smaller<uint64_t>((entry + 1) << child_bits, keys.count) - 1)];
    }
};

// What the indexes with buckets share. With Values, they keep and search a copy of the keys.
template <typename Key, uint32_t Values> class Bucketed : public Checked {
    static constexpr uint32_t Stride = Values + 1;
    using All = Tables<Key, Stride>;

  public:
    static size_t storage_bytes(size_t key_count, size_t table_count) {
        return All::bytes_for(key_count, table_count) +
               (Values ? key_count * Stride * sizeof(Key) : 0);
    }

  protected:
    template <typename Offset = uint32_t>
    cudaError_t build_all(const Key *keys, const Key *values, size_t key_count, void *storage,
                          cudaStream_t stream, const Offset *offsets = nullptr, size_t count = 1) {
        if (!can_build(keys, key_count, count, storage) || (Values && !values)) {
            return cudaErrorInvalidValue;
        }
        Packing<Offset> packing = {offsets, static_cast<uint32_t>(count),
                                   static_cast<uint32_t>(key_count)};
        Queue queue = begin_build(keys, packing, storage, stream);
        if constexpr (Values > 0) {
            auto *records = reinterpret_cast<Key *>(storage_ + All::bytes_for(key_count, count));
            queue.add(key_count * Stride, FillRecords<Key, Values, Offset>{
                                              {keys, packing, fault_code()}, values, records});
            keys = records;
        }
        keys_ = keys;
        key_count_ = packing.key_count;
        table_count_ = packing.table_count;
        All all = tables(table_count_);
        int bits = all.cell_bits = all.cell_bits_for(key_count / count, MOST_CELL_BITS);
        uint32_t samples = count == 1 ? 2048 : smaller(1U << bits, 128U);
        queue.add(count, MakePlans<Key, Stride, Offset>{all, packing, fault_code()});
        for (Route route : {SMALL_MAP, ONE_MAP, TWO_MAPS, THREE_MAPS, QUANTILES}) {
            int item_bits = route == SMALL_MAP   ? SMALL_CELL_BITS
                            : route == QUANTILES ? bits + 2
                                                 : bits;
            queue.add(count << item_bits, FillCells<Key, Stride>{all, route, item_bits});
        }
        queue.add(count * ROUTES * samples, TryRoutes<Key, Stride>{all, samples});
        size_t bytes = key_count * Stride * sizeof(Key), l2 = Values ? l2_bytes() : 3 * bytes;
        auto room = static_cast<uint32_t>(smaller<size_t>((16 * l2 / 3 + bytes / 2) / bytes, 16));
        queue.add(count, ChooseRoutes<Key, Stride>{all, samples, room});
        queue.add(all.buckets_before(key_count_, table_count_), FillBuckets<Key, Stride>{all});
        return queue.error;
    }

    __host__ __device__ All tables(uint32_t count) const {
        All all = {{keys_, key_count_}, count};
        all.plans = reinterpret_cast<Plan *>(storage_ + FAULT_BYTES);
        all.buckets = reinterpret_cast<uint4 *>(all.plans + count);
        all.trials = reinterpret_cast<Trial *>(all.buckets + all.buckets_before(key_count_, count));
        all.cells = reinterpret_cast<uint2 *>(storage_);
        return all;
    }

    const Key *keys_ = nullptr;
    uint32_t key_count_ = 0, table_count_ = 0;
};

// The same for one table. Self is the class that derives from it.
template <typename Self, typename Key, uint32_t Values>
class OneTable : public Bucketed<Key, Values> {
  public:
    static size_t storage_bytes(size_t count) {
        return Bucketed<Key, Values>::storage_bytes(count, 1);
    }

    // The number of keys below the query, as with std::lower_bound.
    __device__ uint32_t lower_bound(Key query) const {
        return find<Bound::lower>(query);
    }

    // The number of keys that are not above it, as with std::upper_bound.
    __device__ uint32_t upper_bound(Key query) const {
        return find<Bound::upper>(query);
    }

    // The i with keys[i] <= query < keys[i + 1]. Beyond either end, it is the nearest i that has a
    // key after it, and in a table of one key it is 0.
    __device__ uint32_t interval(Key query) const {
        return interval_below(upper_bound(query), this->key_count_);
    }

    // The same for several queries of one thread, which is faster where the table is bisected.
    template <size_t Count>
    __device__ void lower_bounds(const Key (&queries)[Count], uint32_t (&positions)[Count]) const {
        find_all<Bound::lower>(queries, positions);
    }

    template <size_t Count>
    __device__ void upper_bounds(const Key (&queries)[Count], uint32_t (&positions)[Count]) const {
        find_all<Bound::upper>(queries, positions);
    }

#ifdef __CUDACC__
    // For a kernel whose blocks each do many thousands of lookups, it pays to keep the maps in
    // shared memory. Launch with shared_bytes(), and have every thread of the block call this once.
    // It returns the index to use from then on. The maps take up to 48 KiB, so a kernel with shared
    // memory of its own must raise cudaFuncAttributeMaxDynamicSharedMemorySize.
    __device__ Self with_maps_in(uint2 *shared) const {
        Self copy = static_cast<const Self &>(*this);
        Table<Key, Values + 1> own = table();
        uint32_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        for (uint32_t i = thread; i < own.cell_count(); i += blockDim.x * blockDim.y * blockDim.z) {
            shared[i] = own.cells[i];
        }
        __syncthreads();
        const Plan &plan = own.plan;
        copy.staged_ = {
            shared,          own.lowest(), own.highest(), plan.route,       plan.cell_bits,
            plan.spare_bits, plan.kept,    plan.is_dense, plan.is_sketched, true};
        return copy;
    }
#endif

    size_t shared_bytes() const {
        int cells = MAPS << this->tables(1).cell_bits_for(this->key_count_, MOST_CELL_BITS);
        return sizeof(uint2) * (cells < SMALL_CELLS ? SMALL_CELLS : cells);
    }

  protected:
    __device__ Table<Key, Values + 1> table() const {
        auto tables = this->tables(1);
        if (const Staged &own = staged_; own.is_valid) {
            return {tables.keys,
                    tables.buckets,
                    own.cells,
                    {own.lowest, own.highest, 0, 0, 0, own.route, own.cell_bits, own.spare_bits,
                     own.kept, own.is_dense, own.is_sketched},
                    tables.sketches_per_key()};
        }
        Plan plan = load_sector<Plan>(tables.plans);
        return {tables.keys, tables.buckets, tables.cells + plan.first_cell, plan,
                tables.sketches_per_key()};
    }

  private:
    template <Bound Side, size_t Count>
    __device__ void find_all(const Key (&queries)[Count], uint32_t (&positions)[Count]) const {
        auto tables = this->tables(1);
        const auto &keys = tables.keys;
        bool is_bisected = keys.count <= FEW_KEYS ||
                           (staged_.is_valid ? staged_.route : tables.plans->route) == NO_BUCKETS;
        if (is_bisected) {
            keys.template bisect<Side>(queries, positions);
            return;
        }
        Table<Key, Values + 1> own = table();
        MEMBENCH_PRAGMA(unroll)
        for (size_t i = 0; i < Count; i++) {
            positions[i] = own.template find_in_bucket<Side>(queries[i]);
        }
    }

    template <Bound Side> __device__ uint32_t find(Key query) const {
        uint32_t positions[1];
        find_all<Side>({query}, positions);
        return positions[0];
    }

    // What with_maps_in has read of the plan.
    struct Staged {
        const uint2 *cells;
        Bits<Key> lowest, highest;
        Route route;
        uint8_t cell_bits, spare_bits, kept, is_dense, is_sketched, is_valid;
    } staged_ = {};
};

} // namespace detail

// --- The indexes ---

// Answers most lookups with one 16-byte read, from an index of two bytes per key.
//
// A bucket holds the position of its first key, and for up to twelve keys one byte that says where
// in the bucket the key lies. Counting the bytes below the query's gives the answer. Only when that
// cannot decide is the table bisected, between bounds that the bucket gives.
//
// detail::OneTable has the rest: storage_bytes, lower_bound, upper_bound, interval, with_maps_in.
template <typename Key> class BucketIndex : public detail::OneTable<BucketIndex<Key>, Key, 0> {
  public:
    cudaError_t build(const Key *keys, size_t count, void *storage, cudaStream_t stream = nullptr) {
        return this->build_all(keys, nullptr, count, storage, stream);
    }
};

// A BucketIndex that stores each key beside its values, so that one more read gets all that a
// linear interpolation needs. Real is float or double. `check` reports what is not finite.
template <typename Real, uint32_t Values = 1>
class InterpolatingTable : public detail::OneTable<InterpolatingTable<Real, Values>, Real, Values> {
  public:
    // Key i has the values from values[i * Values] on. Both arrays are copied into the storage, and
    // are not needed once the build has run.
    cudaError_t build(const Real *keys, const Real *values, size_t count, void *storage,
                      cudaStream_t stream = nullptr) {
        return this->build_all(keys, values, count, storage, stream);
    }

    // Beyond either end, it gives that end's values. Equal keys make a step, and at the step itself
    // the last of them counts. On a key, it gives exactly that key's values, and for NaN, NaN.
    __device__ void interpolate(Real x, Real (&values)[Values]) const {
        detail::Records<Real, Values>{this->table()}.interpolate(x, values);
    }

    // The same if Values is 1.
    __device__ Real interpolate(Real x) const {
        return detail::Records<Real, Values>{this->table()}.interpolate(x);
    }
};

// Up to 2^24 tables in one array. Table t has the keys from offsets[t] up to offsets[t + 1], and
// may be empty. The table_count + 1 offsets are on the device, and run from 0 to key_count. They
// may have any integer type, and are not needed once the build has run. The storage takes
// storage_bytes(key_count, table_count).
template <typename Key> class BucketIndexSet : public detail::Bucketed<Key, 0> {
  public:
    template <typename Offset>
    cudaError_t build(const Key *keys, size_t key_count, const Offset *offsets, size_t table_count,
                      void *storage, cudaStream_t stream = nullptr) {
        return this->build_all(offsets ? keys : nullptr, nullptr, key_count, storage, stream,
                               offsets, table_count);
    }

    // Has lower_bound, upper_bound and interval, which count from the table's own first key.
    __device__ detail::Table<Key, 1> operator[](uint32_t table) const {
        return this->tables(this->table_count_)[table];
    }
};

// The same with values.
template <typename Real, uint32_t Values = 1>
class InterpolatingTableSet : public detail::Bucketed<Real, Values> {
  public:
    template <typename Offset>
    cudaError_t build(const Real *keys, const Real *values, size_t key_count, const Offset *offsets,
                      size_t table_count, void *storage, cudaStream_t stream = nullptr) {
        return this->build_all(offsets ? keys : nullptr, values, key_count, storage, stream,
                               offsets, table_count);
    }

    // Also has interpolate, which gives NaN in an empty table.
    __device__ detail::Records<Real, Values> operator[](uint32_t table) const {
        return {this->tables(this->table_count_)[table]};
    }
};

// A B+ tree whose nodes are one 32-byte sector each, and whose leaves are the table itself.
// It reads a third as many sectors as a bisection of floats does, whatever the keys are, and adds a
// seventh to the table's size (a third for 64-bit keys). Its functions work as BucketIndex's do.
template <typename Key> class BTree : public detail::Checked {
  public:
    static size_t storage_bytes(size_t count) {
        size_t nodes = 0;
        for (int level = height_of(count); level > 0; level--) {
            nodes += nodes_on(level, count);
        }
        return detail::FAULT_BYTES + nodes * sizeof(Node);
    }

    cudaError_t build(const Key *keys, size_t count, void *storage, cudaStream_t stream = nullptr) {
        if (!detail::can_build(keys, count, 1, storage)) {
            return cudaErrorInvalidValue;
        }
        auto *entries = reinterpret_cast<Key *>(static_cast<char *>(storage) + detail::FAULT_BYTES);
        keys_ = keys;
        count_ = static_cast<uint32_t>(count);
        height_ = height_of(count);
        detail::Queue queue =
            begin_build(keys, detail::Packing<uint32_t>{nullptr, 1, count_}, storage, stream);
        for (int level = height_; level > 0; level--) {
            uint32_t entry_count = nodes_on(level, count) * FANOUT;
            queue.add(entry_count,
                      detail::FillLevel<Key>{{keys, count_}, entries, FANOUT_BITS * level});
            entries += entry_count;
        }
        return queue.error;
    }

    __device__ uint32_t lower_bound(Key query) const {
        return find<detail::Bound::lower>(query);
    }

    __device__ uint32_t upper_bound(Key query) const {
        return find<detail::Bound::upper>(query);
    }

    __device__ uint32_t interval(Key query) const {
        return detail::interval_below(upper_bound(query), count_);
    }

  private:
    static constexpr int FANOUT_BITS = sizeof(Key) == 4 ? 3 : 2;
    static constexpr uint32_t FANOUT = 1 << FANOUT_BITS;
    struct Node {
        Key keys[FANOUT];
    };

    __host__ __device__ static uint32_t nodes_on(int level, uint64_t count) {
        return static_cast<uint32_t>((count - 1) >> (FANOUT_BITS * (level + 1))) + 1;
    }

    static int height_of(size_t count) {
        return count ? (detail::bit_width((count - 1) | 1) - 1) / FANOUT_BITS : 0;
    }

    // The query is never past a node's last key, so that one needs no comparison.
    template <detail::Bound Side>
    __device__ static uint32_t count_before(const Key *first, Key query) {
        Node node = detail::load_sector<Node>(first);
        uint32_t count = 0;
        for (uint32_t i = 0; i + 1 < FANOUT; i++) {
            count += detail::is_before<Side>(node.keys[i], query);
        }
        return count;
    }

    template <detail::Bound Side> __device__ uint32_t find(Key query) const {
        detail::Keys<Key> keys = {keys_, count_};
        if (detail::is_before<Side>(keys[count_ - 1], query)) {
            return count_;
        }
        // The levels lie from the root down.
        const auto *entries = reinterpret_cast<const Key *>(storage_ + detail::FAULT_BYTES);
        uint32_t first = 0; // of the node to search, within its level
        for (int level = height_; level > 0; level--) {
            first = (first + count_before<Side>(entries + first, query)) * FANOUT;
            entries += nodes_on(level, count_) * FANOUT;
        }
        return first + FANOUT <= count_ && reinterpret_cast<uintptr_t>(keys_) % 16 == 0
                   ? first + count_before<Side>(keys_ + first, query)
                   : keys.template bisect<Side>(first, detail::smaller(first + FANOUT, count_),
                                                query);
    }

    const Key *keys_ = nullptr;
    uint32_t count_ = 0;
    int height_ = 0;
};

} // namespace membench

#undef MEMBENCH_PRAGMA
