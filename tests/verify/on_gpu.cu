// The trials' kernels on a real GPU.
#include "tests/verify/trials.h"

#include <membench/reference.cuh>
#include <membench/resources.h>

using namespace membench;

__global__ void do_job(TrialJob job) {
    do_element(job, thread_index());
}

__global__ void count_launch(unsigned *launches) {
    ++*launches;
}

float *make_inputs(MbCase *c, size_t count, float offset) {
    float *inputs = mb_allocate_floats(c, count, mb_seed(c));
    if (inputs) {
        for_each_index(count, [=] __device__(size_t i) { inputs[i] += offset; });
    }
    return inputs;
}

void *allocate_on_host(MbCase *c, size_t bytes) {
    return mb_allocate_pinned(c, bytes);
}

void queue_clearing(void *memory, size_t bytes, cudaStream_t stream) {
    cudaMemsetAsync(memory, 0, bytes, stream);
}

void queue_job(TrialJob job, Streams streams, cudaStream_t stream) {
    static cudaStream_t side;
    static cudaEvent_t event;
    if (!side) {
        cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    }
    if (streams == FORKED_AND_JOINED || streams == ONLY_FORKED) {
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(side, event);
    }
    do_job<<<job.count / 256, 256, 0, streams == ON_ITS_STREAM ? stream : side>>>(job);
    if (streams == FORKED_AND_JOINED) {
        cudaEventRecord(event, side);
        cudaStreamWaitEvent(stream, event);
    }
    count_launch<<<1, 1, 0, stream>>>(job.launches);
}

float read_float(const float *memory) {
    float number = 0;
    cudaMemcpy(&number, memory, sizeof number, cudaMemcpyDeviceToHost);
    return number;
}
