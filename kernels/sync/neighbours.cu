// Can one kernel beat a graph, if blocks must exchange at every step?
//
// A stencil needs no grid-wide barrier, as each part depends only on its two neighbours.
//   neighbours  The state is in memory. A block raises a flag after each step.
//   tagged      The state is in registers. A warp sends each edge value in one word with the step's
//               number, so that the data is its own flag, and no fence is needed.
//   cluster     The state is in the registers of one cluster. A warp stores each edge value in its
//               neighbour's shared memory, and a barrier there counts the bytes as they arrive.
// Blocks that wait for each other must all be resident. A cooperative launch or a cluster ensures
// that.
#include "kernels/sync/neighbours.h"

#include "kernels/common/mbarrier.cuh"
#include "kernels/sync/stencil.cuh"

#include <cuda/atomic>
#include <cuda/ptx>

using namespace membench;

namespace {

template <typename T> using Atomic = cuda::atomic_ref<T, cuda::thread_scope_device>;

// At least seconds of waiting. A kernel that gets this far has lost a neighbour, and must not hang
// the GPU.
constexpr unsigned MOST_POLLS = 1 << 24;

template <typename Condition> __device__ void wait_until(Condition holds) {
#pragma unroll 1
    for (unsigned polls = 0; !holds(); polls++) {
        if (polls == MOST_POLLS) {
            __trap();
        }
    }
}

// --- The state in memory ---

struct alignas(SIGNAL_BYTES) Flag {
    unsigned steps_done;
};

// A neighbour that has finished a step has also read all that it needs of the step before. So one
// flag says both that its edge is ready, and that the older array may be overwritten.
template <unsigned VECTORS>
__global__ void __launch_bounds__(1024) steps_with_flags(Stencil stencil, Flag *flags) {
    unsigned vectors = vector_count(stencil.elements);
    unsigned first = size_t{vectors} * blockIdx.x / gridDim.x;
    unsigned end = size_t{vectors} * (blockIdx.x + 1) / gridDim.x;
    unsigned neighbour = threadIdx.x == 0 ? blockIdx.x - 1 : blockIdx.x + 1;
    const float *from = stencil.initial;
    for (unsigned step = 1; step <= stencil.steps; step++) {
        float *to = target_of(stencil, stencil.steps - step + 1);
        for (unsigned vector = first + threadIdx.x; vector < end; vector += VECTORS * blockDim.x) {
            step_vectors<VECTORS>(to, from, vector, end, stencil.elements);
        }
        from = to;
        __syncthreads(); // the release then covers the whole block's accesses
        if (threadIdx.x == 0) {
            Atomic<unsigned>(flags[blockIdx.x].steps_done).store(step, cuda::memory_order_release);
        }
        if (threadIdx.x < 2 && neighbour < gridDim.x) {
            Atomic<unsigned> done(flags[neighbour].steps_done);
            wait_until([&] { return done.load(cuda::memory_order_acquire) >= step; });
        }
        __syncthreads();
    }
}

// --- The state in registers ---

// The sender can be one step ahead of the receiver, but not two, as it needs the receiver's edge in
// turn. So odd and even steps have a word each. All start as 0, and steps count from 1.
struct alignas(SIGNAL_BYTES) TaggedInbox {
    uint64_t words[2];

    __device__ void send(unsigned step, float value) {
        Atomic<uint64_t>(words[step % 2])
            .store(uint64_t{step} << 32 | __float_as_uint(value), cuda::memory_order_relaxed);
    }

    __device__ void expect(unsigned /* step */) {}

    __device__ bool try_receive(unsigned step, float &value) {
        uint64_t word = Atomic<uint64_t>(words[step % 2]).load(cuda::memory_order_relaxed);
        value = __uint_as_float(static_cast<uint32_t>(word));
        return static_cast<unsigned>(word >> 32) == step;
    }
};

#if __CUDA_ARCH__ >= 900
// Likewise, with a value and a barrier for odd and for even steps.
struct ClusterInbox {
    Barrier arrivals[2];
    float values[2];

    // `this` is in the cluster's shared memory.
    __device__ void send(unsigned step, float value) {
        cuda::ptx::st_async(&values[step % 2], value, &arrivals[step % 2].state);
    }

    __device__ void expect(unsigned step) {
        arrivals[step % 2].arrive_expecting(sizeof(float));
    }

