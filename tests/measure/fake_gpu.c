// The meter's side of the fake. FAKE_SLOW_HOST makes gates time out, and FAKE_OTHER_STREAMS has
// them busy. FAKE_PERSISTING makes events of resetting L2's priorities. A plain kernel moves 4000
// GB/s, in at most FAKE_FREE_MIB.
#include "harness/core/diagnostics.h"
#include "harness/core/fingerprint.h"
#include "tests/measure/fake.h"

#include <stdlib.h>

static bool is_gated;

GpuStatus fake_take_error(Problem *problem) {
    GpuStatus status = fake.status;
    if (status == GPU_LOST) {
        problem_set(problem, "an illegal memory access");
    } else if (status != GPU_FINE) {
        problem_set(problem, "invalid argument");
        fake.status = GPU_FINE;
    }
    return status;
}

MbStream legacy_stream(void) {
    return (MbStream)1; // NOLINT(performance-no-int-to-ptr): as cudaStreamLegacy
}

MbStatus meter_begin(MbMeter *meter) {
    if (!fake_number("FAKE_GPUS", 1)) {
        explain_no_gpu(&meter->problem, 0, 0, "");
        return MB_NO_GPU;
    }
    meter->gpu = (MbGpu){"NVIDIA F100 16GB", 90, 100, 32 << 20, 16 * MB_GIB, PEAK_CLOCK_MHZ, 4000};
    return MB_OK;
}

void meter_end(MbMeter *meter) {
    (void)meter;
}

bool meter_enter(MbMeter *meter) {
    meter->stopped_by = MB_OK;
    return !getenv("FAKE_OTHER_STREAMS");
}

MbStatus meter_wait(MbMeter *meter) {
    if (fake_take_error(&meter->problem) == GPU_FINE || meter->stopped_by) {
        return meter->stopped_by;
    }
    meter->stopped_by = meter->owns_device ? MB_OK : MB_CUDA_ERROR;
    return MB_CUDA_ERROR;
}

void meter_copy(MbMeter *meter, void *to, const void *from, size_t bytes) {
    (void)meter;
    memcpy(to, from, bytes);
}

Tally meter_survey(MbMeter *meter, const Survey *survey) {
    (void)meter;
    Tally tally = {0};
    for (size_t i = 0; i < survey->count; i++) {
        survey_element(survey, i, &tally);
    }
    return tally;
}

// They are hashed late, as if behind a gate.
static struct {
    const void *memory;
    size_t bytes;
} to_hash[16];
static size_t to_hash_count;

void meter_add_fingerprint(MbMeter *meter, const void *memory, size_t bytes) {
    (void)meter;
    to_hash[to_hash_count].memory = memory;
    to_hash[to_hash_count++].bytes = bytes;
}

uint64_t meter_take_fingerprint(MbMeter *meter) {
    (void)meter;
    uint64_t sum = 0;
    while (to_hash_count) {
        to_hash_count--;
        sum += fingerprint_of(to_hash[to_hash_count].memory, to_hash[to_hash_count].bytes, 0, 1);
    }
    return sum;
}

void meter_write_numbers(MbMeter *meter, void *memory, MbElement element, size_t count) {
    (void)meter;
    for (size_t i = 0; i < count; i++) {
        write_number(memory, element, i);
    }
}

void meter_stop_persisting(MbMeter *meter, void *memory, size_t bytes) {
    (void)meter, (void)memory;
    if (getenv("FAKE_PERSISTING")) {
        fake_event("stop persisting %zu", bytes);
    }
}

void meter_flush_l2(MbMeter *meter) {
    (void)meter;
    fake_event("flush");
    fake.is_cold = true;
}

void meter_await_wipe(const MbMeter *meter) {
    (void)meter;
}

// Nothing touches it.
void *meter_allocate(MbMeter *meter, size_t bytes) {
    return (double)bytes <= fake_number("FAKE_FREE_MIB", INFINITY) * MB_MIB ? meter : NULL;
}

void meter_release(MbMeter *meter, void *memory, size_t bytes) {
    (void)meter, (void)memory, (void)bytes;
}

void launch_plain_kernel(void *kernel, MbStream stream) {
    (void)stream;
    const PlainKernel *plain = kernel;
    fake_move((double)plain->bytes, plain->only_reads ? 4200 : 4000);
}

typedef struct {
    void (*queue)(const void *context, MbStream stream);
    const void *context;
    double microseconds;
} Graph;

// What is queued takes no time now.
void *meter_capture(MbMeter *meter, void (*queue)(const void *context, MbStream stream),
                    const void *context, bool in_own_stream) {
    static char own_stream;
    if (meter->stopped_by) {
        return NULL;
    }
    fake_event("begin graph");
    double before_us = fake.elapsed_us;
    fake.elapsed_us = 0;
    queue(context, in_own_stream ? (MbStream)&own_stream : meter->stream);
    Graph captured = {in_own_stream ? NULL : queue, context, fake.elapsed_us};
    fake.elapsed_us = before_us;
    fake_event("end graph");
    bool has_failed = fake.status != GPU_FINE || meter->stopped_by;
    meter->stopped_by = MB_OK;
    Graph *graph = has_failed ? NULL : malloc(sizeof *graph);
    if (graph) {
        *graph = captured;
    }
    return graph;
}

// It takes time while it is timed, and else it writes.
void meter_replay(MbMeter *meter, void *graph) {
    const Graph *captured = graph;
    fake_event("replay");
    fake.elapsed_us += captured->microseconds;
    if (!fake.is_timing && captured->queue) {
        captured->queue(captured->context, meter->stream);
    }
}

void release_graph(void *graph) {
    fake_event("destroy graph");
    free(graph);
}

void meter_close_gate(MbMeter *meter) {
    (void)meter;
    fake.runs_ahead = false;
}

// Here all work is done at once, so a stream counts as held only if a launch says that it ran
// ahead.
bool meter_open_gate(MbMeter *meter) {
    (void)meter;
    return fake.runs_ahead;
}

void meter_start_timer(MbMeter *meter, bool gated) {
    (void)meter;
    fake_event("start %s", gated ? "gated" : "ungated");
    is_gated = gated;
    fake.is_timing = true;
    fake.is_unjoined = fake.has_waited = false;
    fake.elapsed_us = 0;
}

Timing meter_stop_timer(MbMeter *meter) {
    (void)meter;
    fake_event("stop");
    fake.is_timing = false;
    return (Timing){fake.elapsed_us, is_gated && (fake.has_waited || getenv("FAKE_SLOW_HOST")),
                    is_gated && fake.is_unjoined, fake.elapsed_us == 0};
}

ClockProbe meter_probe(MbMeter *meter) {
    (void)meter;
    static int probes;
    fake_event("probe %d", probes++);
    return (ClockProbe){
        .clock_mhz =
            fake_strikes("FAKE_ASLEEP") ? 300 : fake_fault("FAKE_CLOCK_MHZ", PEAK_CLOCK_MHZ),
        .lost_share = fake_strikes("FAKE_BUSY") ? fake_number("FAKE_LOST_SHARE", 0.5) : 0,
    };
}
