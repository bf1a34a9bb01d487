#include "harness/core/meter.h"

#include "harness/core/cuda/driver.h"
#include "harness/core/cuda/kernels.h"
#include "harness/core/diagnostics.h"
#include "harness/support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct Cuda {
    Mailbox *mailbox;
    cudaEvent_t start, stop, all_streams, all_stopped;
    double event_gap_us; // between two events with nothing between them
    // Only for capturing. Work on a second stream makes every later launch 0.2 us longer.
    cudaStream_t side_stream;
    CUcontext context;
    __typeof__(&cuCtxWaitEvent) hold_streams; // both NULL in drivers before CUDA 12.5
    __typeof__(&cuCtxRecordEvent) record_streams;
    void *flush_scratch;
    cudaError_t callers_error;
    bool is_gated;
};

MbStream legacy_stream(void) {
    return cudaStreamLegacy;
}

// --- Beginning and ending ---

bool has_gpu(int *count, Problem *problem) {
    int driver_version = 0, runtime_version = 0;
    *count = 0;
    // A user's program brings its own runtime, and structs differ between major versions.
    if (cudaRuntimeGetVersion(&runtime_version) == cudaSuccess &&
        runtime_version / 1000 != CUDART_VERSION / 1000) {
        return problem_set(problem,
                           "this program is linked with CUDA %d, and the membench library was "
                           "built with %d. Build both with one toolkit",
                           runtime_version / 1000, CUDART_VERSION / 1000);
    }
    cudaError_t error = cudaGetDeviceCount(count);
    cudaDriverGetVersion(&driver_version);
    *count = error == cudaSuccess ? *count : 0;
    return *count ||
           explain_no_gpu(problem, driver_version, CUDART_VERSION, cudaGetErrorString(error));
}

MbGpu describe_gpu(int index, const struct cudaDeviceProp *properties) {
    MbGpu gpu = {
        .sm_version = properties->major * 10 + properties->minor,
        .sm_count = (unsigned)properties->multiProcessorCount,
        .l2_bytes = (size_t)properties->l2CacheSize,
        .memory_bytes = properties->totalGlobalMem,
        .peak_clock_mhz = device_attribute(cudaDevAttrClockRate, index) / 1e3,
    };
    snprintf(gpu.name, sizeof gpu.name, "%s", properties->name);
    double transfers_per_second = 2e3 * device_attribute(cudaDevAttrMemoryClockRate, index);
    double peak_gbs = transfers_per_second * properties->memoryBusWidth / 8 / 1e9;
    // An integrated GPU reports a clock and a bus width that do not describe the system's memory.
    bool is_known = peak_gbs > 0 && !strstr(gpu.name, " MIG ") && !properties->integrated;
    gpu.dram_peak_gbs = is_known ? peak_gbs : NAN;
    return gpu;
}

static void find_context_events(struct Cuda *cuda) {
    const int version = 12050;
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    DRIVER(cuCtxGetCurrent)(&cuda->context);
    if (driver_version >= version) {
        cudaGetDriverEntryPointByVersion("cuCtxWaitEvent", (void **)&cuda->hold_streams, version,
                                         cudaEnableDefault, NULL);
        cudaGetDriverEntryPointByVersion("cuCtxRecordEvent", (void **)&cuda->record_streams,
                                         version, cudaEnableDefault, NULL);
    }
}

