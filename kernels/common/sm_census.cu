#include "kernels/common/sm_census.h"

#include "kernels/common/sm.cuh"

using namespace membench;

namespace {

constexpr unsigned THREADS = 256, MOST_LOOKS = 10000;

__device__ SmCensus seen;
__device__ unsigned arrivals;

// Each block stays until all have started, so a grid that fills the GPU reaches every SM.
__global__ void report_sm() {
    if (threadIdx.x == 0) {
        seen.has_id[sm_id() % MOST_SM_IDS] = true;
        atomicAdd(&arrivals, 1);
        const volatile unsigned &arrived = arrivals;
        for (unsigned looks = 0; looks < MOST_LOOKS && arrived < gridDim.x; looks++) {
        }
    }
    __syncthreads();
}

SmCensus take_census() {
    SmCensus census = {};
    cudaLaunchKernel(as_kernel(report_sm), resident_blocks(report_sm, THREADS), THREADS, nullptr);
    cudaMemcpyFromSymbol(&census, seen, sizeof census);
    return census;
}

} // namespace

const SmCensus *sm_census(void) {
    static const SmCensus census = take_census();
    return &census;
}