    __device__ bool try_receive(unsigned step, float &value) {
        bool has_arrived =
            cuda::ptx::mbarrier_try_wait_parity(cuda::ptx::sem_acquire, cuda::ptx::scope_cluster,
                                                &arrivals[step % 2].state, (step - 1) / 2 % 2);
        if (has_arrived) {
            value = values[step % 2];
        }
        return has_arrived;
    }
};
#endif

// The whole warp waits, even lanes with no inbox. If only its two ends spin, the warp can split,
// and each step takes longer.
template <typename Inbox> __device__ float receive(Inbox *own, unsigned step) {
    if (own) {
        own->expect(step);
    }
    float value = 0;
    wait_until([&] { return __all_sync(WHOLE_WARP, !own || own->try_receive(step, value)); });
    return value;
}

// Warp w has inbox 2w for its first lane and 2w + 1 for its last.
__device__ unsigned own_inbox() {
    return static_cast<unsigned>(thread_index()) / WARP * 2 + (threadIdx.x % WARP != 0);
}

__device__ unsigned facing_inbox() {
    return threadIdx.x % WARP == 0 ? own_inbox() - 1 : own_inbox() + 1;
}

// Whether this lane is at an end of its warp, with another warp beyond.
template <unsigned VALUES> __device__ bool has_neighbour(unsigned elements) {
    unsigned lane = threadIdx.x % WARP, first = thread_index() * VALUES;
    return lane == 0 ? first > 0 && first < elements
                     : lane == WARP - 1 && first + VALUES < elements;
}

// Each thread holds VALUES consecutive elements. The inboxes are null in lanes that exchange
// nothing. Unless the state IS_RAGGED, it ends with a thread's last value, and the others need no
// test.
template <unsigned VALUES, bool IS_RAGGED, typename Inbox>
__device__ void step_values(const Stencil &stencil, Inbox *own, Inbox *theirs) {
    constexpr unsigned LAST = VALUES - 1;
    unsigned lane = threadIdx.x % WARP, first = thread_index() * VALUES;
    __align__(16) float values[VALUES] = {};
#pragma unroll
    for (unsigned i = 0; i < VALUES; i += 4) {
        reinterpret_cast<float4 &>(values[i]) =
            first + i < stencil.elements
                ? reinterpret_cast<const float4 &>(stencil.initial[first + i])
                : float4{};
    }
    unsigned fixed_end = stencil.elements - 1 - first;
    bool is_first = lane == 0;
    float side_weight = is_first && fixed_end == 0 ? 0 : 0.25F; // of the edge that this lane sends
    if (theirs) {
        theirs->send(1, is_first ? values[0] : values[LAST]);
    }
    // A step takes one trip to L2, and every instruction between two trips. So the loop has few.
#pragma unroll(IS_RAGGED || VALUES == 64 ? 1 : 2)
    for (unsigned step = 1; step <= stencil.steps; step++) {
        float before = __shfl_up_sync(WHOLE_WARP, values[LAST], 1);
        float after = __shfl_down_sync(WHOLE_WARP, values[0], 1);
        float inner = is_first ? values[1] : values[LAST - 1];
        float own_part = (1 - 2 * side_weight) * (is_first ? values[0] : values[LAST]);
        // The next edge leaves at once, and travels while the other values are computed.
        float outer = receive(own, step);
        if (theirs) {
            theirs->send(step + 1, fmaf(side_weight, outer + inner, own_part));
            before = is_first ? outer : before;
            after = is_first ? after : outer;
        }
#pragma unroll
        for (unsigned i = 0; i < VALUES; i++) {
            float centre = values[i], right = i < LAST ? values[i + 1] : after;
            bool is_end = (i == 0 && first == 0) || ((i == LAST || IS_RAGGED) && i == fixed_end);
            values[i] = is_end ? centre : fmaf(0.25F, before + right, 0.5F * centre);
            before = centre;
        }
    }
    receive(own, stencil.steps + 1); // so that nothing is under way when the kernel ends
#pragma unroll
    for (unsigned i = 0; i < VALUES; i += 4) {
        if (first + i < stencil.elements) {
            reinterpret_cast<float4 &>(stencil.result[first + i]) =
                reinterpret_cast<float4 &>(values[i]);
        }
    }
}

template <unsigned VALUES, typename Inbox>
__device__ void step_in_registers(const Stencil &stencil, Inbox *own, Inbox *theirs) {
    if (stencil.elements % VALUES) {
        step_values<VALUES, true>(stencil, own, theirs);
    } else {
        step_values<VALUES, false>(stencil, own, theirs);
    }
}

__host__ __device__ constexpr unsigned most_threads(unsigned values) {
    return values > 16 ? 512 : 1024;
}

template <unsigned VALUES>
__global__ void __launch_bounds__(most_threads(VALUES), 1)
    tagged_steps(Stencil stencil, TaggedInbox *inboxes) {
    bool exchanges = has_neighbour<VALUES>(stencil.elements);
    step_in_registers<VALUES>(stencil, exchanges ? inboxes + own_inbox() : nullptr,
                              exchanges ? inboxes + facing_inbox() : nullptr);
}

template <unsigned VALUES>
__global__ void __launch_bounds__(most_threads(VALUES), 1) cluster_steps(Stencil stencil) {
#if __CUDA_ARCH__ >= 900
    __shared__ ClusterInbox inboxes[2 * most_threads(VALUES) / WARP];
    unsigned per_block = 2 * blockDim.x / WARP;
    if (threadIdx.x < per_block) {
        inboxes[threadIdx.x].arrivals[0].init(1);
        inboxes[threadIdx.x].arrivals[1].init(1);
        cuda::ptx::fence_mbarrier_init(cuda::ptx::sem_release, cuda::ptx::scope_cluster);
    }
    auto cluster = cooperative_groups::this_cluster();
    ClusterInbox *theirs = has_neighbour<VALUES>(stencil.elements)
                               ? cluster.map_shared_rank(inboxes + facing_inbox() % per_block,
                                                         facing_inbox() / per_block)
                               : nullptr;
    cluster.sync();
    step_in_registers<VALUES>(stencil, theirs ? inboxes + own_inbox() % per_block : nullptr,
                              theirs);
    cluster.sync(); // a block's shared memory goes when it ends
#endif
}

auto tagged_kernel(Spread spread) {
    return with_constant<4, 8, 16, 32, 64>(spread.values, [](auto n) { return tagged_steps<n>; });
}

// More than 8 blocks in a cluster must be asked for, and not every GPU allows them.
auto cluster_kernel(Spread spread) {
    auto kernel =
        with_constant<4, 8, 16, 32, 64>(spread.values, [](auto n) { return cluster_steps<n>; });
    cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    return kernel;
}

unsigned blocks_to_hold(unsigned elements, Spread spread) {
    return blocks_for(elements, spread.threads * spread.values);
}

} // namespace