MbStatus meter_begin(MbMeter *meter) {
    struct Cuda *cuda = meter->cuda = calloc(1, sizeof *cuda);
    int count, index = 0;
    if (!cuda || !has_gpu(&count, &meter->problem)) {
        return cuda ? MB_NO_GPU : MB_NO_MEMORY;
    }
    cuda->callers_error = cudaPeekAtLastError();
    struct cudaDeviceProp properties = {0};
    cudaGetDevice(&index);
    cudaGetDeviceProperties(&properties, index);
    MbGpu gpu = describe_gpu(index, &properties);
    cudaHostAlloc((void **)&cuda->mailbox, sizeof *cuda->mailbox, cudaHostAllocMapped);
    cudaStreamCreateWithFlags(&cuda->side_stream, cudaStreamNonBlocking);
    cudaEventCreate(&cuda->start);
    cudaEventCreate(&cuda->stop);
    cudaEventCreate(&cuda->all_stopped);
    cudaEventCreateWithFlags(&cuda->all_streams, cudaEventDisableTiming);
    MbStatus status = meter_wait(meter);
    if (status != MB_OK || !cuda->mailbox) {
        return status != MB_OK ? status : MB_NO_MEMORY;
    }
    memset(cuda->mailbox, 0, sizeof *cuda->mailbox);
    if (!compiled_sm_version()) {
        meter_wait(meter);
        explain_no_code(&meter->problem, gpu.name, gpu.sm_version, CUDART_VERSION);
        return MB_NO_GPU;
    }
    find_context_events(cuda);
    meter->gpu = gpu;
    cuda->event_gap_us = INFINITY;
    for (int i = 0; i < 8; i++) {
        meter_start_timer(meter, true);
        Timing empty = meter_stop_timer(meter);
        cuda->event_gap_us = fmin(cuda->event_gap_us, empty.microseconds);
    }
    return meter_wait(meter);
}

void meter_end(MbMeter *meter) {
    struct Cuda *cuda = meter->cuda;
    if (cuda && cuda->all_streams) {
        cudaFree(cuda->flush_scratch);
        cudaFreeHost(cuda->mailbox);
        cudaStreamDestroy(cuda->side_stream);
        cudaEventDestroy(cuda->start);
        cudaEventDestroy(cuda->stop);
        cudaEventDestroy(cuda->all_stopped);
        cudaEventDestroy(cuda->all_streams);
    }
    free(cuda);
}

bool meter_enter(MbMeter *meter) {
    const double patience_seconds = 0.002;
    struct Cuda *cuda = meter->cuda;
    cuda->callers_error = cudaPeekAtLastError();
    meter->stopped_by = MB_OK;
    cudaStreamSynchronize(meter->stream);
    if (!cuda->record_streams) {
        return true;
    }
    if (cuda->record_streams(cuda->context, cuda->all_streams) != CUDA_SUCCESS) {
        return false;
    }
    double deadline = seconds_now() + patience_seconds;
    while (cudaEventQuery(cuda->all_streams) == cudaErrorNotReady && seconds_now() < deadline) {
    }
    return cudaEventQuery(cuda->all_streams) == cudaSuccess;
}

// An error that the caller had left stays where it is.
static cudaError_t take_error(const struct Cuda *cuda) {
    if (cudaPeekAtLastError() == cuda->callers_error) {
        return cudaSuccess;
    }
    return cuda->callers_error == cudaSuccess ? cudaGetLastError() : cudaPeekAtLastError();
}

MbStatus meter_wait(MbMeter *meter) {
    cudaError_t fault = cudaStreamSynchronize(meter->stream), refusal = take_error(meter->cuda);
    cudaError_t error = fault != cudaSuccess ? fault : refusal;
    if (meter->stopped_by || error == cudaSuccess) {
        return meter->stopped_by;
    }
    problem_set(&meter->problem, "%s (%s)", cudaGetErrorString(error), cudaGetErrorName(error));
    MbStatus status = error == cudaErrorMemoryAllocation ? MB_NO_MEMORY : MB_CUDA_ERROR;
    meter->stopped_by = meter->owns_device ? MB_OK : status;
    return status;
}

// --- Memory ---

// Replacement is not strictly by age, so one L2's worth would leave some lines behind.
void meter_flush_l2(MbMeter *meter) {
    struct Cuda *cuda = meter->cuda;
    size_t bytes = 3 * meter->gpu.l2_bytes;
    if (!cuda->flush_scratch && cudaMalloc(&cuda->flush_scratch, bytes) == cudaSuccess) {
        cudaMemsetAsync(cuda->flush_scratch, 0, bytes, meter->stream);
    }
    if (cuda->flush_scratch) {
        queue_l2_flush(cuda->flush_scratch, bytes, meter->stream);
    }
}

// cudaCtxResetPersistingL2Cache would also do, but it makes every later launch 0.2 us longer.
void meter_stop_persisting(MbMeter *meter, void *memory, size_t bytes) {
    queue_normal_priority(memory, bytes, meter->stream);
}

