// Is L2 equally far from every SM?
//
// A kernel cannot choose its SM. So it fills the GPU with blocks, and the first of those on the
// wanted SM does the work.
//
// It follows a chain through 256 KiB of L2. SMs whose atomics are slow on the same lines are in one
// partition, and those that ever share a cluster are in one cluster group.
#include "kernels/global/sms.h"

#include "kernels/common/chase.cuh"
#include "kernels/common/sm.cuh"

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;

// L2 keeps a copy of each line near the SM that read it, so this SM reads them all first.
__global__ void time_loads(unsigned sm, Chain chain, Visit *visit) {
    if (!claim_sm(sm, &visit->claims)) {
        return;
    }
    uint64_t origin = __cvta_generic_to_global(chain.memory), seen = 0;
    for (unsigned link = threadIdx.x; link < VISIT_LINKS; link += THREADS) {
        seen |= L2Step{}(origin + link * CHASE_LINE_BYTES);
    }
    if (__syncthreads_and(seen != 0) && threadIdx.x == 0) {
        // A load is in flight at both readings of the clock.
        uint64_t at = L2Step{}(origin + link_at_step(chain, 0) * CHASE_LINE_BYTES);
        uint64_t began = clock64();
#pragma unroll 16
        for (unsigned step = 0; step < VISIT_STEPS; step++) {
            at = L2Step{}(at);
        }
        visit->loads = {clock64() - began, (at - origin) / CHASE_LINE_BYTES};
    }
}

// An atomic cannot use a copy: it goes to the partition that owns its line. Each line gets a link
// to itself, beside that of the chain.
__global__ void time_atomics(unsigned sm, Chain chain, Visit *visit) {
    constexpr unsigned TRIES = 3, STEPS = 4, LINES_APART = VISIT_LINKS / ATOMIC_LINES - 1;
    if (!claim_sm(sm, &visit->claims) || threadIdx.x != 0) {
        return;
    }
    GlobalAtomicStep step = {blockIdx.y};
#pragma unroll 1
    for (unsigned line = 0; line < ATOMIC_LINES; line++) {
        auto *link =
            row_at(static_cast<uint64_t *>(chain.memory), CHASE_LINE_BYTES, line * LINES_APART) + 1;
        uint64_t itself = __cvta_generic_to_global(link), at = *link = itself;
        uint32_t least = UINT32_MAX;
#pragma unroll 1
        for (unsigned attempt = 0; attempt < TRIES; attempt++) {
            at = step(at);
            uint32_t began = clock();
            for (unsigned i = 0; i < STEPS; i++) {
                at = step(at);
            }
            least = min(least, (static_cast<uint32_t>(clock()) - began) / STEPS);
        }
        visit->atomic_cycles[line] = at == itself ? least : 0;
    }
}

// Clusters stay for different times, so that later ones find other SMs free together.
__global__ void note_sm(unsigned *sms) {
    sms[blockIdx.x] = sm_id();
    __nanosleep(mb_random_bits(0, blockIdx.x) % 4096);
}

template <typename Kernel>
void launch_on(Kernel kernel, unsigned sm, Chain chain, Visit *visit, cudaStream_t stream) {
    cudaMemsetAsync(&visit->claims, 0, sizeof visit->claims, stream);
    kernel<<<resident_blocks(kernel, THREADS), THREADS, 0, stream>>>(sm, chain, visit);
}

} // namespace

MbKernel launch_loads_on(unsigned sm, Chain chain, Visit *visit, cudaStream_t stream) {
    launch_on(time_loads, sm, chain, visit, stream);
    return as_kernel(time_loads);
}

void launch_atomics_on(unsigned sm, Chain chain, Visit *visit, cudaStream_t stream) {
    launch_on(time_atomics, sm, chain, visit, stream);
}

// Each block takes all of an SM's shared memory, so that a cluster spans as many SMs as it can.
bool launch_cluster_census(unsigned blocks, unsigned cluster_blocks, unsigned *sms,
                           cudaStream_t stream) {
    size_t shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    allow_shared_bytes(note_sm, shared_bytes);
    cudaLaunchAttribute cluster_size = {cudaLaunchAttributeClusterDimension};
    cluster_size.val.clusterDim = {cluster_blocks, 1, 1};
    cudaLaunchConfig_t config = {blocks, 1, shared_bytes, stream, &cluster_size, 1};
    int clusters = 0;
    cudaOccupancyMaxActiveClusters(&clusters, note_sm, &config);
    return clusters > 0 && cudaLaunchKernelEx(&config, note_sm, sms) == cudaSuccess;
}
