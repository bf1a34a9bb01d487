#include "harness/core/cuda/kernels.h"

#include <membench/device.cuh>

using membench::nanoseconds_now;

namespace {

constexpr uint64_t GATE_TIMEOUT_NS = 10'000'000;
// Longer than a time slice, so that a busy process is bound to get a turn.
constexpr uint64_t PROBE_NS = 4'000'000;
constexpr uint64_t LONGEST_OWN_STEP_NS = 100'000;

__global__ void gate(Mailbox *mailbox) {
    uint64_t began = nanoseconds_now();
    while (!mailbox->gate_is_open) {
        if (nanoseconds_now() - began > GATE_TIMEOUT_NS) {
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
    if (size_t i = membench::thread_index(); i < count) {
        asm volatile(
            "applypriority.global.L2::evict_normal [%0], 128;" ::"l"(lines + i * LINE_BYTES));
    }
#endif
}

} // namespace

void queue_gate(Mailbox *mailbox) {
    gate<<<1, 1>>>(mailbox);
}

void queue_probe(Mailbox *mailbox) {
    probe<<<1, 1>>>(mailbox);
}

void queue_l2_flush(void *scratch, size_t bytes) {
    size_t sector_count = bytes / 32;
    read_sectors<<<(sector_count + 255) / 256, 256>>>(static_cast<uint32_t *>(scratch),
                                                      sector_count);
}

void queue_normal_priority(void *memory, size_t bytes) {
    size_t count = bytes / LINE_BYTES + 1;
    normalise_lines<<<membench::blocks_for(count, 256), 256>>>(static_cast<char *>(memory), count);
}

int compiled_sm_version(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, gate) == cudaSuccess ? attributes.ptxVersion : 0;
}
