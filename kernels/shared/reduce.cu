// How should a kernel add up an array: by a tree in shared memory, shuffles, redux or atomics?
//
// Each block sums one contiguous tile, and there is no grid-stride loop: blocks start in order, so
// the whole GPU reads one narrow window of the array. Each block_sum function returns the sum of
// the block's values in thread 0.
//   tree, shuffle, redux, atomic  Further launches add up the blocks' sums.
//   shuffle-atomic                Each block adds its sum by one global atomic.
//   cub                           See reduce_cub.cu.
#include "kernels/shared/reduce.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned MOST_THREADS = 1024;

template <typename T> __device__ T block_sum_by_tree(T value) {
    __shared__ T sums[MOST_THREADS];
    sums[threadIdx.x] = value;
#pragma unroll
    for (unsigned half = MOST_THREADS / 2; half >= WARP; half /= 2) {
        if (half < blockDim.x) {
            __syncthreads();
            if (threadIdx.x < half) {
                sums[threadIdx.x] = value += sums[threadIdx.x + half];
            }
        }
    }
    if (threadIdx.x < WARP) { // the last steps need no other warp
#pragma unroll
        for (unsigned half = WARP / 2; half > 0; half /= 2) {
            __syncwarp();
            if (threadIdx.x < half) {
                sums[threadIdx.x] = value += sums[threadIdx.x + half];
            }
        }
    }
    return value;
}

template <typename T> __device__ T warp_sum_by_shuffles(T value) {
#pragma unroll
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(WHOLE_WARP, value, distance);
    }
    return value;
}

template <typename T> __device__ T block_sum_by_shuffles(T value) {
    __shared__ T warp_sums[MOST_THREADS / WARP];
    value = warp_sum_by_shuffles(value);
    if (threadIdx.x % WARP == 0) {
        warp_sums[threadIdx.x / WARP] = value;
    }
    __syncthreads();
    if (threadIdx.x < WARP) {
        value = warp_sum_by_shuffles(threadIdx.x < blockDim.x / WARP ? warp_sums[threadIdx.x] : 0);
    }
    return value;
}

__device__ uint32_t block_sum_by_redux(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    __shared__ uint32_t warp_sums[MOST_THREADS / WARP];
    value = __reduce_add_sync(WHOLE_WARP, value);
    if (threadIdx.x % WARP == 0) {
        warp_sums[threadIdx.x / WARP] = value;
    }
    __syncthreads();
    if (threadIdx.x < WARP) {
        value = __reduce_add_sync(WHOLE_WARP,
                                  threadIdx.x < blockDim.x / WARP ? warp_sums[threadIdx.x] : 0);
    }
#endif
    return value;
}

// For integers, the compiler sees that all lanes have one address, and combines them first.
template <typename T> __device__ T block_sum_by_atomics(T value) {
    __shared__ T sum;
    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    atomicAdd(&sum, value);
    __syncthreads();
    return sum;
}

// This thread's part of the block's tile. In a whole tile, it takes 16 bytes per load.
template <unsigned WORDS, typename T> __device__ T thread_sum(const T *words, size_t count) {
    using Vector = std::conditional_t<std::is_same_v<T, float>, float4, uint4>;
    size_t first = size_t{blockIdx.x} * blockDim.x * WORDS;
    T sum = 0;
    if (WORDS >= 4 && first + blockDim.x * WORDS <= count) {
        auto *vectors = reinterpret_cast<const Vector *>(words + first) + threadIdx.x;
#pragma unroll
        for (int i = 0; i < int{WORDS / 4}; i++) {
            Vector vector = __ldg(&vectors[i * blockDim.x]);
            sum += (vector.x + vector.y) + (vector.z + vector.w);
        }
    } else {
#pragma unroll 16
        for (unsigned i = 0; i < WORDS; i++) {
            size_t at = first + i * blockDim.x + threadIdx.x;
            sum += at < count ? __ldg(&words[at]) : 0;
        }
    }
    return sum;
}

