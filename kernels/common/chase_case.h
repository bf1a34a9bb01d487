// The hooks that the experiments on chase.cu share.
#pragma once

#include "kernels/common/chase.h"

extern const MbAxis chase_through_dram[1];
// The old advice holds if the latency is the same for all working sets of `sizes`.
#define CHASE_ANALYSIS(load, sizes)                                                                \
    "plateaus\n"                                                                                   \
    "  measured: " load " takes {latencies}.\n"                                                    \
    "else values\n"                                                                                \
    "detail plateaus\n"                                                                            \
    "  measured: At the sizes of this sweep, one SM gets the latency of {sizes}.\n"                \
    "advice cost margin 50% where bytes=" sizes "\n"                                               \
    "  costs: no-longer\n"                                                                         \
    "  flat: holds"

Chain *set_up_chain(MbCase *c, ChaseSpace space, size_t line_bytes);
void prepare_chase_case(MbCase *c, cudaStream_t stream);
MbKernel launch_chase_case(MbCase *c, cudaStream_t stream);
void require_chase_end(MbCase *c, ChaseResult result, uint32_t link);
double cycles_per_step(MbCase *c);
void verify_chase(MbCase *c);

void expect_l2_traffic(MbCase *c);

// All that one launch takes, timed or not.
double chase_steps(const MbCase *c);

#define CHASE_VARIANT(space_name)                                                                  \
    { "chase", "a chain of dependent loads in random order", .space = (space_name) }

#define CHASE_FIELDS(cache_state)                                                                  \
    .quantity = MB_LATENCY, .work_name = "loads", .value_label = "latency per load",               \
    .caches = (cache_state), .state_bytes = sizeof(Chain), .prepare = prepare_chase_case,          \
    .launch = launch_chase_case, .verify = verify_chase, .read_value = cycles_per_step
