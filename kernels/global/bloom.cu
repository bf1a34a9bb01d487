// One kernel fills a Bloom filter's bit table. Through which memory should the next one query it?
//
// A texture sees what an earlier kernel wrote to the memory under it, so no copy is needed.
//   global, texture, shared  Queries through that memory. Half of them ask for members.
//   insert                   Fills the table, which must equal one that is built without atomics.
//
// Each item has four probes. Up to 4Mi items, the table has ten bits per item.
#include "kernels/global/bloom.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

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

// To stop at the first clear bit saves traffic, but each probe then waits for the last.
template <bool STOPS, typename Load>
__device__ bool may_contain(Bloom bloom, uint32_t item, Load load_word) {
    uint32_t all_set = 1;
#pragma unroll
    for (uint32_t probe = 0; probe < BLOOM_PROBES; probe++) {
        uint32_t bit = bloom_bit(bloom, item, probe);
        if (!STOPS || all_set) {
            all_set &= load_word(bit / 32) >> bit % 32;
        }
    }
    return all_set;
}

template <BloomPath PATH, unsigned UNROLL, bool STOPS>
__global__ void __launch_bounds__(1024)
    query(Bloom bloom, const uint32_t *__restrict__ table, cudaTextureObject_t texture,
          uint8_t *__restrict__ answers, uint32_t count) {
    extern __shared__ uint4 shared_table[];
    if (PATH == QUERY_SHARED) {
        for (uint32_t i = threadIdx.x; i < bloom.bits / 128; i += blockDim.x) {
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
    for (uint32_t first = thread_index(); first < count / UNROLL; first += gridDim.x * blockDim.x) {
        bool found[UNROLL];
#pragma unroll
        for (uint32_t i = 0; i < UNROLL; i++) {
            found[i] = may_contain<STOPS>(bloom, item_asked(bloom, first + i * (count / UNROLL)),
                                          load_word);
        }
#pragma unroll
        for (uint32_t i = 0; i < UNROLL; i++) {
            answers[first + i * (count / UNROLL)] = found[i];
        }
    }
}

} // namespace

MbKernel launch_bloom_insert(Bloom bloom, uint32_t *table, uint32_t count, cudaStream_t stream) {
    insert<<<blocks_for(count, 256), 256, 0, stream>>>(bloom, table, count);
    return as_kernel(insert);
}

MbKernel launch_bloom_query(Bloom bloom, BloomPath path, const uint32_t *table,
                            cudaTextureObject_t texture, uint8_t *answers, uint32_t count,
                            QueryShape shape, cudaStream_t stream) {
    auto kernel = with_constant<1, 4>(shape.queries, [&](auto n) {
        return with_constant<0, 1>(shape.stops, [&](auto stops) {
            constexpr unsigned N = decltype(n)::value;
            return path == QUERY_GLOBAL    ? query<QUERY_GLOBAL, N, stops>
                   : path == QUERY_TEXTURE ? query<QUERY_TEXTURE, N, stops>
                                           : query<QUERY_SHARED, N, stops>;
        });
    });
    size_t shared_bytes = path == QUERY_SHARED ? bloom.bits / 8 : 0;
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<resident_blocks(kernel, shape.threads, shared_bytes), shape.threads, shared_bytes,
             stream>>>(bloom, table, texture, answers, count);
    return as_kernel(kernel);
}

void build_reference_filter(Bloom bloom, uint8_t *flags, uint32_t *table) {
    for (uint32_t first = 0; first < bloom.bits; first += MOST_REFERENCE_FLAGS) {
        uint32_t count = std::min<uint32_t>(bloom.bits - first, MOST_REFERENCE_FLAGS);
        cudaMemset(flags, 0, count);
        for_each_index(size_t{bloom.members} * BLOOM_PROBES, [=] __device__(size_t i) {
            uint32_t flag = bloom_bit(bloom, i / BLOOM_PROBES, i % BLOOM_PROBES) - first;
            if (flag < count) {
                flags[flag] = 1;
            }
        });
        for_each_index(count / 32, [=] __device__(size_t word) {
            uint32_t bits = 0;
            for (unsigned bit = 0; bit < 32; bit++) {
                bits |= uint32_t{flags[word * 32 + bit]} << bit;
            }
            table[first / 32 + word] = bits;
        });
    }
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
