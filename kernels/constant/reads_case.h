// The hooks that the experiments on reads.cu share.
#pragma once

#include "kernels/constant/reads.h"

#define READS_SHAPES "blocks_per_sm=1,2"

// Returns how many words the threads read in all.
double set_up_reads(MbCase *c, ReadPath path, size_t table_bytes, unsigned addresses);
void prepare_reads(MbCase *c, cudaStream_t stream);
MbKernel launch_reads_case(MbCase *c, cudaStream_t stream);
void verify_reads(MbCase *c);
void expect_requests(MbCase *c);

#define READS_FIELDS                                                                               \
    .case_state_bytes = sizeof(TableReads), .prepare = prepare_reads, .does_prepare_last = true,   \
    .launch = launch_reads_case, .verify = verify_reads
