#include "harness/core/cuda/kernels.h"

#include <membench/reference.cuh>

namespace {

constexpr unsigned THREADS = 256, MOST_BLOCKS = 512;

__device__ Tally tallies[MOST_BLOCKS];

__global__ void survey_blocks(Survey survey) {
    __shared__ Tally of_threads[THREADS];
    Tally mine = {};
    for (size_t i = membench::thread_index(); i < survey.count; i += size_t{gridDim.x} * THREADS) {
        survey_element(&survey, i, &mine);
    }
    of_threads[threadIdx.x] = mine;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            add_tally(&of_threads[threadIdx.x], &of_threads[threadIdx.x + half]);
        }
    }
    if (threadIdx.x == 0) {
        tallies[blockIdx.x] = of_threads[0];
    }
}

} // namespace

Tally survey_in_stream(const Survey *survey, cudaStream_t stream) {
    unsigned blocks = std::clamp(membench::blocks_for(survey->count, THREADS), 1U, MOST_BLOCKS);
    survey_blocks<<<blocks, THREADS, 0, stream>>>(*survey);
    Tally of_blocks[MOST_BLOCKS], all = {};
    if (cudaMemcpyFromSymbolAsync(of_blocks, tallies, blocks * sizeof(Tally), 0,
                                  cudaMemcpyDeviceToHost, stream) == cudaSuccess &&
        cudaStreamSynchronize(stream) == cudaSuccess) {
        for (unsigned i = 0; i < blocks; i++) {
            add_tally(&all, &of_blocks[i]);
        }
    }
    return all;
}

void gpu_write_numbers(void *memory, MbElement element, size_t count) {
    membench::for_each_index(count, [=] __device__(size_t i) { write_number(memory, element, i); });
}