template <typename T, ReduceMethod METHOD, unsigned WORDS>
__global__ void __launch_bounds__(MOST_THREADS) sum_tiles(const T *words, size_t count, T *sums) {
    T sum = thread_sum<WORDS>(words, count);
    if constexpr (METHOD == BY_TREE) {
        sum = block_sum_by_tree(sum);
    } else if constexpr (METHOD == BY_REDUX) {
        sum = block_sum_by_redux(sum);
    } else if constexpr (METHOD == BY_SHARED_ATOMICS) {
        sum = block_sum_by_atomics(sum);
    } else {
        sum = block_sum_by_shuffles(sum);
    }
    if (threadIdx.x == 0 && METHOD == BY_SHUFFLES_AND_ATOMIC) {
        atomicAdd(sums, sum);
    } else if (threadIdx.x == 0) {
        sums[blockIdx.x] = sum;
    }
}

// In a graph, a cudaMemsetAsync in its place makes the sum of a small array a third slower.
template <typename T> __global__ void clear(T *sum) {
    *sum = 0;
}

template <typename T> auto kernel_for(ReduceMethod method, unsigned words) {
    return with_constant<1, 8, 16, 64>(words, [&](auto n) {
        constexpr unsigned WORDS = decltype(n)::value;
        if constexpr (std::is_integral_v<T>) {
            if (method == BY_REDUX) {
                return sum_tiles<T, BY_REDUX, WORDS>;
            }
        }
        return method == BY_TREE             ? sum_tiles<T, BY_TREE, WORDS>
               : method == BY_SHUFFLES       ? sum_tiles<T, BY_SHUFFLES, WORDS>
               : method == BY_SHARED_ATOMICS ? sum_tiles<T, BY_SHARED_ATOMICS, WORDS>
                                             : sum_tiles<T, BY_SHUFFLES_AND_ATOMIC, WORDS>;
    });
}

template <typename T>
MbKernel reduce(Reduction reduction, ReduceMethod method, ReduceShape shape, T *scratch,
                cudaStream_t stream) {
    auto kernel = kernel_for<T>(method, shape.words);
    auto *words = static_cast<const T *>(reduction.words);
    size_t count = reduction.count;
    unsigned blocks = blocks_for(count, shape.threads * shape.words);
    if (method == BY_SHUFFLES_AND_ATOMIC) {
        clear<<<1, 1, 0, stream>>>(static_cast<T *>(reduction.sum));
    }
    while (method != BY_SHUFFLES_AND_ATOMIC && blocks > 1) {
        kernel<<<blocks, shape.threads, 0, stream>>>(words, count, scratch);
        words = scratch;
        count = blocks;
        scratch += (count + 3) / 4 * 4; // stays aligned to 16 bytes
        blocks = blocks_for(count, shape.threads * shape.words);
    }
    kernel<<<blocks, shape.threads, 0, stream>>>(words, count, static_cast<T *>(reduction.sum));
    return as_kernel(kernel);
}

// Odd, from -15 to 15. Any sum of such floats is exact, and changes if one is left out.
__device__ int small_integer(uint32_t seed, size_t i) {
    return 2 * static_cast<int>(mb_random_bits(seed, i) % 16) - 15;
}

} // namespace

MbKernel launch_reduction(Reduction reduction, ReduceMethod method, ReduceShape shape,
                          void *scratch, cudaStream_t stream) {
    return reduction.is_float
               ? reduce(reduction, method, shape, static_cast<float *>(scratch), stream)
               : reduce(reduction, method, shape, static_cast<uint32_t *>(scratch), stream);
}

uint32_t make_reduction_input(void *words, size_t count, bool is_float, uint32_t seed) {
    uint32_t sum = wrapping_sum(count, [=] __device__(size_t i) {
        uint32_t word = is_float ? small_integer(seed, i) : mb_input_word(seed, i);
        static_cast<uint32_t *>(words)[i] =
            is_float ? __float_as_uint(static_cast<int>(word)) : word;
        return word;
    });
    if (is_float) {
        auto as_float = static_cast<float>(static_cast<int>(sum));
        memcpy(&sum, &as_float, sizeof sum);
    }
    return sum;
}
