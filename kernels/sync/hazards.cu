// What goes wrong when blocks pass data with no grid-wide barrier, or a kernel fetches through a
// texture what it has just written?
//
// DO NOT COPY the racing forms. They are undefined behaviour, even where they happen to work.
#include "kernels/sync/hazards.h"

#include "kernels/sync/stencil.cuh"
#include <membench/reference.cuh>

using namespace membench;

namespace {

// Volatile, so that the second fetch is really made.
__device__ float fetch(cudaTextureObject_t texture, unsigned index) {
    float4 texel;
    asm volatile("tex.1d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5}];"
                 : "=f"(texel.x), "=f"(texel.y), "=f"(texel.z), "=f"(texel.w)
                 : "l"(texture), "r"(index)
                 : "memory");
    return texel.x;
}

template <bool WRITES, bool FETCHES>
__global__ void write_then_fetch(float *field, cudaTextureObject_t texture, float *seen,
                                 unsigned elements) {
    unsigned i = thread_index();
    if (WRITES && i < elements) {
        field[i] = -fetch(texture, i);
    }
    __syncthreads(); // enough for plain loads, but no promise for textures
    if (FETCHES && i < elements) {
        seen[i] = fetch(texture, i);
    }
}

} // namespace

MbKernel launch_without_grid_sync(Stencil stencil, cudaStream_t stream) {
    return launch_cooperatively(all_steps<false, 1>, step_blocks(stencil, {STENCIL_THREADS, 1}),
                                STENCIL_THREADS, stencil, stream);
}

MbKernel launch_write_then_fetch(float *field, cudaTextureObject_t texture, float *seen,
                                 unsigned elements, bool in_same_kernel, cudaStream_t stream) {
    unsigned blocks = blocks_for(elements, 256);
    if (!in_same_kernel) {
        write_then_fetch<true, false><<<blocks, 256, 0, stream>>>(field, texture, seen, elements);
    }
    auto kernel = in_same_kernel ? write_then_fetch<true, true> : write_then_fetch<false, true>;
    kernel<<<blocks, 256, 0, stream>>>(field, texture, seen, elements);
    return as_kernel(kernel);
}

MbMismatches check_fetched(const float *seen, unsigned elements, uint32_t seed, bool or_stale) {
    return count_mismatches(elements, [=] __device__(size_t i) {
        return seen[i] == -input_float(seed, i) || (or_stale && seen[i] == input_float(seed, i));
    });
}

MbMismatches check_within_input_range(const float *values, unsigned elements) {
    return count_mismatches(elements, [=] __device__(size_t i) { return fabsf(values[i]) < 2; });
}
