#pragma once

#include <membench/random.h>
#include <membench/resources.h>

typedef enum { IN_GLOBAL, IN_TEXTURE, IN_LOCAL, IN_SHARED, IN_CONSTANT } ChaseSpace;

enum {
    CHASE_LINE_BYTES = 128,   // one link per cache line
    CONSTANT_LINE_BYTES = 64, // the constant cache has shorter ones
    CONSTANT_CHAIN_BYTES = 64 << 10,
    // Local memory interleaves a warp's threads, so each word of a thread is in a line of its own.
    // The driver reserves the frame for every thread that the GPU can hold, so it is kept small,
    // and larger working sets come from more warps.
    LOCAL_CHAIN_LINKS = 512,
    MOST_CHASING_WARPS = 32,
    CHASE_UNROLL = 61,       // prime, as `timed_steps` should be no whole number of laps
    CHASE_WARM_STEPS = 2050, // more than L1 has lines
    // A warp's turn in a local chase. During its first steps, the other warps go to their barrier.
    TURN_UNTIMED_STEPS = 8,
    TURN_STEPS = 4 * CHASE_UNROLL,
    WARM_TURNS = 2, // about a lap
};

typedef struct {
    uint64_t cycles;
    uint64_t last_link; // where the chase ended
} ChaseResult;

// One cycle through all links, in random order.
typedef struct {
    ChaseSpace space;
    void *memory; // the chain; local and shared chains are built by the kernel itself
    cudaTextureObject_t texture;
    uint32_t links; // for each warp
    uint32_t warps;
    uint32_t timed_steps; // for each warp: a multiple of CHASE_UNROLL, or of TURN_STEPS if local
    uint32_t seed;
} Chain;

// The link that a chase is at after `step` steps. A Feistel network shuffles the numbers below a
// power of four; repeating it until the result is in range shuffles those below `links`.
MB_HOST_DEVICE uint32_t link_at_step(Chain chain, uint64_t step) {
    unsigned half_bits = 1;
    while ((uint64_t)1 << (2 * half_bits) < chain.links) {
        half_bits++;
    }
    uint32_t mask = (1U << half_bits) - 1, link = (uint32_t)(step % chain.links);
    do {
        for (uint32_t round = 0; round < 4; round++) {
            uint32_t low = link & mask;
            uint32_t high =
                (link >> half_bits) ^ ((uint32_t)mb_random_bits(chain.seed + round, low) & mask);
            link = low << half_bits | high;
        }
    } while (link >= chain.links);
    return link;
}

MB_EXTERN_C void build_chain(Chain chain);

// Leaves the caches as they would be after a whole lap.
MB_EXTERN_C void prepare_chase(Chain chain, cudaStream_t stream);

// Writes a result for each warp.
MB_EXTERN_C MbKernel launch_chase(Chain chain, ChaseResult *results, cudaStream_t stream);
