// One kernel fills a Bloom filter's bit table. Through which memory should the next one query it?
//
// A texture sees what an earlier kernel wrote to the memory under it, so no copy is needed.
#include "kernels/global/bloom.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 1024;

__global__ void insert(Bloom bloom, uint32_t *table, uint32_t count) {
    uint32_t i = thread_index();
#pragma unroll
    for (uint32_t probe = 0; probe < BLOOM_PROBES && i < count; probe++) {
        uint32_t bit = bloom_bit(bloom, i % bloom.members, probe);
        atomicOr(&table[bit / 32], 1U << bit % 32);
    }
}

__device__ uint32_t item_asked(Bloom bloom, uint32_t query) {
    return query % 2 == 0 ? __umulhi(query * 0x9E3779B1, bloom.members) : bloom.members + query;
}

// All probes are in flight at once. Stopping at the first clear bit would make each wait its turn.
template <typename Load> __device__ bool may_contain(Bloom bloom, uint32_t item, Load load_word) {
    uint32_t all_set = 1;
#pragma unroll
    for (uint32_t probe = 0; probe < BLOOM_PROBES; probe++) {
        uint32_t bit = bloom_bit(bloom, item, probe);
        all_set &= load_word(bit / 32) >> bit % 32;
    }
    return all_set;
}

template <BloomPath PATH>
__global__ void __launch_bounds__(THREADS)
    query(Bloom bloom, const uint32_t *__restrict__ table, cudaTextureObject_t texture,
          uint8_t *__restrict__ answers, uint32_t count) {
    extern __shared__ uint4 shared_table[];
    if (PATH == QUERY_SHARED) {
        for (uint32_t i = threadIdx.x; i < bloom.bits / 128; i += THREADS) {
            shared_table[i] = reinterpret_cast<const uint4 *>(table)[i];
        }
        __syncthreads();
    }
    auto load_word = [&](uint32_t word) {
        switch (PATH) {
        case QUERY_TEXTURE:
            return __float_as_uint(tex1Dfetch<float>(texture, static_cast<int>(word)));
        case QUERY_SHARED:
            return reinterpret_cast<const uint32_t *>(shared_table)[word];
        default:
            return table[word];
        }
    };
    for (uint32_t i = thread_index(); i < count; i += gridDim.x * THREADS) {
        answers[i] = may_contain(bloom, item_asked(bloom, i), load_word);
    }
}

} // namespace

MbKernel launch_bloom_insert(Bloom bloom, uint32_t *table, uint32_t count, cudaStream_t stream) {
    insert<<<blocks_for(count, 256), 256, 0, stream>>>(bloom, table, count);
    return as_kernel(insert);
}

MbKernel launch_bloom_query(Bloom bloom, BloomPath path, const uint32_t *table,
                            cudaTextureObject_t texture, uint8_t *answers, uint32_t count,
                            cudaStream_t stream) {
    auto kernel = path == QUERY_GLOBAL    ? query<QUERY_GLOBAL>
                  : path == QUERY_TEXTURE ? query<QUERY_TEXTURE>
                                          : query<QUERY_SHARED>;
    size_t shared_bytes = path == QUERY_SHARED ? bloom.bits / 8 : 0;
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<resident_blocks(kernel, THREADS, shared_bytes), THREADS, shared_bytes, stream>>>(
        bloom, table, texture, answers, count);
    return as_kernel(kernel);
}

MbMismatches check_bloom_answers(Bloom bloom, const uint32_t *reference_table,
                                 const uint8_t *answers, uint32_t count) {
    return count_mismatches(count, [=] __device__(size_t i) {
        uint32_t item = item_asked(bloom, i), probes_set = 0;
        for (uint32_t probe = 0; probe < BLOOM_PROBES; probe++) {
            uint32_t bit = bloom_bit(bloom, item, probe);
            probes_set += (reference_table[bit / 32] & 1U << bit % 32) != 0;
        }
        return answers[i] == (item < bloom.members || probes_set == BLOOM_PROBES);
    });
}