MbKernel launch_with_flags(Stencil stencil, void *signals, StepShape shape, cudaStream_t stream) {
    auto kernel = shape.vectors == 1 ? steps_with_flags<1> : steps_with_flags<4>;
    unsigned blocks = std::min(step_blocks(stencil, shape), resident_blocks(kernel, shape.threads));
    void *arguments[] = {&stencil, &signals};
    cudaMemsetAsync(signals, 0, blocks * sizeof(Flag), stream);
    cudaLaunchCooperativeKernel(kernel, blocks, shape.threads, arguments, 0, stream);
    return as_kernel(kernel);
}

bool fits_in_registers(unsigned elements, Spread spread) {
    return spread.threads <= most_threads(spread.values) &&
           blocks_to_hold(elements, spread) <=
               resident_blocks(tagged_kernel(spread), spread.threads);
}

bool fits_in_cluster(unsigned elements, Spread spread) {
    if (spread.threads > most_threads(spread.values)) {
        return false;
    }
    int most_blocks = 0;
    cudaLaunchConfig_t config = {1, spread.threads};
    cudaOccupancyMaxPotentialClusterSize(&most_blocks, cluster_kernel(spread), &config);
    return blocks_to_hold(elements, spread) <= static_cast<unsigned>(most_blocks);
}

MbKernel launch_tagged(Stencil stencil, void *signals, Spread spread, cudaStream_t stream) {
    void *arguments[] = {&stencil, &signals};
    cudaMemsetAsync(signals, 0, 2 * sizeof(TaggedInbox) * warps_to_hold(stencil.elements, spread),
                    stream);
    cudaLaunchCooperativeKernel(tagged_kernel(spread), blocks_to_hold(stencil.elements, spread),
                                spread.threads, arguments, 0, stream);
    return as_kernel(tagged_kernel(spread));
}

MbKernel launch_cluster(Stencil stencil, Spread spread, cudaStream_t stream) {
    auto kernel = cluster_kernel(spread);
    unsigned blocks = std::max(blocks_to_hold(stencil.elements, spread), 2U); // or it is no cluster
    cudaLaunchAttribute cluster_size = {cudaLaunchAttributeClusterDimension};
    cluster_size.val.clusterDim = {blocks, 1, 1};
    cudaLaunchConfig_t config = {blocks, spread.threads, 0, stream, &cluster_size, 1};
    cudaLaunchKernelEx(&config, kernel, stencil);
    return as_kernel(kernel);
}
