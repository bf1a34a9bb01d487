// The check of the sums that global/atomics and shared/atomics make.
//
// The additions are 1 or -1 at random, so every type is checked exactly. With a few seeds, the
// additions to a single address cancel, and an empty kernel would pass that case. Where a 16-bit
// sum could leave its exact range, some threads add zeros. That never happens in a compare-and-swap
// loop, where a zero would not conflict.
#include "kernels/common/additions.cuh"

#include <membench/reference.cuh>

using namespace membench;

namespace {

__device__ uint32_t weight_of(Additions additions, size_t sum) {
    return static_cast<uint32_t>(mb_random_bits(additions.seed + 1, sum)) | 1;
}

// The whole number that a sum stands for. For any other bytes, it is one that no walk reaches.
template <typename T, typename Part> __device__ uint32_t number_in(const void *sums, size_t at) {
    T sum = static_cast<const T *>(sums)[at];
    Part first;
    memcpy(&first, &sum, sizeof first);
    int number = static_cast<int>(first);
    T exact = as_sum<T>(number);
    bool is_exact = true;
    for (size_t i = 0; i < sizeof sum; i++) {
        is_exact &= reinterpret_cast<char *>(&sum)[i] == reinterpret_cast<char *>(&exact)[i];
    }
    return is_exact ? number : 0x40000001;
}

__device__ uint32_t number_in(SumType type, const void *sums, size_t at) {
    switch (type) {
    case SUM_U32:
        return number_in<uint32_t, uint32_t>(sums, at);
    case SUM_U64:
        return number_in<uint64_t, uint64_t>(sums, at);
    case SUM_F32:
        return number_in<float, float>(sums, at);
    case SUM_F64:
        return number_in<double, double>(sums, at);
    case SUM_HALF2:
        return number_in<__half2, __half>(sums, at);
    case SUM_BF16:
        return number_in<__nv_bfloat16, __nv_bfloat16>(sums, at);
    case SUM_BF16X2:
        return number_in<__nv_bfloat162, __nv_bfloat16>(sums, at);
    case SUM_FLOAT2:
        return number_in<float2, float>(sums, at);
    default:
        return number_in<float4, float>(sums, at);
    }
}

__device__ uint32_t weighted_additions_of(Additions additions, uint32_t thread) {
    size_t table = additions.has_table_per_block ? thread / additions.threads : 0;
    uint32_t draw = first_draw(additions, thread), total = 0;
    for (unsigned round = 0; round < additions.rounds; round++) {
        draw = next_draw(draw);
        uint32_t weight =
            weight_of(additions, table * additions.addresses + address_of(additions, draw));
        total += adds_minus_one(draw) && additions.method != ADD_ONE ? -weight : weight;
    }
    return thread & additions.zero_mask ? 0 : total;
}

} // namespace

bool are_sums_right(Additions additions, const void *sums) {
    size_t tables = additions.has_table_per_block ? additions.blocks : 1;
    uint32_t found = wrapping_sum(tables * additions.addresses, [=] __device__(size_t i) {
        return number_in(additions.type, sums, i * additions.spacing) * weight_of(additions, i);
    });
    return found ==
           wrapping_sum(size_t{additions.blocks} * additions.threads,
                        [=] __device__(size_t i) { return weighted_additions_of(additions, i); });
}
