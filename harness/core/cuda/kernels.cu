#include "harness/core/cuda/kernels.h"
#include "harness/core/fingerprint.h"
#include "harness/core/meter.h"

#include <membench/device.cuh>

#include <algorithm>

using membench::blocks_for;
using membench::nanoseconds_now;
using membench::thread_index;

namespace {

constexpr unsigned THREADS = 256;
// Longer than a time slice, so that a busy process is bound to get a turn.
constexpr uint64_t PROBE_NS = 4'000'000;
constexpr uint64_t LONGEST_OWN_STEP_NS = 100'000;

__global__ void gate(Mailbox *mailbox, uint64_t limit_ns) {
    uint64_t began = nanoseconds_now();
    while (!mailbox->gate_is_open) {
        if (nanoseconds_now() - began > limit_ns) {
            mailbox->gate_timed_out = 1;
            return;
        }
    }
}

// A jump in the time means that the GPU was given to another process. This works in containers,
// where other processes cannot be listed.
__global__ void probe(Mailbox *mailbox) {
    uint64_t began = nanoseconds_now(), last_ns = began, last_cycle = clock64();
    uint64_t cycles = 0, cycles_ns = 0, lost_ns = 0;
    while (last_ns - began < PROBE_NS) {
        uint64_t now_ns = nanoseconds_now(), now_cycle = clock64();
        if (now_ns - last_ns > LONGEST_OWN_STEP_NS) {
            lost_ns += now_ns - last_ns;
        } else if (cycles_ns < PROBE_NS / 4) { // before the clock recovers from the last load
            cycles += now_cycle - last_cycle;
            cycles_ns += now_ns - last_ns;
        }
        last_ns = now_ns;
        last_cycle = now_cycle;
    }
    mailbox->probe_cycles = cycles;
    mailbox->probe_cycles_ns = cycles_ns;
    mailbox->probe_lost_ns = lost_ns;
    mailbox->probe_ns = last_ns - began;
}

// One word brings in its whole sector. The scratch is zero, so the store only keeps the load alive.
__global__ void read_sectors(uint32_t *scratch, size_t sector_count) {
    size_t sector = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (sector < sector_count && scratch[sector * 8] != 0) {
        scratch[sector * 8] = 0;
    }
}

constexpr size_t LINE_BYTES = 128;

__global__ void normalise_lines(char *lines, size_t count) {
#if __CUDA_ARCH__ >= 800
    if (size_t i = thread_index(); i < count) {
        asm volatile(
            "applypriority.global.L2::evict_normal [%0], 128;" ::"l"(lines + i * LINE_BYTES));
    }
#endif
}

__global__ void survey_blocks(Survey survey, Tally *tallies) {
    __shared__ Tally of_threads[THREADS];
    Tally mine = {};
    for (size_t i = thread_index(); i < survey.count; i += size_t{gridDim.x} * THREADS) {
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

constexpr unsigned FINGERPRINT_THREADS = 512;

__global__ void add_fingerprints(const void *memory, size_t bytes, uint64_t *of_blocks) {
    __shared__ unsigned long long sum;
    if (threadIdx.x == 0) {
        sum = of_blocks[blockIdx.x];
    }
    uint64_t mine = fingerprint_of(memory, bytes, thread_index(), size_t{gridDim.x} * blockDim.x);
    for (unsigned distance = membench::WARP / 2; distance > 0; distance /= 2) {
        mine += __shfl_xor_sync(membench::WHOLE_WARP, mine, distance);
    }
    __syncthreads();
    if (threadIdx.x % membench::WARP == 0) {
        atomicAdd(&sum, mine);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        of_blocks[blockIdx.x] = sum;
    }
}

__global__ void write_numbers(void *memory, MbElement element, size_t count) {
    if (size_t i = thread_index(); i < count) {
        write_number(memory, element, i);
    }
}

// As in global/stream, a thread's loads are all in flight together, and there is no loop.
template <unsigned VECTORS, bool ONLY_READS> __global__ void move(uint4 *memory, size_t count) {
    size_t first = size_t{blockIdx.x} * VECTORS * THREADS + threadIdx.x;
    uint4 vectors[VECTORS];
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * THREADS;
        vectors[i] = at < count ? __ldg(memory + at) : uint4{};
    }
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * THREADS;
        sum += membench::sum_of(vectors[i]);
        if (!ONLY_READS && at < count) {
            memory[count + at] = vectors[i];
        }
    }
    if (ONLY_READS && sum == 0x5EED5EED && first < count) { // which keeps the loads alive
        memory[first] = vectors[0];
    }
}

} // namespace

void queue_gate(Mailbox *mailbox, double seconds, cudaStream_t stream) {
    gate<<<1, 1, 0, stream>>>(mailbox, static_cast<uint64_t>(seconds * 1e9));
}

void queue_probe(Mailbox *mailbox, cudaStream_t stream) {
    probe<<<1, 1, 0, stream>>>(mailbox);
}

void queue_l2_flush(void *scratch, size_t bytes, cudaStream_t stream) {
    size_t count = bytes / 32;
    read_sectors<<<blocks_for(count, THREADS), THREADS, 0, stream>>>(
        static_cast<uint32_t *>(scratch), count);
}

void queue_normal_priority(void *memory, size_t bytes, cudaStream_t stream) {
    size_t count = bytes / LINE_BYTES + 1;
    normalise_lines<<<blocks_for(count, THREADS), THREADS, 0, stream>>>(static_cast<char *>(memory),
                                                                        count);
}

unsigned queue_survey(const Survey *survey, Mailbox *mailbox, cudaStream_t stream) {
    unsigned blocks =
        std::clamp<unsigned>(blocks_for(survey->count, THREADS), 1, MOST_SURVEY_BLOCKS);
    survey_blocks<<<blocks, THREADS, 0, stream>>>(*survey, mailbox->tallies);
    return blocks;
}

void queue_fingerprint(const void *memory, size_t bytes, Mailbox *mailbox, cudaStream_t stream) {
    unsigned blocks =
        std::clamp<unsigned>(blocks_for(bytes / 64, FINGERPRINT_THREADS), 1, MOST_SURVEY_BLOCKS);
    add_fingerprints<<<blocks, FINGERPRINT_THREADS, 0, stream>>>(memory, bytes,
                                                                 mailbox->fingerprints);
}

void queue_numbers(void *memory, MbElement element, size_t count, cudaStream_t stream) {
    write_numbers<<<blocks_for(count + 1, THREADS), THREADS, 0, stream>>>(memory, element, count);
}

void launch_plain_kernel(void *kernel, cudaStream_t stream) {
    PlainKernel plain = *static_cast<const PlainKernel *>(kernel);
    size_t count = plain.bytes / sizeof(uint4) / (plain.only_reads ? 1 : 2);
    auto chosen = membench::with_constant<1, 2, 4>(plain.vectors, [=](auto vectors) {
        return plain.only_reads ? move<vectors, true> : move<vectors, false>;
    });
    chosen<<<blocks_for(count, THREADS * plain.vectors), THREADS, 0, stream>>>(
        reinterpret_cast<uint4 *>(plain.memory), count);
}

int compiled_sm_version(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, gate) == cudaSuccess ? attributes.ptxVersion : 0;
}