// The driver does not say when it is done. An H100 wipes 350 GB/s; for slower cards, allow more.
void meter_note_freed(MbMeter *meter, size_t bytes) {
    double bytes_per_second = meter->gpu.dram_peak_gbs > 3000 ? 300e9 : 100e9;
    meter->wiped_at = fmax(meter->wiped_at, seconds_now()) + (double)bytes / bytes_per_second;
}

void meter_await_wipe(const MbMeter *meter) {
    double wait_seconds = meter->wiped_at - seconds_now();
    if (wait_seconds > 0) {
        usleep((useconds_t)(wait_seconds * 1e6));
    }
}

void *meter_allocate(MbMeter *meter, size_t bytes) {
    void *memory = NULL;
    if (cudaMallocAsync(&memory, bytes, meter->stream) != cudaSuccess) {
        take_error(meter->cuda);
        return NULL;
    }
    // Zeros take less power, and could be moved faster.
    queue_numbers(memory, MB_DOUBLE, bytes / sizeof(double), meter->stream);
    return memory;
}

void meter_release(MbMeter *meter, void *memory, size_t bytes) {
    cudaFreeAsync(memory, meter->stream);
    cudaStreamSynchronize(meter->stream);
    meter_note_freed(meter, bytes);
}

void meter_copy(MbMeter *meter, void *to, const void *from, size_t bytes) {
    cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, meter->stream);
    cudaStreamSynchronize(meter->stream);
}

void meter_write_numbers(MbMeter *meter, void *memory, MbElement element, size_t count) {
    queue_numbers(memory, element, count, meter->stream);
}

Tally meter_survey(MbMeter *meter, const Survey *survey) {
    const struct Cuda *cuda = meter->cuda;
    unsigned count = queue_survey(survey, cuda->mailbox, meter->stream);
    cudaStreamSynchronize(meter->stream);
    Tally all = {0};
    for (unsigned i = 0; i < count; i++) {
        add_tally(&all, &cuda->mailbox->tallies[i]);
    }
    return all;
}

void meter_add_fingerprint(MbMeter *meter, const void *memory, size_t bytes) {
    queue_fingerprint(memory, bytes, meter->cuda->mailbox, meter->stream);
}

uint64_t meter_take_fingerprint(MbMeter *meter) {
    uint64_t *parts = meter->cuda->mailbox->fingerprints, sum = 0;
    cudaStreamSynchronize(meter->stream);
    for (size_t i = 0; i < MOST_SURVEY_BLOCKS; i++) {
        sum += parts[i];
        parts[i] = 0;
    }
    return sum;
}

// --- Graphs ---

// The legacy stream cannot be captured. A guest's launch may allocate, as it does outside a graph.
static cudaGraph_t capture(MbMeter *meter, void (*queue)(const void *context, MbStream stream),
                           const void *context, bool in_own_stream) {
    cudaStream_t stream = in_own_stream ? meter->cuda->side_stream : meter->stream;
    cudaGraph_t graph = NULL;
    size_t nodes = 0;
    if (meter->stopped_by ||
        (in_own_stream && cudaPeekAtLastError() != meter->cuda->callers_error)) {
        return NULL;
    }
    cudaStreamBeginCapture(stream, in_own_stream ? cudaStreamCaptureModeRelaxed
                                                 : cudaStreamCaptureModeThreadLocal);
    queue(context, stream);
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) {
        cudaGraphGetNodes(graph, NULL, &nodes);
    }
    if (in_own_stream && (take_error(meter->cuda) != cudaSuccess || meter->stopped_by)) {
        meter->stopped_by = MB_OK;
        nodes = 0;
    }
    if (graph && !nodes) {
        cudaGraphDestroy(graph);
    }
    return nodes ? graph : NULL;
}

void *meter_capture(MbMeter *meter, void (*queue)(const void *context, MbStream stream),
                    const void *context, bool in_own_stream) {
    cudaGraph_t captured = capture(meter, queue, context, in_own_stream);
    cudaGraphExec_t graph = NULL;
    if (!captured) {
        return NULL;
    }
    cudaGraphInstantiate(&graph, captured, 0);
    if (in_own_stream) {
        take_error(meter->cuda);
    } else if (graph) {
        cudaGraphUpload(graph, meter->stream); // or else the first sample would pay for it
    }
    cudaGraphDestroy(captured);
    return graph;
}

