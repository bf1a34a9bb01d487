// What does a thread's own array cost?
//
// With indices known at compile time it lives in registers. Any other index sends it to local
// memory, which is global memory laid out so that a warp's threads share a 128-byte line at each
// index. L1 looks up four lines per cycle, so a warp with more indices than that takes longer.
//
// An SM issues four instructions per cycle, and L1 serves one load. The loops below spend about
// three instructions per load, so that memory is their limit.
//
// The variants:
//   static          The indices are known at compile time.
//   uniform         A warp has one index at a time. uniform-tuned may use fewer threads.
//   divergent       Each thread has its own. divergent-4 has four per warp.
//   shared, global  The divergent array is in that memory.
#include "kernels/local/array.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned READS_PER_ROUND = 32;

// Odd, so that a running product forgets no word.
__device__ uint32_t initial_word(uint32_t seed, uint32_t array, uint32_t index) {
    uint32_t word = (array * 256 + index + seed) * 0x9E3779B1;
    return (word ^ word >> 15) * 0x85EBCA77 | 1;
}

// A product, because the compiler would take a sum of registers out of the loop.
template <unsigned WORDS>
__global__ void __launch_bounds__(ARRAY_BLOCK_THREADS) use_registers(ThreadArrays arrays) {
    for (uint32_t array = thread_index(); array < arrays.count; array += gridDim.x * blockDim.x) {
        uint32_t own[WORDS], result = 0;
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            own[i] = initial_word(arrays.seed, array, i);
        }
#pragma unroll 1
        for (unsigned lap = 0; lap < READS_PER_ARRAY / WORDS; lap++) {
#pragma unroll
            for (unsigned i = 0; i < WORDS; i++) {
                result = result * own[i] + own[i];
            }
        }
        arrays.results[array] = result;
    }
}

// Each round reads the words at this index XOR 0, 1, 2 and so on, and the next goes on from there.
// It is squared so that the compiler cannot tell which words two rounds have in common.
__device__ uint32_t round_index(uint32_t seed, uint32_t round, uint32_t round_words) {
    return round * round_words + (seed + round) * (seed + round) / 256 % round_words;
}

// A load can add a uniform register to its address at no cost. From Blackwell on, the assembler
// keeps this address in one only if it comes from a reduction that cannot be folded away.
__device__ uint32_t shared_address(const void *memory) {
    uint32_t address = __cvta_generic_to_shared(memory);
#if __CUDA_ARCH__ >= 1000
    address = __reduce_max_sync(WHOLE_WARP, address + threadIdx.y); // y is always 0
#endif
    return address;
}

// In assembly, so that the address is used as it is, and a small array is not turned into
// registers.
template <ArrayKind KIND> __device__ uint32_t load(const char *base, uint32_t offset) {
    uint32_t word;
    if constexpr (KIND == ARRAY_GLOBAL) {
        word = *reinterpret_cast<const uint32_t *>(base + offset);
    } else if constexpr (KIND == ARRAY_SHARED) {
        asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(offset) : "memory");
    } else {
        asm volatile("ld.local.u32 %0, [%1];" : "=r"(word) : "r"(offset) : "memory");
    }
    return word;
}

// All kinds are laid out as local memory is. In shared memory, that gives each thread its own bank.
// Word i is at offset `first` XOR i * STRIDE, so that one instruction gives an address.
template <ArrayKind KIND, unsigned WORDS>
__global__ void __launch_bounds__(ARRAY_BLOCK_THREADS) use_array(ThreadArrays arrays) {
    constexpr bool IS_LOCAL = KIND == ARRAY_UNIFORM || KIND == ARRAY_DIVERGENT;
    constexpr unsigned NEIGHBOURS = IS_LOCAL               ? 1
                                    : KIND == ARRAY_SHARED ? ARRAY_BLOCK_THREADS
                                                           : WARP;
    constexpr unsigned STRIDE = NEIGHBOURS * sizeof(uint32_t);
    constexpr unsigned ROUND_WORDS = WORDS < READS_PER_ROUND ? WORDS : READS_PER_ROUND;
    extern __shared__ uint32_t in_shared[];
    alignas(WORDS * sizeof(uint32_t)) uint32_t own[WORDS];
    uint32_t thread = thread_index(), neighbour = thread % NEIGHBOURS;
    uint32_t *words = IS_LOCAL ? own
                      : KIND == ARRAY_SHARED
                          ? in_shared
                          : arrays.in_global + size_t{thread - neighbour} * WORDS;
    uint32_t first = IS_LOCAL ? __cvta_generic_to_local(own) : neighbour * sizeof(uint32_t);
    uint32_t start = KIND == ARRAY_SHARED ? shared_address(words) : 0;
    uint32_t own_index = KIND == ARRAY_UNIFORM ? 0 : thread % WARP % arrays.indices;
    for (uint32_t array = thread; array < arrays.count; array += gridDim.x * blockDim.x) {
#pragma unroll 8
        for (unsigned i = 0; i < WORDS; i++) {
            words[i * NEIGHBOURS + neighbour] = initial_word(arrays.seed, array, i);
        }
        uint32_t result = 0;
#pragma unroll(READS_PER_ROUND / ROUND_WORDS)
        for (unsigned round = 0; round < READS_PER_ARRAY / ROUND_WORDS; round++) {
            uint32_t offset = first ^ (round_index(arrays.seed, round, ROUND_WORDS) ^ own_index) %
                                          WORDS * STRIDE,
                     sum = 0;
#pragma unroll
            for (unsigned i = 0; i < ROUND_WORDS; i++) {
                sum += load<KIND>(reinterpret_cast<const char *>(words),
                                  start + (offset ^ i * STRIDE));
            }
            result = 3 * result + sum;
        }
        arrays.results[array] = result;
    }
}

} // namespace

MbKernel launch_thread_arrays(ThreadArrays arrays, cudaStream_t stream) {
    auto kernel = with_constant<8, 16, 32, 64, 128, 256>(arrays.words, [&](auto n) {
        void (*const kernels[])(ThreadArrays) = {
            use_registers<n>, use_array<ARRAY_UNIFORM, n>, use_array<ARRAY_DIVERGENT, n>,
            use_array<ARRAY_SHARED, n>, use_array<ARRAY_GLOBAL, n>};
        return kernels[arrays.kind];
    });
    size_t shared_bytes =
        arrays.kind == ARRAY_SHARED ? arrays.words * sizeof(uint32_t) * ARRAY_BLOCK_THREADS : 0;
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<arrays.blocks, ARRAY_BLOCK_THREADS, shared_bytes, stream>>>(arrays);
    return as_kernel(kernel);
}

// In whatever order, a round reads the next words of the array.
MbMismatches check_thread_arrays(ThreadArrays arrays) {
    return count_mismatches(arrays.count, [=] __device__(size_t array) {
        uint32_t expected = 0, round_words = min(arrays.words, READS_PER_ROUND);
        for (unsigned read = 0; read < READS_PER_ARRAY; read++) {
            uint32_t word = initial_word(arrays.seed, array, read & (arrays.words - 1));
            expected = arrays.kind == ARRAY_STATIC
                           ? (expected + 1) * word
                           : (read & (round_words - 1) ? 1 : 3) * expected + word;
        }
        return arrays.results[array] == expected;
    });
}
