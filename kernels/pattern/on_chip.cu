// What does one request to shared or constant memory cost?
//
// 32 warps repeat it, which keeps the memory busy in every cycle. The cycles per request are then
// its wavefronts, and no counter is needed. The addresses come from a table, so no arithmetic of
// the index is timed.
#include "kernels/pattern/on_chip.h"

#include <membench/reference.cuh>

#include <tuple>

using namespace membench;

namespace {

constexpr unsigned THREADS = REPEATING_WARPS * WARP, CONSTANT_WORDS = 64 * MB_KIB / 4;

__constant__ __align__(16) uint32_t constant_words[CONSTANT_WORDS];

template <unsigned BYTES> __device__ uint32_t load_shared(uint32_t address) {
    uint4 w = {};
    if constexpr (BYTES == 1) {
        asm volatile("ld.volatile.shared.u8 %0, [%1];" : "=r"(w.x) : "r"(address));
    } else if constexpr (BYTES == 2) {
        asm volatile("ld.volatile.shared.u16 %0, [%1];" : "=r"(w.x) : "r"(address));
    } else if constexpr (BYTES == 4) {
        asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(w.x) : "r"(address));
    } else if constexpr (BYTES == 8) {
        asm volatile("ld.volatile.shared.v2.u32 {%0, %1}, [%2];"
                     : "=r"(w.x), "=r"(w.y)
                     : "r"(address));
    } else {
        asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
                     : "r"(address));
    }
    return sum_of(w);
}

// The compiler reads two words at a time only where it can see that they are aligned.
template <unsigned BYTES> __device__ uint32_t load_constant(uint32_t offset) {
    using Element = std::tuple_element_t<BYTES == 16  ? 4
                                         : BYTES == 8 ? 3
                                                      : BYTES / 2,
                                         std::tuple<uint8_t, uint16_t, uint32_t, uint2, uint4>>;
    return sum_of(reinterpret_cast<const Element *>(constant_words)[offset / BYTES]);
}

template <unsigned BYTES> __device__ void store(uint32_t address, uint4 w) {
    if constexpr (BYTES == 1) {
        asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(address), "r"(w.x));
    } else if constexpr (BYTES == 2) {
        asm volatile("st.volatile.shared.u16 [%0], %1;" ::"r"(address), "r"(w.x));
    } else if constexpr (BYTES == 4) {
        asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(address), "r"(w.x));
    } else if constexpr (BYTES == 8) {
        asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %2};" ::"r"(address), "r"(w.x),
                     "r"(w.y));
    } else {
        asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(w.x),
                     "r"(w.y), "r"(w.z), "r"(w.w));
    }
}

// An addition of 8 bytes is no instruction of shared memory, but a loop.
template <unsigned BYTES> __device__ void update(uint32_t address, uint4 w) {
    uint64_t low = w.x | uint64_t{w.y} << 32;
    if constexpr (BYTES == 4) {
        asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(address), "r"(threadIdx.x % WARP + 1));
    } else if constexpr (BYTES == 8) {
        asm volatile("{ .reg .b64 old; atom.shared.exch.b64 old, [%0], %1; }" ::"r"(address),
                     "l"(low));
    } else {
#if __CUDA_ARCH__ >= 900
        asm volatile("{ .reg .b128 old, new; mov.b128 new, {%1, %2};"
                     "  atom.shared.exch.b128 old, [%0], new; }" ::"r"(address),
                     "l"(low), "l"(w.z | uint64_t{w.w} << 32));
#endif
    }
}

__device__ uint32_t load_matrices(uint32_t address) {
    uint4 w;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
                 : "r"(address));
    return sum_of(w);
}

__device__ void store_matrices(uint32_t address, uint4 w) {
#if __CUDA_ARCH__ >= 900
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address),
                 "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w));
#endif
}

// With stmatrix, a lane holds one word of a row of each matrix, and other lanes name those rows.
template <Operation OP> __device__ uint4 words_to_store(uint32_t seed, uint32_t offset) {
    unsigned lane = threadIdx.x % WARP;
    auto word = [&](unsigned n) {
        return OP == STMATRIX
                   ? stored_word(seed,
                                 __shfl_sync(WHOLE_WARP, offset, 8 * n + lane / 4) + lane % 4 * 4)
                   : stored_word(seed, offset + 4 * n) >> offset % 4 * 8;
    };
    return {word(0), word(1), word(2), word(3)};
}

