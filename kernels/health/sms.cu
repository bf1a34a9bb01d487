// Does each SM, on its own, move data rightly and as fast as the others?
//
// One SM at a time writes and reads all its shared memory, and reads from L1 and from L2. Every
// word is compared, and every bit is tried at both values.
#include "kernels/health/sms.h"

#include "kernels/common/sm.cuh"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 1024, VECTORS_PER_THREAD = SM_INPUT_BYTES / THREADS / sizeof(uint4);

__device__ uint32_t differing_bits(uint4 a, uint4 b) {
    return (a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w);
}

struct Moment {
    unsigned long long cycles, nanoseconds;
};

__device__ Moment now() {
    uint64_t nanoseconds = nanoseconds_now();
    return {static_cast<unsigned long long>(clock64()), nanoseconds};
}

__device__ void report(const SmTest &test, uint32_t wrong_bits, Moment began) {
    if (wrong_bits) {
        atomicOr(&test.report->wrong_bits, wrong_bits);
    }
    if (threadIdx.x == 0) {
        Moment ended = now();
        atomicAdd(&test.report->cycles, ended.cycles - began.cycles);
        atomicAdd(&test.report->nanoseconds, ended.nanoseconds - began.nanoseconds);
    }
}

// Cheap, so that shared memory limits the rate. An odd round inverts the one before it.
__device__ uint4 shared_vector(uint32_t seed, unsigned round, unsigned index) {
    uint32_t word = (seed + round / 2 + index) * 0x9E3779B9 ^ -(round % 2);
    return {word, ~word, word ^ 0x55555555, word ^ 0x33333333};
}

// Each vector is read by another thread than the one that wrote it.
__global__ void __launch_bounds__(THREADS) test_shared(SmTest test) {
    extern __shared__ uint4 vectors[];
    if (!claim_sm(test.sm, &test.report->claims)) {
        return;
    }
    Moment began = now();
    unsigned count = test.bytes / sizeof(uint4);
    uint32_t wrong_bits = 0;
    for (unsigned round = 0; round < test.rounds; round++) {
        for (unsigned i = threadIdx.x; i < count; i += THREADS) {
            vectors[i] = shared_vector(test.seed, round, i);
        }
        __syncthreads();
        for (unsigned i = THREADS - 1 - threadIdx.x; i < count; i += THREADS) {
            wrong_bits |= differing_bits(vectors[i], shared_vector(test.seed, round, i));
        }
        __syncthreads();
    }
    report(test, wrong_bits, began);
}

template <SmPath PATH> __global__ void __launch_bounds__(THREADS) test_loads(SmTest test) {
    if (!claim_sm(test.sm, &test.report->claims)) {
        return;
    }
    Moment began = now();
    uint4 expected[VECTORS_PER_THREAD];
#pragma unroll
    for (unsigned i = 0; i < VECTORS_PER_THREAD; i++) {
        size_t word = test.first_word + 4 * (i * THREADS + threadIdx.x);
        expected[i] = {sm_input_word(test.seed, word), sm_input_word(test.seed, word + 1),
                       sm_input_word(test.seed, word + 2), sm_input_word(test.seed, word + 3)};
    }
    const uint4 *own = reinterpret_cast<const uint4 *>(test.input + test.first_word) + threadIdx.x;
    uint32_t wrong_bits = 0;
#pragma unroll 2
    for (unsigned round = 0; round < test.rounds; round++) {
#pragma unroll
        for (unsigned i = 0; i < VECTORS_PER_THREAD; i++) {
            const uint4 *at = own + i * THREADS;
            wrong_bits |= differing_bits(PATH == THROUGH_L1 ? __ldca(at) : __ldcg(at), expected[i]);
        }
        own += blockIdx.y; // 0, which the compiler cannot know, so each round loads again
    }
    report(test, wrong_bits, began);
}

} // namespace

void fill_sm_inputs(uint32_t *inputs, size_t words, uint32_t seed) {
    for_each_index(words, [=] __device__(size_t i) { inputs[i] = sm_input_word(seed, i); });
}

void clear_sm_report(SmReport *report) {
    cudaMemset(report, 0, sizeof *report);
}

void clear_sm_claims(SmReport *report, MbStream stream) {
    cudaMemsetAsync(&report->claims, 0, sizeof report->claims, stream);
}

MbKernel launch_sm_test(SmTest test, MbStream stream) {
    void (*const kernels[])(SmTest) = {test_shared, test_loads<THROUGH_L1>, test_loads<THROUGH_L2>};
    auto kernel = kernels[test.path];
    size_t shared_bytes = test.path == THROUGH_SHARED ? test.bytes : 0;
    allow_shared_bytes(kernel, shared_bytes);
    kernel<<<resident_blocks(kernel, THREADS, shared_bytes), THREADS, shared_bytes, stream>>>(test);
    return as_kernel(kernel);
}

SmReport download_sm_report(const SmReport *report) {
    SmReport found = {};
    cudaMemcpy(&found, report, sizeof found, cudaMemcpyDeviceToHost);
    return found;
}
