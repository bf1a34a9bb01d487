// Each step of a stencil needs the neighbouring blocks' last step. How should blocks wait for each
// other?
//
// A kernel boundary and a grid-wide barrier cost about the same. What pays is to need fewer of
// them, or to wait only for the neighbours, as neighbours.cu does.
//   launch, launch-queued    A kernel per step. The second queues all before the first starts.
//   host-sync, host-copy     The host waits for each step, or even copies the state.
//   graph, dependent-graph   A graph of those kernels. In the second, they may overlap.
//   grid-sync                One kernel, with a grid-wide barrier per step.
//   resident, graph-blocked  Tiles stay in registers for 32 steps between exchanges, in one kernel
//                            or in a graph.
//
// All must agree bit for bit.
#include "kernels/sync/iterate.h"

#include "kernels/sync/stencil.cuh"

using namespace membench;

namespace {

template <bool OVERLAPS, unsigned VECTORS>
__global__ void one_step(float *to, const float *from, unsigned elements) {
#if __CUDA_ARCH__ >= 900
    if (OVERLAPS) {
        cudaGridDependencySynchronize();           // the last step's writes are now visible
        cudaTriggerProgrammaticLaunchCompletion(); // the next step may take its place on the GPU
    }
#endif
    unsigned vector = blockIdx.x * VECTORS * blockDim.x + threadIdx.x;
    if (vector < vector_count(elements)) {
        step_vectors<VECTORS>(to, from, vector, vector_count(elements), elements);
    }
}

// A warp holds a tile in registers and steps it alone. Each step spoils one more element at either
// end, so a halo as wide as the steps between exchanges leaves the middle exact.
constexpr unsigned LANE_VALUES = 8, HALO = STEPS_BETWEEN_EXCHANGES;
constexpr unsigned TILE_STRIDE = WARP * LANE_VALUES - 2 * HALO;

__device__ void step_tile(float *to, const float *from, unsigned tile, unsigned elements) {
    unsigned lane = threadIdx.x % WARP;
    // Before the array's start this wraps around, and so counts as outside and fixed.
    unsigned first = tile * TILE_STRIDE - HALO + lane * LANE_VALUES;
    __align__(16) float values[LANE_VALUES] = {};
    float side_weights[LANE_VALUES], own_weights[LANE_VALUES];
#pragma unroll
    for (unsigned i = 0; i < LANE_VALUES; i += 4) {
        reinterpret_cast<float4 &>(values[i]) =
            first + i < elements ? reinterpret_cast<const float4 &>(from[first + i]) : float4{};
    }
#pragma unroll
    for (unsigned i = 0; i < LANE_VALUES; i++) {
        side_weights[i] = is_fixed(first + i, elements) ? 0 : 0.25F;
        own_weights[i] = 1 - 2 * side_weights[i];
    }
#pragma unroll 4
    for (unsigned step = 0; step < STEPS_BETWEEN_EXCHANGES; step++) {
        float left = __shfl_up_sync(WHOLE_WARP, values[LANE_VALUES - 1], 1);
        float after = __shfl_down_sync(WHOLE_WARP, values[0], 1);
#pragma unroll
        for (unsigned i = 0; i < LANE_VALUES; i++) {
            float centre = values[i], right = i + 1 < LANE_VALUES ? values[i + 1] : after;
            values[i] = fmaf(side_weights[i], left + right, own_weights[i] * centre);
            left = centre;
        }
    }
    bool is_exact = lane >= HALO / LANE_VALUES && lane < WARP - HALO / LANE_VALUES;
#pragma unroll
    for (unsigned i = 0; i < LANE_VALUES; i += 4) {
        if (is_exact && first + i < elements) {
            reinterpret_cast<float4 &>(to[first + i]) = reinterpret_cast<float4 &>(values[i]);
        }
    }
}

__global__ void __launch_bounds__(1024)
    blocked_steps(float *to, const float *from, unsigned elements) {
    unsigned tile = thread_index() / WARP;
    if (tile * TILE_STRIDE < elements) {
        step_tile(to, from, tile, elements);
    }
}

__global__ void __launch_bounds__(1024) resident_steps(Stencil stencil) {
    const float *from = stencil.initial;
    for (unsigned left = stencil.steps / STEPS_BETWEEN_EXCHANGES; left > 0; left--) {
        float *to = target_of(stencil, left);
        for (unsigned tile = thread_index() / WARP; tile * TILE_STRIDE < stencil.elements;
             tile += gridDim.x * (blockDim.x / WARP)) {
            step_tile(to, from, tile, stencil.elements);
        }
        from = to;
        cooperative_groups::this_grid().sync();
    }
}

unsigned tile_blocks(const Stencil &stencil, unsigned threads) {
    return blocks_for(blocks_for(stencil.elements, TILE_STRIDE), threads / WARP);
}

} // namespace

MbKernel launch_each_step(Stencil stencil, StepKind kind, StepShape shape, cudaStream_t stream) {
    bool is_blocked = kind == STEPS_BLOCKED;
    auto kernel = with_constant<1, 4>(shape.vectors, [&](auto n) {
        return is_blocked                 ? blocked_steps
               : kind == STEPS_OVERLAPPED ? one_step<true, n>
                                          : one_step<false, n>;
    });
    unsigned threads = shape.threads;
    cudaLaunchAttribute early_start = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early_start.val.programmaticStreamSerializationAllowed = 1;
    unsigned blocks = is_blocked ? tile_blocks(stencil, threads) : step_blocks(stencil, shape);
    cudaLaunchConfig_t config = {blocks, threads,      0,
                                 stream, &early_start, kind == STEPS_OVERLAPPED};
    const float *from = stencil.initial;
    for (unsigned left = stencil.steps / (is_blocked ? STEPS_BETWEEN_EXCHANGES : 1); left > 0;
         left--) {
        cudaLaunchKernelEx(&config, kernel, target_of(stencil, left), from, stencil.elements);
        from = target_of(stencil, left);
    }
    return as_kernel(kernel);
}

MbKernel launch_and_wait(Stencil stencil, float *on_host, unsigned threads, cudaStream_t stream) {
    const float *from = stencil.initial;
    size_t bytes = stencil.elements * sizeof(float);
    for (unsigned left = stencil.steps; left > 0; left--) {
        float *to = target_of(stencil, left);
        one_step<false, 1><<<step_blocks(stencil, {threads, 1}), threads, 0, stream>>>(
            to, from, stencil.elements);
        if (on_host) {
            cudaMemcpyAsync(on_host, to, bytes, cudaMemcpyDeviceToHost, stream);
        }
        cudaStreamSynchronize(stream);
        if (on_host) {
            cudaMemcpyAsync(to, on_host, bytes, cudaMemcpyHostToDevice, stream);
        }
        from = to;
    }
    return as_kernel(one_step<false, 1>);
}

MbKernel launch_grid_sync(Stencil stencil, StepShape shape, cudaStream_t stream) {
    return launch_cooperatively(shape.vectors == 1 ? all_steps<true, 1> : all_steps<true, 4>,
                                step_blocks(stencil, shape), shape.threads, stencil, stream);
}

MbKernel launch_resident(Stencil stencil, unsigned threads, cudaStream_t stream) {
    return launch_cooperatively(resident_steps, tile_blocks(stencil, threads), threads, stencil,
                                stream);
}