template <Space SPACE, Operation OP, unsigned BYTES>
__device__ uint32_t make_request(uint32_t address, uint4 words) {
    if constexpr (SPACE == IN_CONSTANT) {
        return load_constant<BYTES>(address);
    } else if constexpr (OP == LOAD) {
        return load_shared<BYTES>(address);
    } else if constexpr (OP == LDMATRIX) {
        return load_matrices(address);
    } else if constexpr (OP == STORE) {
        store<BYTES>(address, words);
    } else if constexpr (OP == STMATRIX) {
        store_matrices(address, words);
    } else {
        update<BYTES>(address, words);
    }
    return 0;
}

template <Space SPACE, Operation OP, unsigned BYTES>
__global__ void __launch_bounds__(THREADS) repeat_requests(Repetition plan, uint32_t *checksum) {
    extern __shared__ __align__(128) uint32_t memory[];
    for (unsigned w = threadIdx.x; w < plan.words; w += THREADS) {
        memory[w] = mb_input_word(plan.seed, w);
    }
    uint32_t base = SPACE == IN_CONSTANT ? 0 : __cvta_generic_to_shared(memory);
    // What has no volatile form gets an address that seems to change, or it would be made once.
    constexpr bool IS_MERGED = SPACE == IN_CONSTANT || OP >= LDMATRIX;
    uint32_t sum = 0;
    for (unsigned request = 0; request < plan.requests; request++) {
        uint32_t offset = plan.addresses[request * WARP + threadIdx.x % WARP];
        uint32_t address = base + offset;
        uint4 words = words_to_store<OP>(plan.seed, offset);
        __syncthreads_or(words.x == address); // so that the clock starts when both are there
        uint32_t began = clock();
#pragma unroll 1
        for (unsigned done = 0; done < plan.repeats; done += REPEATS_PER_ROUND) {
#pragma unroll
            for (unsigned i = 0; i < REPEATS_PER_ROUND; i++) {
                sum += make_request<SPACE, OP, BYTES>(address, words);
                address += IS_MERGED ? plan.zero : 0;
            }
        }
        __syncthreads_or(sum == address);
        if (threadIdx.x == 0) {
            atomicMin(&plan.cycles[request], uint32_t(clock()) - began);
        }
    }
    sum *= load_weight(thread_index());
    for (unsigned w = threadIdx.x; w < plan.words; w += THREADS) {
        sum += static_cast<volatile uint32_t *>(memory)[w] * (2 * w + 1);
    }
    add_to_checksum(checksum, sum);
}

using Kernel = void (*)(Repetition, uint32_t *);

template <Space SPACE, Operation OP, unsigned... WIDTHS> Kernel of_width(unsigned bytes) {
    return with_constant<WIDTHS...>(bytes, [](auto n) { return repeat_requests<SPACE, OP, n>; });
}

Kernel kernel_for(Access access) {
    switch (access.op) {
    case LOAD:
        return access.space == IN_CONSTANT
                   ? of_width<IN_CONSTANT, LOAD, 1, 2, 4, 8, 16>(access.bytes)
                   : of_width<IN_SHARED, LOAD, 1, 2, 4, 8, 16>(access.bytes);
    case STORE:
        return of_width<IN_SHARED, STORE, 1, 2, 4, 8, 16>(access.bytes);
    case ATOMIC:
        return of_width<IN_SHARED, ATOMIC, 4, 8, 16>(access.bytes);
    case LDMATRIX:
        return repeat_requests<IN_SHARED, LDMATRIX, 16>;
    default:
        return repeat_requests<IN_SHARED, STMATRIX, 16>;
    }
}

} // namespace

void fill_constant_memory(uint32_t seed) {
    uint32_t *words = nullptr;
    cudaGetSymbolAddress(reinterpret_cast<void **>(&words), constant_words);
    for_each_index(CONSTANT_WORDS, [=] __device__(size_t w) { words[w] = mb_input_word(seed, w); });
}

MbKernel launch_repetition(Repetition plan, uint32_t *checksum, MbStream stream) {
    Kernel kernel = kernel_for(plan.access);
    size_t bytes = plan.words * sizeof(uint32_t);
    allow_shared_bytes(kernel, bytes);
    kernel<<<plan.blocks, THREADS, bytes, stream>>>(plan, checksum);
    return as_kernel(kernel);
}

void copy_bytes(void *to, const void *from, size_t bytes) {
    cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
