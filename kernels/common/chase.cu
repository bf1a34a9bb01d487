// How long does one load take, in each memory space and from each cache level?
//
// One thread follows a random cycle with one link in each line. Each load's result is the next
// address, so no arithmetic is timed. The caches are first put as a whole lap would leave them, and
// every sample must end on the right link.
//
// A thread's consecutive local words lie in different lines, so 2 KiB of local memory are a working
// set of 64 KiB. Larger sets use one thread in each of up to 32 warps. That reaches L2, but not
// DRAM. The warps take turns: left to run freely, those that hit would keep L1 to themselves.
#include "kernels/common/chase.cuh"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned LINE_WORDS = CHASE_LINE_BYTES / sizeof(uint32_t);

__constant__ uint32_t constant_chain[CONSTANT_CHAIN_BYTES / sizeof(uint32_t)];

struct GlobalStep {
    __device__ uint64_t operator()(uint64_t address) const {
        asm volatile("ld.global.u64 %0, [%0];" : "+l"(address)::"memory");
        return address;
    }
};

struct TextureStep {
    cudaTextureObject_t texture;
    __device__ uint32_t operator()(uint32_t index) const {
        return __float_as_uint(tex1Dfetch<float>(texture, static_cast<int>(index)));
    }
};

struct LocalStep {
    __device__ uint32_t operator()(uint32_t address) const {
        asm volatile("ld.local.u32 %0, [%0];" : "+r"(address)::"memory");
        return address;
    }
};

struct ConstantStep {
    __device__ uint32_t operator()(uint32_t offset) const {
        return *reinterpret_cast<uint32_t *>(reinterpret_cast<char *>(constant_chain) + offset);
    }
};

__global__ void chase_global(Chain chain, ChaseResult *result) {
    if (threadIdx.x < chain.warps) {
        *result =
            chase(chain, __cvta_generic_to_global(chain.memory), CHASE_LINE_BYTES, GlobalStep{});
    }
}

__global__ void chase_texture(Chain chain, ChaseResult *result) {
    if (threadIdx.x < chain.warps) {
        *result = chase(chain, 0U, LINE_WORDS, TextureStep{chain.texture});
    }
}

__global__ void chase_constant(Chain chain, ChaseResult *result) {
    *result = chase(chain, 0U, CONSTANT_LINE_BYTES, ConstantStep{});
}

__global__ void chase_shared(Chain chain, ChaseResult *result) {
    extern __shared__ uint32_t shared_chain[];
    auto origin = static_cast<uint32_t>(__cvta_generic_to_shared(shared_chain));
    link_up(chain, shared_chain, origin, LINE_WORDS);
    *result = chase(chain, origin, CHASE_LINE_BYTES, SharedStep{});
}

__global__ void __launch_bounds__(MOST_CHASING_WARPS *WARP)
    chase_local(Chain chain, ChaseResult *results) {
    uint32_t local_chain[LOCAL_CHAIN_LINKS];
    auto origin = static_cast<uint32_t>(__cvta_generic_to_local(local_chain));
    bool chases = threadIdx.x % WARP == 0 && threadIdx.x / WARP < chain.warps;
    if (chases) {
        link_up(chain, local_chain, origin, 1);
    }
    uint32_t at = origin + link_at_step(chain, 0) * sizeof(uint32_t);
    uint64_t cycles = 0;
#pragma unroll 1
    for (unsigned i = 0; chases && i < CHASE_WARM_STEPS; i++) {
        at = LocalStep{}(at);
    }
#pragma unroll 1
    for (unsigned turn = 0; turn < WARM_TURNS + chain.timed_steps / TURN_STEPS; turn++) {
#pragma unroll 1
        for (unsigned warp = 0; warp < chain.warps; warp++) {
            __syncthreads();
            if (threadIdx.x == warp * WARP) {
                uint64_t taken = time_steps(at, TURN_UNTIMED_STEPS, TURN_STEPS, LocalStep{});
                cycles += turn < WARM_TURNS ? 0 : taken;
            }
        }
    }
    if (chases) {
        results[threadIdx.x / WARP] = {cycles, (at - origin) / sizeof(uint32_t)};
    }
}

// A whole lap by one thread would take seconds. One block touches the lines in the same order, from
// the SM that the next one-block launch gets: L2 keeps copies near whoever read them.
__global__ void touch_in_chain_order(Chain chain) {
    for (uint32_t step = threadIdx.x; step < chain.links; step += blockDim.x) {
        auto *line = static_cast<volatile uint32_t *>(chain.memory) +
                     size_t{link_at_step(chain, step)} * LINE_WORDS;
        (void)*line;
    }
}

} // namespace

void build_chain(Chain chain) {
    for_each_index(chain.links, [=] __device__(size_t step) {
        size_t link = link_at_step(chain, step), next = link_at_step(chain, step + 1);
        auto *words = static_cast<uint32_t *>(chain.memory);
        if (chain.space == IN_GLOBAL) {
            *reinterpret_cast<uint64_t *>(words + link * LINE_WORDS) =
                __cvta_generic_to_global(words + next * LINE_WORDS);
        } else if (chain.space == IN_TEXTURE) {
            words[link * LINE_WORDS] = next * LINE_WORDS;
        } else {
            words[link * CONSTANT_LINE_BYTES / sizeof(uint32_t)] = next * CONSTANT_LINE_BYTES;
        }
    });
}

void prepare_chase(Chain chain, cudaStream_t stream) {
    if (chain.space == IN_CONSTANT) {
        cudaMemcpyToSymbolAsync(constant_chain, chain.memory, chain.links * CONSTANT_LINE_BYTES, 0,
                                cudaMemcpyDeviceToDevice, stream);
    } else if (chain.memory) {
        touch_in_chain_order<<<1, 1024, 0, stream>>>(chain);
    }
}

MbKernel launch_chase(Chain chain, ChaseResult *results, cudaStream_t stream) {
    void (*const kernels[])(Chain, ChaseResult *) = {chase_global, chase_texture, chase_local,
                                                     chase_shared, chase_constant};
    auto kernel = kernels[chain.space];
    size_t shared_bytes = chain.space == IN_SHARED ? chain.links * CHASE_LINE_BYTES : 0;
    allow_shared_bytes(kernel, shared_bytes);
    cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                         cudaSharedmemCarveoutMaxL1);
    // The driver sets 1 KiB of L1 aside for each block that could be resident, so the largest
    // blocks get the largest L1.
    kernel<<<1, chain.space <= IN_LOCAL ? MOST_CHASING_WARPS * WARP : 1, shared_bytes, stream>>>(
        chain, results);
    return as_kernel(kernel);
}
