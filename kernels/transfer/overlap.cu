// Do copies overlap with each other and with a kernel, and in what chunk size?
//
// This is the kernel between the upload and the download. It is bound by arithmetic, so that its
// time can be chosen. The pipelines around it are in overlap.c.
//
// Several streams are either four that the chunks take in turn, or one for each step.
#include "kernels/transfer/overlap.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;

struct Step {
    uint32_t factor, term;
};

constexpr Step ONE_STEP = {1664525, 1013904223};

// The step is an argument, so that the compiler cannot fold several into one.
__global__ void advance_words(uint32_t *out, const uint32_t *in, size_t count, Step step,
                              unsigned steps) {
    size_t i = thread_index();
    if (i < count) {
        uint32_t word = in[i];
#pragma unroll 32
        for (unsigned done = 0; done < steps; done++) {
            word = word * step.factor + step.term;
        }
        out[i] = word;
    }
}

} // namespace

MbKernel launch_advance(uint32_t *out, const uint32_t *in, size_t count, unsigned steps,
                        cudaStream_t stream) {
    advance_words<<<blocks_for(count, THREADS), THREADS, 0, stream>>>(out, in, count, ONE_STEP,
                                                                      steps);
    return as_kernel(advance_words);
}

// Any number of steps amounts to one with another factor and term.
MbMismatches check_advanced(const uint32_t *words, size_t count, unsigned steps, uint32_t seed) {
    Step all = {1, 0};
    for (unsigned done = 0; done < steps; done++) {
        all = {all.factor * ONE_STEP.factor, all.term * ONE_STEP.factor + ONE_STEP.term};
    }
    return count_mismatches(count, [=] __device__(size_t i) {
        return words[i] == mb_input_word(seed, i) * all.factor + all.term;
    });
}
