// A Monte Carlo code looks random keys up in a large, constant, sorted table. Does tex1Dfetch beat
// plain loads?
//
// Four variants are one bisection with only the load changed. The tuned ones, which read fewer
// sectors instead, are in <membench/search.cuh>.
//
// All variants but thrust, which is run as it comes, mark queries and answers as streaming.
// `gather` does no search, and is no upper limit: `indexed` mostly reads only its index, which is
// half the size of a table of floats and so fits L2 better.
#include "kernels/texture/search.h"

#include "kernels/texture/search_thrust.h"
#include "kernels/texture/texture_load.cuh"

#include <membench/reference.cuh>
#include <membench/search.cuh>

using namespace membench;
using detail::bit_cast;

namespace {

__constant__ double constant_keys[CONSTANT_TABLE_BYTES / sizeof(double)];

// The most registers per thread with which an SM still holds all the threads that it can.
#if __CUDA_ARCH__ == 750
constexpr int MOST_REGISTERS = 64; // 1024 threads
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
constexpr int MOST_REGISTERS = 32; // 2048 threads
#else
constexpr int MOST_REGISTERS = 40; // 1536 threads
#endif

// Neither const nor __restrict__: those would let the compiler turn this load into __ldg.
template <typename Key> struct PlainLoad {
    Key *keys;
    __device__ Key operator()(size_t i) const {
        return keys[i];
    }
};

template <typename Key> struct ReadOnlyLoad {
    const Key *keys;
    __device__ Key operator()(size_t i) const {
        return __ldg(keys + i);
    }
};

template <typename Key> struct ConstantLoad {
    __device__ Key operator()(size_t i) const {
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

    // With no branch, so that a thread can have the loads of several queries in flight.
    template <size_t N>
    __device__ void lower_bounds(const Key (&queries)[N], uint32_t (&lows)[N]) const {
        for (uint32_t places = key_count + 1; places > 1; places -= places / 2) {
#pragma unroll
            for (size_t i = 0; i < N; i++) {
                uint32_t next = lows[i] + places / 2;
                lows[i] = load(size_t{next} - 1) < queries[i] ? next : lows[i];
            }
        }
    }
};

// No search: a single read at a random place of the table. It is a yardstick and no floor, since
// an index that fits a cache, or sorted queries, can beat it.
template <typename Key> struct Gather {
    const Key *keys;
    uint32_t key_count;
    __device__ static uint32_t fold(Key key) {
        uint64_t bits = bit_cast<detail::Bits<Key>>(key);
        return bits ^ bits >> 32;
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

// A thread's queries lie a block apart, from `first` on.
template <unsigned QUERIES, typename Key, typename Method>
__device__ void look_up_from(uint32_t first, const Method &method, const Key *queries,
                             uint32_t *answers, uint32_t count) {
    Key wanted[QUERIES];
    uint32_t found[QUERIES] = {};
#pragma unroll
    for (unsigned i = 0; i < QUERIES; i++) {
        wanted[i] = __ldcs(queries + min(first + i * blockDim.x, count - 1));
    }
    method.lower_bounds(wanted, found);
#pragma unroll
    for (unsigned i = 0; i < QUERIES; i++) {
        if (first + i * blockDim.x < count) {
            __stcs(answers + first + i * blockDim.x, found[i]);
        }
    }
}

template <typename Key, typename Method>
__global__ void __maxnreg__(MOST_REGISTERS)
    look_up_together(Method method, const Key *queries, uint32_t *answers, uint32_t count) {
    look_up_from<QUERIES_TOGETHER>(blockIdx.x * blockDim.x * QUERIES_TOGETHER + threadIdx.x, method,
                                   queries, answers, count);
}

// Blocks stay for the whole launch, so that each copies the index's maps only once.
template <typename Key, unsigned QUERIES>
__global__ void __maxnreg__(MOST_REGISTERS)
    look_up_staged(BucketIndex<Key> index, const Key *queries, uint32_t *answers, uint32_t count) {
    extern __shared__ uint2 maps[];
    auto staged = index.with_maps_in(maps);
    for (uint32_t first = blockIdx.x * blockDim.x * QUERIES + threadIdx.x; first < count;
         first += gridDim.x * blockDim.x * QUERIES) {
        look_up_from<QUERIES>(first, staged, queries, answers, count);
    }
}

template <typename Key, typename Method>
MbKernel launch(const Search &search, Method method, cudaStream_t stream) {
    look_up<<<blocks_for(search.queries.count, search.threads), search.threads, 0, stream>>>(
        method, static_cast<const Key *>(search.queries.at), search.answers, search.queries.count);
    return as_kernel(look_up<Key, Method>);
}

template <typename Key, typename Method>
MbKernel launch_together(const Search &search, Method method, cudaStream_t stream) {
    look_up_together<<<blocks_for(search.queries.count, search.threads * QUERIES_TOGETHER),
                       search.threads, 0, stream>>>(
        method, static_cast<const Key *>(search.queries.at), search.answers, search.queries.count);
    return as_kernel(look_up_together<Key, Method>);
}

template <typename Key, typename Method>
MbKernel launch_plainly(const Search &search, Method method, cudaStream_t stream) {
    return search.queries_per_thread == 1 ? launch<Key>(search, method, stream)
                                          : launch_together<Key>(search, method, stream);
}

template <typename Key, typename Load>
MbKernel launch_bisection(const Search &search, Load load, cudaStream_t stream) {
    return launch_plainly<Key>(search, Bisection<Key, Load>{load, search.keys.count}, stream);
}

template <typename Key> MbKernel launch_indexed(const Search &search, cudaStream_t stream) {
    auto index = unpack<BucketIndex<Key>>(search.buckets);
    if (!search.stages_maps) {
        return launch_plainly<Key>(search, index, stream);
    }
    auto kernel = search.queries_per_thread == 1 ? look_up_staged<Key, 1>
                                                 : look_up_staged<Key, QUERIES_TOGETHER>;
    unsigned blocks =
        std::min(blocks_for(search.queries.count, search.threads * search.queries_per_thread),
                 resident_blocks(kernel, search.threads, index.shared_bytes()));
    kernel<<<blocks, search.threads, index.shared_bytes(), stream>>>(
        index, static_cast<const Key *>(search.queries.at), search.answers, search.queries.count);
    return as_kernel(kernel);
}

template <typename Key>
MbKernel launch_method(const Search &search, SearchMethod method, cudaStream_t stream) {
    auto *keys = static_cast<Key *>(search.keys.at);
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
        return launch_indexed<Key>(search, stream);
    case SEARCH_GATHER:
        return launch<Key>(search, Gather<Key>{keys, search.keys.count}, stream);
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
    auto *keys = static_cast<const Key *>(search->keys.at);
    if (method == SEARCH_BTREE) {
        search->btree =
            build_packed<membench::BTree<Key>>(keys, search->keys.count, storage, stream);
    } else {
        search->buckets =
            build_packed<membench::BucketIndex<Key>>(keys, search->keys.count, storage, stream);
    }
}

// The definition of a lower bound is the reference: no second search is trusted.
template <typename Key> MbMismatches check(Search search, SearchMethod method) {
    return count_mismatches(search.queries.count, [=] __device__(size_t i) {
        auto *keys = static_cast<const Key *>(search.keys.at);
        Key query = static_cast<const Key *>(search.queries.at)[i];
        uint32_t answer = search.answers[i], count = search.keys.count;
        if (method == SEARCH_GATHER) {
            return answer == Gather<Key>::fold(keys[Gather<Key>{keys, count}.place_of(query)]);
        }
        return answer <= count && (answer == 0 || keys[answer - 1] < query) &&
               (answer == count || keys[answer] >= query);
    });
}

} // namespace

size_t search_index_bytes(const Search *search, SearchMethod method) {
    return with_key_type(search->keys.type, [&](auto key) {
        return index_bytes<decltype(key)>(search->keys.count, method);
    });
}

void build_search_index(Search *search, SearchMethod method, void *storage, cudaStream_t stream) {
    with_key_type(search->keys.type,
                  [&](auto key) { build_index<decltype(key)>(search, method, storage, stream); });
}

void copy_keys_to_constant(const Search *search, cudaStream_t stream) {
    size_t bytes = search->keys.count * key_bytes(search->keys.type);
    cudaMemcpyToSymbolAsync(constant_keys, search->keys.at, bytes, 0, cudaMemcpyDeviceToDevice,
                            stream);
}

MbKernel launch_search(const Search *search, SearchMethod method, cudaStream_t stream) {
    return with_key_type(search->keys.type, [&](auto key) {
        return launch_method<decltype(key)>(*search, method, stream);
    });
}

MbMismatches check_search(const Search *search, SearchMethod method) {
    return with_key_type(search->keys.type,
                         [&](auto key) { return check<decltype(key)>(*search, method); });
}
