// Can a table be kept in L2 while a stream passes through?
//
// L2 cannot know that the stream will never be read again, so it gives the stream room that the
// table needs. A hint either marks the stream as the first to be evicted, or the table as the last.
// The second holds only within the part of L2 that is set aside for it, which hints.c sizes.
//   plain         No hints. plain-largest is a control with the largest set-aside.
//   streaming     The stream is marked.
//   evict-last    So is as much of the table as is set aside.
//   window        The plain kernel under an access-policy window. The set-aside has the table's
//                 size, which the driver rounds up and caps. window-largest has the largest
//                 set-aside.
//   window-tuned  A window, and the stream is marked.
//
// evict-last and window-tuned try set-asides from 30% to 85% of the largest. The set-aside is
// restored, and persisting lines are reset, before any other case runs.
#include "kernels/global/hints.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

struct NoHints {
    float kept_share;
    __device__ uint4 load_item(const uint4 *item) const {
        return __ldg(item);
    }
    __device__ uint32_t load_entry(const uint32_t *entry) const {
        return __ldg(entry);
    }
    __device__ void store_item(uint4 *item, uint4 value) const {
        *item = value;
    }
};

// "Cache streaming" accesses are evicted first. Every GPU has them.
struct StreamingHints : NoHints {
    __device__ uint4 load_item(const uint4 *item) const {
        return __ldcs(item);
    }
    __device__ void store_item(uint4 *item, uint4 value) const {
        __stcs(item, value);
    }
};

// The table's loads also carry a cache policy, by which a share of its lines is evicted last.
struct EvictionPriorities : StreamingHints {
#if __CUDA_ARCH__ >= 800
    __device__ uint32_t load_entry(const uint32_t *entry) const {
        uint64_t policy;
        uint32_t value;
        asm("createpolicy.fractional.L2::evict_last.b64 %0, %1;" : "=l"(policy) : "f"(kept_share));
        asm("ld.global.nc.L2::cache_hint.u32 %0, [%1], %2;"
            : "=r"(value)
            : "l"(entry), "l"(policy));
        return value;
    }
#endif
};

// The multiplication spreads any keys over the whole table.
__device__ uint32_t entry_for(uint32_t key, unsigned table_words) {
    return __umulhi(key * 0x9E3779B1, table_words);
}

// Threads past the end repeat the last item, because a branch would keep their loads apart.
template <typename Hints, unsigned ITEMS> __global__ void copy_and_look_up(Lookups lookups) {
    Hints hints;
    hints.kept_share = lookups.kept_share;
    unsigned at[ITEMS];
    uint4 items[ITEMS];
#pragma unroll
    for (unsigned i = 0; i < ITEMS; i++) {
        at[i] = min((blockIdx.x * ITEMS + i) * blockDim.x + threadIdx.x, lookups.count - 1);
        items[i] = hints.load_item(static_cast<const uint4 *>(lookups.in) + at[i]);
    }
#pragma unroll
    for (unsigned i = 0; i < ITEMS; i++) {
        items[i].w += hints.load_entry(lookups.table + entry_for(items[i].x, lookups.table_words));
    }
#pragma unroll
    for (unsigned i = 0; i < ITEMS; i++) {
        hints.store_item(static_cast<uint4 *>(lookups.out) + at[i], items[i]);
    }
}

// The same beside a stream that is only read.
template <typename Hints, unsigned ITEMS> __global__ void read_and_look_up(Lookups lookups) {
    Hints hints;
    hints.kept_share = lookups.kept_share;
    unsigned first = blockIdx.x * ITEMS * blockDim.x + threadIdx.x;
    uint4 items[ITEMS];
#pragma unroll
    for (unsigned i = 0; i < ITEMS; i++) {
        unsigned at = min(first + i * blockDim.x, lookups.count - 1);
        items[i] = hints.load_item(static_cast<const uint4 *>(lookups.in) + at);
    }
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < ITEMS; i++) {
        items[i].w += hints.load_entry(lookups.table + entry_for(items[i].x, lookups.table_words));
        sum += sum_of(items[i]) * (first + i * blockDim.x < lookups.count);
    }
    add_to_checksum(static_cast<uint32_t *>(lookups.out), sum);
}

template <typename Hints> auto kernel_for(Lookups lookups, LookupShape shape) {
    return with_constant<1, 2>(shape.items, [&](auto items) {
        return lookups.is_copied ? copy_and_look_up<Hints, items> : read_and_look_up<Hints, items>;
    });
}

__device__ uint32_t expected_word(Lookups lookups, uint32_t seed, size_t i) {
    uint32_t word = mb_input_word(seed, i);
    if (i % 4 == 3) {
        word += mb_input_word(seed + 1, entry_for(mb_input_word(seed, i - 3), lookups.table_words));
    }
    return word;
}

} // namespace

MbKernel launch_lookups(Lookups lookups, Hint hint, const cudaAccessPolicyWindow *window,
                        LookupShape shape, cudaStream_t stream) {
    auto kernel = hint == HINT_NONE        ? kernel_for<NoHints>(lookups, shape)
                  : hint == HINT_STREAMING ? kernel_for<StreamingHints>(lookups, shape)
                                           : kernel_for<EvictionPriorities>(lookups, shape);
    cudaLaunchConfig_t config = {};
    config.gridDim = blocks_for(lookups.count, shape.threads * shape.items);
    config.blockDim = shape.threads;
    config.stream = stream;
    // As an attribute of the stream, the window would stay for later kernels too.
    cudaLaunchAttribute attribute = {};
    if (window) {
        attribute.id = cudaLaunchAttributeAccessPolicyWindow;
        attribute.val.accessPolicyWindow = *window;
        config.attrs = &attribute;
        config.numAttrs = 1;
    }
    cudaLaunchKernelEx(&config, kernel, lookups);
    return as_kernel(kernel);
}

MbMismatches check_lookups(Lookups lookups, uint32_t seed) {
    return count_mismatches(size_t{lookups.count} * 4, [=] __device__(size_t i) {
        return static_cast<const uint32_t *>(lookups.out)[i] == expected_word(lookups, seed, i);
    });
}

uint32_t expected_lookup_checksum(Lookups lookups, uint32_t seed) {
    return wrapping_sum(size_t{lookups.count} * 4,
                        [=] __device__(size_t i) { return expected_word(lookups, seed, i); });
}
