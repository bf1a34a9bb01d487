// Launching and timing. FAKE_SLOW_HOST makes gates time out.
#include "harness/core/survey.h"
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

void gpu_wait(void) {}

MbStream gpu_stream(void) {
    return (MbStream)&fake;
}

void gpu_set_bytes(void *memory, int byte, size_t bytes) {
    fake_event("%s", byte ? "poison" : "clear");
    memset(memory, byte, bytes);
}

void gpu_copy(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
}

Tally gpu_survey(const Survey *survey) {
    Tally tally = {0};
    for (size_t i = 0; i < survey->count; i++) {
        survey_element(survey, i, &tally);
    }
    return tally;
}

void gpu_write_numbers(void *memory, MbElement element, size_t count) {
    for (size_t i = 0; i < count; i++) {
        write_number(memory, element, i);
    }
}

void gpu_stop_persisting(void *memory, size_t bytes) {
    (void)memory, (void)bytes;
}

void gpu_flush_l2(void) {
    fake_event("flush");
}

typedef struct {
    MbKernel (*launch)(MbCase *c);
    MbCase *c;
    double microseconds;
} Graph;

void *gpu_capture_graph(MbKernel (*launch)(MbCase *c), MbCase *c, int launches) {
    fake_event("begin graph");
    fake.elapsed_us = 0;
    for (int i = 0; i < launches; i++) {
        launch(c);
    }
    fake_event("end graph");
    if (fake.status != GPU_FINE) {
        return NULL;
    }
    Graph *graph = allocate_zeroed(1, sizeof *graph);
    *graph = (Graph){launch, c, fake.elapsed_us};
    return graph;
}

// It takes time while it is timed, and else it writes.
void gpu_launch_graph(void *captured) {
    const Graph *graph = captured;
    fake_event("replay");
    fake.elapsed_us += graph->microseconds;
    if (!fake.is_timing) {
        graph->launch(graph->c);
    }
}

void gpu_release_graph(void *graph) {
    fake_event("destroy graph");
    free(graph);
}

void gpu_await_wipe(void) {}

void gpu_close_gate(void) {
    fake.runs_ahead = false;
}

// Here all work is done at once, so a stream counts as held only if a launch says that it ran
// ahead.
bool gpu_open_gate(void) {
    return fake.runs_ahead;
}

void gpu_start_timer(bool gated) {
    fake_event("start %s", gated ? "gated" : "ungated");
    is_gated = gated;
    fake.is_timing = true;
    fake.is_unjoined = false;
    fake.elapsed_us = 0;
}

Timing gpu_stop_timer(void) {
    fake_event("stop");
    fake.is_timing = false;
    return (Timing){fake.elapsed_us, is_gated && getenv("FAKE_SLOW_HOST"),
                    is_gated && fake.is_unjoined};
}

void gpu_describe_kernel(MbKernel kernel, Row *row) {
    row->registers = *(const int *)kernel;
    row->local_bytes = 0;
}
