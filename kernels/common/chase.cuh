// Follows a chain in which each access gives the address of the next. The value is used as it is,
// so that no arithmetic is timed with it, and the loop counter runs beside the accesses.
#pragma once

#include "kernels/common/chase.h"

#include <membench/device.cuh>

// Assembly lets a step use the loaded value as its address, with no conversion in between.
struct L2Step {
    __device__ uint64_t operator()(uint64_t address) const {
        asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(address)::"memory");
        return address;
    }
};

// `zero` must be unknown to the compiler, which would otherwise load.
struct GlobalAtomicStep {
    uint64_t zero;
    __device__ uint64_t operator()(uint64_t address) const {
        asm volatile("atom.global.add.u64 %0, [%0], %1;" : "+l"(address) : "l"(zero) : "memory");
        return address;
    }
};

struct SharedStep {
    __device__ uint32_t operator()(uint32_t address) const {
        asm volatile("ld.shared.u32 %0, [%0];" : "+r"(address)::"memory");
        return address;
    }
};

// Moves `at` on, and returns the cycles of the timed steps. The last load of the first loop is
// still in flight when the clock is read, and so is the last of the second: the two cancel.
template <typename Address, typename Step>
__device__ uint64_t time_steps(Address &at, unsigned untimed_steps, unsigned timed_steps,
                               Step step) {
#pragma unroll 1
    for (unsigned i = 0; i < untimed_steps; i++) {
        at = step(at);
    }
    uint64_t began = clock64();
#pragma unroll 1
    for (unsigned done = 0; done < timed_steps; done += CHASE_UNROLL) {
#pragma unroll
        for (unsigned i = 0; i < CHASE_UNROLL; i++) {
            at = step(at);
        }
    }
    return clock64() - began;
}

template <typename Address, typename Step>
__device__ ChaseResult chase(const Chain &chain, Address origin, unsigned link_stride, Step step) {
    Address at = origin + Address{link_at_step(chain, threadIdx.x % membench::WARP)} * link_stride;
    uint64_t cycles = time_steps(at, CHASE_WARM_STEPS, chain.timed_steps, step);
    return {cycles, (at - origin) / link_stride};
}

// Writes a chain of addresses into the calling block's or thread's own memory.
__device__ inline void link_up(const Chain &chain, uint32_t *words, uint32_t origin,
                               unsigned link_words) {
    uint32_t link = link_at_step(chain, 0);
    for (unsigned step = 1; step <= chain.links; step++) {
        uint32_t next = link_at_step(chain, step);
        words[link * link_words] = origin + next * link_words * sizeof(uint32_t);
        link = next;
    }
}
