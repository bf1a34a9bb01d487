// The peer: Thrust's vectorised lower bound, queued without a wait as the other variants are.
#include "kernels/texture/search_thrust.h"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/system_error.h>

template <typename Key> static void search_with_thrust(const Search &search, cudaStream_t stream) {
    auto *keys = static_cast<const Key *>(search.keys.at);
    auto *queries = static_cast<const Key *>(search.queries.at);
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream), keys, keys + search.keys.count,
                        queries, queries + search.queries.count, search.answers);
}

void launch_thrust_search(const Search *search, cudaStream_t stream) {
    try {
        with_key_type(search->keys.type,
                      [&](auto key) { search_with_thrust<decltype(key)>(*search, stream); });
    } catch (const thrust::system_error &) {
        // It must not unwind through C. The answers stay poisoned, so the case fails.
    }
}
