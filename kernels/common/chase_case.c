#include "kernels/common/chase_case.h"

Chain *set_up_chain(MbCase *c, ChaseSpace space, size_t line_bytes) {
    Chain *chain = mb_state(c);
    size_t bytes = mb_axis(c, 0);
    *chain = (Chain){
        .space = space,
        .links = (uint32_t)(bytes / line_bytes),
        .warps = 1,
        // Small sets get more steps, so that filling L1 is a small part of what the counters see.
        .timed_steps = CHASE_UNROLL * (bytes <= 256 * MB_KIB ? 541 : 67),
        .seed = mb_seed(c),
    };
    mb_set_work(c, chain->timed_steps);
    size_t result_bytes = MOST_CHASING_WARPS * sizeof(ChaseResult);
    mb_allocate_output(c, result_bytes);
    if (space != IN_LOCAL && space != IN_SHARED) {
        chain->memory = mb_allocate_words(c, bytes, chain->seed);
    }
    if (chain->memory) {
        build_chain(*chain);
    }
    return chain;
}

void prepare_chase_case(MbCase *c, cudaStream_t stream) {
    prepare_chase(*(const Chain *)mb_state(c), stream);
}

MbKernel launch_chase_case(MbCase *c, cudaStream_t stream) {
    return launch_chase(*(const Chain *)mb_state(c), mb_output(c), stream);
}

void require_chase_end(MbCase *c, ChaseResult result, uint32_t link) {
    if (result.last_link != link) {
        mb_fail(c, "wrong answer: the chase ended at link %llu, not %u",
                (unsigned long long)result.last_link, link);
    }
}

static uint32_t steps_per_warp(const Chain *chain) {
    uint32_t turns = WARM_TURNS + chain->timed_steps / TURN_STEPS;
    return CHASE_WARM_STEPS + (chain->space == IN_LOCAL ? turns * (TURN_UNTIMED_STEPS + TURN_STEPS)
                                                        : chain->timed_steps);
}

// Every sample is verified: a chase that went astray ends on another link.
double cycles_per_step(MbCase *c) {
    const Chain *chain = mb_state(c);
    ChaseResult results[MOST_CHASING_WARPS];
    cudaMemcpy(results, mb_output(c), sizeof results, cudaMemcpyDeviceToHost);
    uint32_t expected = link_at_step(*chain, steps_per_warp(chain));
    double cycles = 0;
    for (uint32_t warp = 0; warp < chain->warps; warp++) {
        require_chase_end(c, results[warp], expected);
        cycles += (double)results[warp].cycles;
    }
    return cycles / chain->warps / chain->timed_steps;
}

void verify_chase(MbCase *c) {
    cycles_per_step(c);
}

double chase_steps(const MbCase *c) {
    const Chain *chain = mb_state(c);
    return (double)chain->warps * steps_per_warp(chain);
}

// A set that fits L1 reaches L2 once per line, and a much larger one at every step. In between, it
// depends on the replacement. A local chain is also stored, through L2.
void expect_l2_traffic(MbCase *c) {
    const Chain *chain = mb_state(c);
    size_t l1_bytes = mb_device(c)->shared_bytes_per_block;
    double lines = chain->warps * chain->links / chase_steps(c),
           sectors = mb_counter(c, "l2_sectors") / chase_steps(c);
    if (mb_footprint(c) <= l1_bytes * 3 / 4) {
        mb_expect_between(c, "L2 sectors per step", sectors, 0.9 * lines, 1.1 * lines + 0.002);
    } else if (mb_footprint(c) >= 4 * l1_bytes) {
        mb_expect_near(c, "L2 sectors per step", sectors, 1 + (chain->space == IN_LOCAL) * lines,
                       0.05);
    }
}

const MbAxis chase_through_dram[1] = {
    {"bytes",
     "4Ki,16Ki,32Ki,64Ki,96Ki,128Ki,192Ki,224Ki,256Ki,320Ki,512Ki,1Mi,2Mi,4Mi,8Mi,16Mi,20Mi,24Mi,"
     "28Mi,36Mi,44Mi,52Mi,64Mi,80Mi,96Mi,112Mi,128Mi,160Mi,256Mi,512Mi",
     "working set", MB_BYTES, .quick = "16Ki,1Mi,8Mi,512Mi", .min = 256, .max = 2 * MB_GIB,
     .multiple_of = CHASE_LINE_BYTES}};
