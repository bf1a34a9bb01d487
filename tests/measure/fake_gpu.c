// Launching and timing. FAKE_SLOW_HOST makes gates time out.
#include "harness/support/memory.h"
#include "tests/measure/fake.h"

#include <stdlib.h>
#include <string.h>

static bool is_gated;

GpuStatus gpu_finish(Problem *problem) {
    GpuStatus status = fake.status;
    if (status == GPU_LOST) {
        problem_set(problem, "an illegal memory access");
    } else if (status != GPU_FINE) {
        problem_set(problem, "invalid argument");
        fake.status = GPU_FINE;
    }
    return status;
}

MbStream gpu_stream(void) {
    return (MbStream)&fake;
}

void gpu_poison(void *memory, size_t bytes) {
    fake_event("poison");
    memset(memory, 0xFF, bytes);
}

void gpu_download(void *to_host, const void *from, size_t bytes) {
    memcpy(to_host, from, bytes);
}

void gpu_flush_l2(void) {
    fake_event("flush");
}

// A graph is the time that its launches take.
void gpu_begin_graph(void) {
    fake_event("begin graph");
    fake.elapsed_us = 0;
}

void *gpu_end_graph(void) {
    fake_event("end graph");
    if (fake.status != GPU_FINE) {
        return NULL;
    }
    double *graph = allocate_zeroed(1, sizeof *graph);
    *graph = fake.elapsed_us;
    return graph;
}

void gpu_launch_graph(void *graph) {
    fake_event("replay");
    fake.elapsed_us += *(const double *)graph;
}

void gpu_release_graph(void *graph) {
    fake_event("destroy graph");
    free(graph);
}

void gpu_await_wipe(void) {}

void gpu_start_timer(bool gated) {
    fake_event("start %s", gated ? "gated" : "ungated");
    is_gated = gated;
    fake.is_timing = true;
    fake.elapsed_us = 0;
}

Timing gpu_stop_timer(void) {
    fake_event("stop");
    fake.is_timing = false;
    return (Timing){fake.elapsed_us, is_gated && getenv("FAKE_SLOW_HOST")};
}

void gpu_describe_kernel(MbKernel kernel, Row *row) {
    row->registers = *(const int *)kernel;
    row->local_bytes = 0;
}
