// For kernels that time single accesses, or that care which SM they run on.
#pragma once

#include <membench/device.cuh>

__device__ inline unsigned sm_id() {
    unsigned id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

// True in the first block on that SM, of a grid that fills the GPU. `claims` starts at 0.
// The others wait for the claim, so that they leave no room that would draw blocks from that SM.
__device__ inline bool claim_sm(unsigned id, unsigned *claims) {
    constexpr unsigned MOST_LOOKS = 1000;
    bool is_chosen = threadIdx.x == 0 && sm_id() == id && atomicAdd(claims, 1) == 0;
    for (unsigned looks = 0; threadIdx.x == 0 && looks < MOST_LOOKS; looks++) {
        if (*static_cast<volatile unsigned *>(claims)) {
            break;
        }
    }
    return __syncthreads_or(is_chosen);
}

// 0 for every input word, which the compiler cannot know. Adding it to an index makes that load
// wait for the word.
__device__ inline uint32_t zero_after(uint32_t word) {
    return ~word & 0x20000000;
}
