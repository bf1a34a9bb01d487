// The trials' kernels on the fake GPU, where a whole launch takes 100 us.
#include "tests/measure/fake.h"
#include "tests/verify/trials.h"

float *make_inputs(MbCase *c, size_t count, float offset) {
    float *inputs = mb_allocate(c, count * sizeof *inputs);
    for (size_t i = 0; inputs && i < count; i++) {
        inputs[i] = offset + (float)(2 * mb_random_fraction(mb_seed(c), i) - 1);
    }
    return inputs;
}

void *allocate_on_host(MbCase *c, size_t bytes) {
    return mb_allocate_pageable(c, bytes);
}

void queue_clearing(void *memory, size_t bytes, MbStream stream) {
    (void)stream;
    memset(memory, 0, bytes);
}

void queue_job(TrialJob job, Streams streams, MbStream stream) {
    (void)stream;
    double work = 0;
    for (size_t i = 0; i < job.count; i++) {
        work += do_element(job, i);
    }
    ++*job.launches;
    fake.runs_ahead |= streams == LOOSE;
    fake.is_unjoined |= streams == ONLY_FORKED;
    fake.elapsed_us += 20 + (streams >= LOOSE ? 0 : 80 * work / (double)job.count);
}

float read_float(const float *memory) {
    return *memory;
}
