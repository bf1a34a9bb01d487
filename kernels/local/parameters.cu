// What does it cost to take the address of a struct that is a kernel's parameter?
//
// Each thread may change its parameters, so once the address of one leaves the compiler's sight,
// every thread first copies all of it to local memory. Declaring it const does not prevent that.
// Code for Blackwell avoids the copy for the two larger sizes here.
//   reference      It is passed by reference to a function that is not inlined.
//   grid-constant  The same with __grid_constant__, which lets all threads share one copy.
//   inlined        The function is inlined, and reads the parameter where it is.
#include "kernels/local/parameters.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

template <unsigned WORDS> struct Table { uint32_t words[WORDS]; };

// The indices are known only at run time, and are the same for a whole warp.
template <unsigned WORDS>
__device__ __forceinline__ uint32_t combine(const Table<WORDS> &table, uint32_t thread) {
    uint32_t warp = thread / WARP;
    return table.words[warp % WORDS] * thread + table.words[warp / WORDS % WORDS];
}

// As a function from another file, or a large one, would be.
template <unsigned WORDS>
__device__ __noinline__ uint32_t combine_in_call(const Table<WORDS> &table, uint32_t thread) {
    return combine(table, thread);
}

template <unsigned WORDS>
__global__ void pass_reference(const Table<WORDS> table, uint32_t *results) {
    results[thread_index()] = combine_in_call(table, thread_index());
}

template <unsigned WORDS>
__global__ void pass_grid_constant(const __grid_constant__ Table<WORDS> table, uint32_t *results) {
    results[thread_index()] = combine_in_call(table, thread_index());
}

template <unsigned WORDS>
__global__ void pass_inlined(const Table<WORDS> table, uint32_t *results) {
    results[thread_index()] = combine(table, thread_index());
}

template <unsigned WORDS> MbKernel launch(ParameterJob job, unsigned threads, cudaStream_t stream) {
    Table<WORDS> table = {};
    for (unsigned i = 0; i < WORDS; i++) {
        table.words[i] = mb_input_word(job.seed, i);
    }
    auto kernel = job.passing == BY_REFERENCE       ? pass_reference<WORDS>
                  : job.passing == AS_GRID_CONSTANT ? pass_grid_constant<WORDS>
                                                    : pass_inlined<WORDS>;
    kernel<<<PARAMETER_THREADS / threads, threads, 0, stream>>>(table, job.results);
    return as_kernel(kernel);
}

} // namespace

MbKernel launch_with_parameter(ParameterJob job, unsigned threads, cudaStream_t stream) {
    return with_constant<4, 16, 64, 256>(
        job.words, [&](auto words) { return launch<words>(job, threads, stream); });
}

MbMismatches check_parameter_results(ParameterJob job) {
    return count_mismatches(PARAMETER_THREADS, [=] __device__(size_t thread) {
        uint32_t factor = mb_input_word(job.seed, thread / WARP % job.words);
        uint32_t term = mb_input_word(job.seed, thread / WARP / job.words % job.words);
        return job.results[thread] == factor * static_cast<uint32_t>(thread) + term;
    });
}
