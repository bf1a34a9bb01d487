// The hooks that the experiments on sweep.cu share.
#pragma once

#include "kernels/common/sweep.h"

typedef struct {
    Sweep sweep;
    uint32_t checksum; // that it must give
} SweepCase;

extern const MbAxis working_sets[1];

void set_up_sweep_point(MbCase *c);
Sweep *set_up_sweep(MbCase *c, SweepPath path);
MbKernel launch_sweep_case(MbCase *c, cudaStream_t stream);
void verify_sweep(MbCase *c);
void expect_sweep(MbCase *c);

#define SWEEP_FIELDS                                                                               \
    .quantity = MB_BANDWIDTH, .value_label = "bytes read", .axes = MB_LIST(working_sets),          \
    .awkward_points = "bytes=16Ki,1008Ki", .state_bytes = sizeof(void *),                          \
    .case_state_bytes = sizeof(SweepCase), .set_up_point = set_up_sweep_point,                     \
    .launch = launch_sweep_case, .verify = verify_sweep, .expect = expect_sweep
