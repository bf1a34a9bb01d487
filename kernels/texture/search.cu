// A Monte Carlo code looks random keys up in a large, constant, sorted table. Does tex1Dfetch beat
// plain loads?
//
// Four variants are one bisection with only the load changed. The tuned ones, which read fewer
// sectors instead, are in <membench/search.cuh>.
#include "kernels/texture/search.h"

#include "kernels/texture/search_thrust.h"
#include <membench/reference.cuh>

#include <membench/search.cuh>

using namespace membench;

namespace {

__constant__ double constant_keys[CONSTANT_TABLE_BYTES / sizeof(double)];

// Neither const nor __restrict__: those would let the compiler turn this load into __ldg.
template <typename Key> struct PlainLoad {
    Key *keys;
    __device__ Key operator()(uint32_t i) const {
        return keys[i];
    }
};

template <typename Key> struct ReadOnlyLoad {
    const Key *keys;
    __device__ Key operator()(uint32_t i) const {
        return __ldg(keys + i);
    }
};

template <typename Key> struct TextureLoad {
    cudaTextureObject_t texture;
    __device__ Key operator()(uint32_t i) const {
        if constexpr (sizeof(Key) == sizeof(float)) {
            return tex1Dfetch<float>(texture, static_cast<int>(i));
        } else { // there are no double textures
            float2 halves = tex1Dfetch<float2>(texture, static_cast<int>(i));
            return __hiloint2double(__float_as_int(halves.y), __float_as_int(halves.x));
        }
    }
};

template <typename Key> struct ConstantLoad {
    __device__ Key operator()(uint32_t i) const {
        return reinterpret_cast<const Key *>(constant_keys)[i];
    }
};

template <typename Key, typename Load> struct Bisection {
    Load load;
    uint32_t key_count;
    __device__ uint32_t lower_bound(Key query) const {
        uint32_t low = 0, high = key_count;
        while (low < high) {
            uint32_t middle = (low + high) / 2;
            if (load(middle) < query) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
};

// No search: a single read at a random place of the table. It is a yardstick and no floor, since
// an index that fits a cache, or sorted queries, can beat it.
template <typename Key> struct Gather {
    const Key *keys;
    uint32_t key_count;
    __device__ static uint32_t fold(Key key) {
        if constexpr (sizeof(Key) == sizeof(float)) {
            return __float_as_uint(key);
        } else {
            return __double2hiint(key) ^ __double2loint(key);
        }
    }
    __device__ uint32_t place_of(Key query) const {
        return __umulhi(fold(query) * 0x9E3779B1, key_count);
    }
    __device__ uint32_t lower_bound(Key query) const {
        return fold(__ldg(keys + place_of(query)));
    }
};

// Queries and answers pass by once, so they are marked not to push the table out of the caches.
template <typename Key, typename Method>
__global__ void look_up(Method method, const Key *queries, uint32_t *answers, uint32_t count) {
    uint32_t i = thread_index();
    if (i < count) {
        __stcs(answers + i, method.lower_bound(__ldcs(queries + i)));
    }
}

// A bisection with no branch, so that a thread can have the loads of several in flight.
template <typename Key, typename Load, unsigned QUERIES>
__global__ void look_up_together(Load load, uint32_t key_count, const Key *queries,
                                 uint32_t *answers, uint32_t count) {
    uint32_t first = blockIdx.x * blockDim.x * QUERIES + threadIdx.x, lows[QUERIES] = {};
    Key wanted[QUERIES];
#pragma unroll
    for (unsigned i = 0; i < QUERIES; i++) {
        wanted[i] = __ldcs(queries + min(first + i * blockDim.x, count - 1));
    }
    for (uint32_t places = key_count + 1; places > 1; places -= places / 2) {
#pragma unroll
        for (unsigned i = 0; i < QUERIES; i++) {
            lows[i] += load(lows[i] + places / 2 - 1) < wanted[i] ? places / 2 : 0;
        }
    }
#pragma unroll
    for (unsigned i = 0; i < QUERIES; i++) {
        if (first + i * blockDim.x < count) {
            __stcs(answers + first + i * blockDim.x, lows[i]);
        }
    }
}

// Blocks stay for the whole launch, so that each copies the index's maps only once.
template <typename Key>
__global__ void __launch_bounds__(1024)
    look_up_staged(membench::BucketIndex<Key> index, const Key *queries, uint32_t *answers,
                   uint32_t count) {
    extern __shared__ uint2 maps[];
    auto staged = index.with_maps_in(maps);
    for (uint32_t i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
        __stcs(answers + i, staged.lower_bound(__ldcs(queries + i)));
    }
}

template <typename Index> Index unpack(const SearchIndex &packed) {
    static_assert(sizeof(Index) <= sizeof packed);
    Index index;
    memcpy(static_cast<void *>(&index), &packed, sizeof index);
    return index;
}

template <typename Index, typename Key>
void build_into(SearchIndex *packed, const Key *keys, uint32_t count, void *storage,
                cudaStream_t stream) {
    Index index;
    index.build(keys, count, storage, stream);
    memcpy(packed, &index, sizeof index);
}

template <typename Key, typename Method>
MbKernel launch(const Search &search, Method method, cudaStream_t stream) {
    look_up<<<blocks_for(search.query_count, search.threads), search.threads, 0, stream>>>(
        method, static_cast<const Key *>(search.queries), search.answers, search.query_count);
    return as_kernel(look_up<Key, Method>);
}

template <typename Key, typename Load>
MbKernel launch_bisection(const Search &search, Load load, cudaStream_t stream) {
    if (search.queries_per_thread == 1) {
        return launch<Key>(search, Bisection<Key, Load>{load, search.key_count}, stream);
    }
    auto kernel = look_up_together<Key, Load, QUERIES_TOGETHER>;
    kernel<<<blocks_for(search.query_count, search.threads * QUERIES_TOGETHER), search.threads, 0,
             stream>>>(load, search.key_count, static_cast<const Key *>(search.queries),
                       search.answers, search.query_count);
    return as_kernel(kernel);
}

template <typename Key> MbKernel launch_staged(const Search &search, cudaStream_t stream) {
    auto index = unpack<membench::BucketIndex<Key>>(search.buckets);
    auto kernel = look_up_staged<Key>;
    allow_shared_bytes(kernel, index.shared_bytes());
    unsigned blocks = std::min(blocks_for(search.query_count, search.threads),
                               resident_blocks(kernel, search.threads, index.shared_bytes()));
    kernel<<<blocks, search.threads, index.shared_bytes(), stream>>>(
        index, static_cast<const Key *>(search.queries), search.answers, search.query_count);
    return as_kernel(kernel);
}

template <typename Key>
MbKernel launch_method(const Search &search, SearchMethod method, cudaStream_t stream) {
    auto *keys = static_cast<Key *>(search.keys);
    switch (method) {
    case SEARCH_GLOBAL:
        return launch_bisection<Key>(search, PlainLoad<Key>{keys}, stream);
    case SEARCH_LDG:
        return launch_bisection<Key>(search, ReadOnlyLoad<Key>{keys}, stream);
    case SEARCH_TEXTURE:
        return launch_bisection<Key>(search, TextureLoad<Key>{search.texture}, stream);
    case SEARCH_CONSTANT:
        return launch_bisection<Key>(search, ConstantLoad<Key>{}, stream);
    case SEARCH_BTREE:
        return launch<Key>(search, unpack<membench::BTree<Key>>(search.btree), stream);
    case SEARCH_INDEXED:
        return launch_staged<Key>(search, stream);
    case SEARCH_GATHER:
        return launch<Key>(search, Gather<Key>{keys, search.key_count}, stream);
    default:
        launch_thrust_search(&search, stream);
        return nullptr;
    }
}

template <typename Key> size_t index_bytes(uint32_t key_count, SearchMethod method) {
    return method == SEARCH_BTREE     ? membench::BTree<Key>::storage_bytes(key_count)
           : method == SEARCH_INDEXED ? membench::BucketIndex<Key>::storage_bytes(key_count)
                                      : 0;
}

template <typename Key>
void build_index(Search *search, SearchMethod method, void *storage, cudaStream_t stream) {
    auto *keys = static_cast<const Key *>(search->keys);
    if (method == SEARCH_BTREE) {
        build_into<membench::BTree<Key>>(&search->btree, keys, search->key_count, storage, stream);
    } else {
        build_into<membench::BucketIndex<Key>>(&search->buckets, keys, search->key_count, storage,
                                               stream);
    }
}

// The definition of a lower bound is the reference: no second search is trusted.
template <typename Key> MbMismatches check(Search search, SearchMethod method) {
    return count_mismatches(search.query_count, [=] __device__(size_t i) {
        auto *keys = static_cast<const Key *>(search.keys);
        Key query = static_cast<const Key *>(search.queries)[i];
        uint32_t answer = search.answers[i], count = search.key_count;
        if (method == SEARCH_GATHER) {
            return answer == Gather<Key>::fold(keys[Gather<Key>{keys, count}.place_of(query)]);
        }
        return answer <= count && (answer == 0 || keys[answer - 1] < query) &&
               (answer == count || keys[answer] >= query);
    });
}

} // namespace

size_t search_index_bytes(const Search *search, SearchMethod method) {
    return (search->is_double ? index_bytes<double> : index_bytes<float>)(search->key_count,
                                                                          method);
}

void build_search_index(Search *search, SearchMethod method, void *storage, cudaStream_t stream) {
    (search->is_double ? build_index<double> : build_index<float>)(search, method, storage, stream);
}

void copy_keys_to_constant(const Search *search, cudaStream_t stream) {
    size_t bytes = search->key_count * (search->is_double ? sizeof(double) : sizeof(float));
    cudaMemcpyToSymbolAsync(constant_keys, search->keys, bytes, 0, cudaMemcpyDeviceToDevice,
                            stream);
}

MbKernel launch_search(const Search *search, SearchMethod method, cudaStream_t stream) {
    return (search->is_double ? launch_method<double> : launch_method<float>)(*search, method,
                                                                              stream);
}

MbMismatches check_search(const Search *search, SearchMethod method) {
    return (search->is_double ? check<double> : check<float>)(*search, method);
}
