// One step of the stencil, and the kernel that does all of them in one launch.
#pragma once

#include "kernels/sync/stencil.h"
#include <membench/device.cuh>

#include <algorithm>
#include <cooperative_groups.h>

__host__ __device__ inline unsigned vector_count(unsigned elements) {
    return (elements + 3) / 4;
}

// Where a pass writes when `passes_left` are to go, itself included.
__host__ __device__ inline float *target_of(const Stencil &stencil, unsigned passes_left) {
    return passes_left % 2 ? stencil.result : stencil.scratch;
}

__device__ inline bool is_fixed(unsigned index, unsigned elements) {
    return index == 0 || index >= elements - 1;
}

__device__ inline float4 next_vector(const float *from, unsigned vector, unsigned elements) {
    unsigned first = 4 * vector;
    float4 middle = reinterpret_cast<const float4 *>(from)[vector];
    float before = first > 0 ? from[first - 1] : 0,
          after = first + 4 < elements ? from[first + 4] : 0;
    auto next = [&](unsigned offset, float left, float centre, float right) {
        return is_fixed(first + offset, elements) ? centre
                                                  : fmaf(0.25F, left + right, 0.5F * centre);
    };
    return {next(0, before, middle.x, middle.y), next(1, middle.x, middle.y, middle.z),
            next(2, middle.y, middle.z, middle.w), next(3, middle.z, middle.w, after)};
}

// Steps VECTORS vectors that are a block's width apart, from `first` on and below `end`. All loads
// come before the first store, so that they are in flight together.
template <unsigned VECTORS>
__device__ void step_vectors(float *to, const float *from, unsigned first, unsigned end,
                             unsigned elements) {
    float4 results[VECTORS];
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        results[i] =
            next_vector(from, i == 0 ? first : min(first + i * blockDim.x, end - 1), elements);
    }
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        if (i == 0 || first + i * blockDim.x < end) {
            reinterpret_cast<float4 *>(to)[first + i * blockDim.x] = results[i];
        }
    }
}

// Without the grid-wide barrier this is a race, which sync/hazards shows.
template <bool SYNCS_GRID, unsigned VECTORS>
__global__ void __launch_bounds__(1024) all_steps(Stencil stencil) {
    const float *from = stencil.initial;
    unsigned end = vector_count(stencil.elements);
    for (unsigned left = stencil.steps; left > 0; left--) {
        float *to = target_of(stencil, left);
        for (unsigned vector = blockIdx.x * VECTORS * blockDim.x + threadIdx.x; vector < end;
             vector += gridDim.x * VECTORS * blockDim.x) {
            step_vectors<VECTORS>(to, from, vector, end, stencil.elements);
        }
        from = to;
        if (SYNCS_GRID) {
            cooperative_groups::this_grid().sync();
        } else {
            __syncthreads();
        }
    }
}

// All blocks of a cooperative launch must be on the GPU at once, so the grid is capped.
inline MbKernel launch_cooperatively(void (*kernel)(Stencil), unsigned wanted_blocks,
                                     unsigned threads, Stencil stencil, cudaStream_t stream) {
    void *arguments[] = {&stencil};
    unsigned blocks = std::min(wanted_blocks, membench::resident_blocks(kernel, threads));
    cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, 0, stream);
    return membench::as_kernel(kernel);
}

inline unsigned step_blocks(const Stencil &stencil, StepShape shape) {
    return membench::blocks_for(vector_count(stencil.elements), shape.threads * shape.vectors);
}
