// Does a working set fit in a cache?
//
// A block fills the cache, and one thread then times dependent loads in the same order. If the set
// is too large, the start of the lap has been evicted by its end.
//
// The latencies include about 25 cycles of address arithmetic. For the counters, a search runs laps
// through 3/4 of the size that it found, and through 3/2 of it. Only the second should keep
// missing.
#include "kernels/cache/probe.h"

#include "kernels/cache/paths.cuh"

#include <membench/reference.cuh>

#include <numeric>

using namespace membench;

namespace {

// A lap moves on by `hop` links at each step. The golden ratio spreads any part of it evenly.
uint32_t hop_for(uint32_t links) {
    auto hop = static_cast<uint32_t>(links * 0.618);
    while (std::gcd(hop, links) != 1) {
        hop++;
    }
    return hop;
}

__device__ uint32_t link_at(const Probe &probe, uint32_t hop, uint64_t step) {
    return step * hop % probe.links;
}

__device__ uint32_t link_after(const Probe &probe, uint32_t link, uint32_t hop) {
    return min(link + hop, link + hop - probe.links);
}

// Half of the links lie in the middle of their stride. With all at its start, a stride of two
// lines would use only every other set of a cache that does not hash its addresses.
__device__ size_t word_of(const Probe &probe, uint32_t link) {
    return probe.first_word + (2 * size_t{link} + __popc(link) % 2) * (probe.stride_bytes / 8);
}

template <LoadPath PATH> __device__ uint32_t read_lap(const Probe &probe, uint32_t hop) {
    uint32_t link = link_at(probe, hop, threadIdx.x), leap = link_at(probe, hop, PROBE_THREADS);
    uint32_t sum = 0;
#pragma unroll 2
    for (uint32_t step = threadIdx.x; step < probe.links; step += PROBE_THREADS) {
        sum += read_word<PATH>(probe.source, word_of(probe, link));
        link = link_after(probe, link, leap);
    }
    return sum;
}

__device__ uint32_t read_evictor(const uint32_t *evictor) {
    Source source = {BY_LOAD, const_cast<uint32_t *>(evictor)};
    uint32_t zero = 0;
    for (unsigned at = threadIdx.x * EVICTOR_STRIDE; at < EVICTOR_BYTES;
         at += PROBE_THREADS * EVICTOR_STRIDE) {
        zero |= zero_after(read_word<BY_LOAD>(source, at / sizeof(uint32_t)));
    }
    return zero;
}

// The barrier takes a value, so that it waits for the loads behind that value.
__device__ void wait_for_block(uint32_t loaded) {
    __syncthreads_or(static_cast<int>(loaded));
}

// Returns the cycles of the timed steps. A load is in flight at both readings of the clock.
template <LoadPath PATH>
__device__ uint64_t chase(const Probe &probe, uint32_t hop, uint32_t &sum) {
    uint32_t link = threadIdx.x, word = mb_input_word(0, 0);
    sum -= word;
    auto take_steps = [&](uint32_t steps) {
#pragma unroll 4
        for (uint32_t step = 0; step < steps; step++) {
            sum += word;
            word = read_word<PATH>(probe.source, word_of(probe, link) + zero_after(word));
            link = link_after(probe, link, hop);
        }
    };
    take_steps(probe.warm_steps);
    uint64_t began = clock64();
    take_steps(probe.timed_steps);
    uint64_t cycles = clock64() - began;
    sum += word;
    return cycles;
}

template <LoadPath PATH>
__global__ void __launch_bounds__(PROBE_THREADS)
    probe_cache(Probe probe, uint32_t hop, ProbeResult *result) {
    uint32_t sum = 0;
    uint64_t cycles = 0;
    for (uint32_t lap = 0; lap < probe.laps; lap++) {
        sum += read_lap<PATH>(probe, hop);
        wait_for_block(sum);
    }
    for (uint32_t round = 0; round < probe.rounds; round++) {
        sum += probe.evictor ? read_evictor(row_at(probe.evictor, EVICTOR_BYTES, round)) : 0;
        wait_for_block(sum);
        cycles += is_timing_thread() ? chase<PATH>(probe, hop, sum) : 0;
        wait_for_block(sum);
    }
    result->sums[threadIdx.x] = sum;
    if (threadIdx.x == 0) {
        result->cycles = cycles;
    }
}

__global__ void do_nothing() {}

// The percentage is only a hint, which the driver rounds up to a size that the SM has. Taking the
// shared memory too makes it binding. Returns how much a block must take.
template <typename Kernel> unsigned ask_for_carveout(Kernel kernel, unsigned bytes) {
    unsigned reserved = device_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
    unsigned taken = std::max(bytes, reserved) - reserved;
    allow_shared_bytes(kernel, taken);
    cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                         100 * bytes /
                             device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    return taken;
}

// After texture fetches, plain loads can get less of L1 for several launches. A change of carve-out
// ends that.
void reset_l1(unsigned next_carveout_bytes, cudaStream_t stream) {
    unsigned most = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    unsigned taken = ask_for_carveout(do_nothing, next_carveout_bytes <= most / 2 ? most : 0);
    unsigned blocks = 2 * device_attribute(cudaDevAttrMultiProcessorCount);
    cudaLaunchConfig_t config = {blocks, PROBE_THREADS, taken, stream};
    cudaLaunchKernelEx(&config, do_nothing);
}

} // namespace

void set_probe_constants(const uint32_t *words) {
    copy_to_constant(words);
}

void fill_links(Probe probe, size_t bytes) {
    for_each_index(bytes / probe.stride_bytes, [=] __device__(size_t link) {
        size_t word = word_of(probe, link);
        probe.source.words[word] = mb_input_word(probe.source.seed, word);
    });
}

MbKernel launch_probe(Probe probe, ProbeResult *result, cudaStream_t stream) {
    auto kernel = with_path(probe.source.path, [](auto path) { return probe_cache<path>; });
    if (probe.source.path <= BY_TEXTURE) {
        reset_l1(probe.shared_bytes, stream);
    }
    unsigned taken = ask_for_carveout(kernel, probe.shared_bytes);
    kernel<<<1, PROBE_THREADS, taken, stream>>>(probe, hop_for(probe.links), result);
    return as_kernel(kernel);
}

uint32_t expected_probe_sum(Probe probe) {
    uint32_t hop = hop_for(probe.links), steps = probe.warm_steps + probe.timed_steps;
    return wrapping_sum(probe.links + steps, [=] __device__(size_t i) {
        bool is_lap = i < probe.links;
        uint32_t link = is_lap ? i : link_at(probe, hop, i - probe.links);
        return mb_input_word(probe.source.seed, word_of(probe, link)) *
               (is_lap ? probe.laps : probe.rounds);
    });
}