void meter_replay(MbMeter *meter, void *graph) {
    cudaGraphLaunch(graph, meter->stream);
}

void release_graph(void *graph) {
    cudaGraphExecDestroy(graph);
}

// --- The timer ---

void meter_close_gate(MbMeter *meter) {
    struct Cuda *cuda = meter->cuda;
    cuda->mailbox->gate_is_open = cuda->mailbox->gate_timed_out = 0;
    cuda->is_gated = true;
    queue_gate(cuda->mailbox, meter->gate_seconds, meter->stream);
}

bool meter_open_gate(MbMeter *meter) {
    struct Cuda *cuda = meter->cuda;
    bool has_held = cuda->is_gated && !cuda->mailbox->gate_timed_out;
    cuda->mailbox->gate_is_open = 1;
    cuda->is_gated = false;
    return has_held;
}

static bool joins_streams(const MbMeter *meter) {
    return meter->sees_all_streams && meter->cuda->record_streams;
}

void meter_start_timer(MbMeter *meter, bool gated) {
    const struct Cuda *cuda = meter->cuda;
    meter_await_wipe(meter);
    if (gated) {
        meter_close_gate(meter);
    }
    cudaEventRecord(cuda->start, meter->stream);
    if (joins_streams(meter)) {
        cuda->hold_streams(cuda->context, cuda->start);
    }
}

static double microseconds_between(cudaEvent_t first, cudaEvent_t second) {
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, first, second);
    return milliseconds * 1e3;
}

// Where the streams cannot be joined, only the host sees them go on, and only if that takes long.
static double wait_for_other_streams(const MbMeter *meter) {
    const double host_jitter_us = 200;
    if (joins_streams(meter) || !meter->owns_device) {
        return 0;
    }
    double began = seconds_now();
    cudaDeviceSynchronize();
    double waited_us = 1e6 * (seconds_now() - began);
    return waited_us > host_jitter_us ? waited_us : 0;
}

// Behind the gate, the end of the stream is told from that of all streams. Without it, the host's
// own time would lie between the two.
Timing meter_stop_timer(MbMeter *meter) {
    const struct Cuda *cuda = meter->cuda;
    bool was_gated = cuda->is_gated;
    if (was_gated) {
        cudaEventRecord(cuda->stop, meter->stream);
    }
    if (joins_streams(meter)) { // which costs the GPU nothing while the other streams are idle
        cuda->record_streams(cuda->context, cuda->all_streams);
        cudaStreamWaitEvent(meter->stream, cuda->all_streams, 0);
    }
    cudaEventRecord(cuda->all_stopped, meter->stream);
    // Some drivers hold queued work back until they are asked about it.
    cudaEventQuery(cuda->all_stopped);
    bool has_held = meter_open_gate(meter);
    cudaEventSynchronize(cuda->all_stopped);
    double all_us =
        wait_for_other_streams(meter) + microseconds_between(cuda->start, cuda->all_stopped);
    if (!has_held) {
        return (Timing){all_us, .gate_timed_out = was_gated};
    }
    double own_us = microseconds_between(cuda->start, cuda->stop), gap_us = cuda->event_gap_us;
    double tail_us = all_us - own_us - gap_us;
    bool is_empty = own_us<gap_us + 0.3, has_tail = tail_us> fmax(gap_us, 1);
    // The driver's own streams, which serve copies, can end a few microseconds late.
    bool was_outlasted = tail_us > 4 * gap_us + 3;
    return (Timing){has_tail ? own_us + tail_us : own_us,
                    .is_unjoined =
                        was_outlasted || (is_empty && (has_tail || !joins_streams(meter))),
                    .is_empty = is_empty};
}

ClockProbe meter_probe(MbMeter *meter) {
    const Mailbox *mailbox = meter->cuda->mailbox;
    queue_probe(meter->cuda->mailbox, meter->stream);
    cudaStreamSynchronize(meter->stream);
    return (ClockProbe){
        .clock_mhz = 1e3 * (double)mailbox->probe_cycles / (double)mailbox->probe_cycles_ns,
        .lost_share = (double)mailbox->probe_lost_ns / (double)mailbox->probe_ns,
    };
}
