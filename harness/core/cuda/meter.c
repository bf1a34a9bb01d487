#include "harness/core/device.h"

#include "harness/core/cuda/driver.h"
#include "harness/core/cuda/kernels.h"
#include "harness/support/clock.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <unistd.h>

static struct {
    Mailbox *mailbox;
    cudaEvent_t start, stop, all_streams, all_stopped;
    double event_gap_us; // between two events with nothing between them
    cudaStream_t side_stream;
    CUcontext context;
    __typeof__(&cuCtxWaitEvent) hold_streams; // both NULL in drivers before CUDA 12.5
    __typeof__(&cuCtxRecordEvent) record_streams;
    void *flush_scratch;
    size_t flush_bytes;
    bool is_gated, is_integrated;
    double wiped_bytes_per_second;
    double wiped_at; // when freed memory will have been wiped, in seconds_now's time
} gpu;

// The driver wipes freed memory in the background, which takes DRAM bandwidth from whatever is
// being timed. It does not say when it is done. An H100 wipes 350 GB/s; for slower cards, allow
// more.
static double wiped_bytes_per_second(const MbDevice *device) {
    return device->dram_peak_gbs > 3000 ? 300e9 : 100e9;
}

static void set_up_timer(const MbDevice *device) {
    const unsigned version = 12050;
    DRIVER(cuCtxGetCurrent)(&gpu.context);
    if (device->driver_version >= (int)version) {
        cudaGetDriverEntryPointByVersion("cuCtxWaitEvent", (void **)&gpu.hold_streams, version,
                                         cudaEnableDefault, NULL);
        cudaGetDriverEntryPointByVersion("cuCtxRecordEvent", (void **)&gpu.record_streams, version,
                                         cudaEnableDefault, NULL);
    }
    gpu.event_gap_us = INFINITY;
    for (int i = 0; i < 8; i++) {
        gpu_start_timer(true);
        Timing empty = gpu_stop_timer();
        gpu.event_gap_us = fmin(gpu.event_gap_us, empty.microseconds);
    }
}

bool begin_measuring(const MbDevice *device, Problem *problem) {
    // Replacement is not strictly by age, so one L2's worth would leave some lines behind.
    gpu.flush_bytes = 3 * device->l2_bytes;
    cudaMalloc(&gpu.flush_scratch, gpu.flush_bytes);
    cudaHostAlloc((void **)&gpu.mailbox, sizeof *gpu.mailbox, cudaHostAllocMapped);
    cudaStreamCreateWithFlags(&gpu.side_stream, cudaStreamNonBlocking);
    cudaEventCreate(&gpu.start);
    cudaEventCreate(&gpu.stop);
    cudaEventCreate(&gpu.all_stopped);
    cudaEventCreateWithFlags(&gpu.all_streams, cudaEventDisableTiming);
    Problem cause;
    if (gpu_finish(&cause) != GPU_FINE) {
        return problem_set(problem, "cannot use %s: %s", device->name, cause.text);
    }
    cudaMemset(gpu.flush_scratch, 0, gpu.flush_bytes);
    set_up_timer(device);
    gpu.is_integrated = device->is_integrated;
    gpu.wiped_bytes_per_second = wiped_bytes_per_second(device);
    return true;
}

GpuStatus gpu_finish(Problem *problem) {
    cudaError_t refusal = cudaGetLastError();
    cudaError_t fault = cudaDeviceSynchronize();
    cudaError_t error = fault != cudaSuccess ? fault : refusal;
    if (error == cudaSuccess) {
        return GPU_FINE;
    }
    problem_set(problem, "%s (%s)", cudaGetErrorString(error), cudaGetErrorName(error));
    if (fault != cudaSuccess) {
        return GPU_LOST;
    }
    return error == cudaErrorMemoryAllocation ? GPU_OUT_OF_MEMORY : GPU_ERROR;
}

void gpu_wait(void) {
    cudaDeviceSynchronize();
}

// Unlike a stream that is created, this one is ordered with both kinds of default stream, and
// unlike the legacy one it can be captured.
MbStream gpu_stream(void) {
    return cudaStreamPerThread;
}

size_t gpu_free_bytes(void) {
    return free_device_bytes(gpu.is_integrated);
}

void *gpu_allocate(size_t bytes) {
    void *memory = NULL;
    return cudaMalloc(&memory, bytes ? bytes : 1) == cudaSuccess ? memory : NULL;
}

void gpu_note_freed(size_t bytes) {
    gpu.wiped_at = fmax(gpu.wiped_at, seconds_now()) + (double)bytes / gpu.wiped_bytes_per_second;
}

void gpu_release(void *memory) {
    size_t free_before = gpu_free_bytes();
    cudaFree(memory);
    size_t free_after = gpu_free_bytes();
    gpu_note_freed(free_after > free_before ? free_after - free_before : 0);
}

void gpu_set_bytes(void *memory, int byte, size_t bytes) {
    cudaMemsetAsync(memory, byte, bytes, NULL);
}

void gpu_copy(void *to, const void *from, size_t bytes) {
    cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

// cudaCtxResetPersistingL2Cache would also do, but lengthens the gap between launches by 0.2 us.
void gpu_stop_persisting(void *memory, size_t bytes) {
    queue_normal_priority(memory, bytes);
}

void gpu_flush_l2(void) {
    queue_l2_flush(gpu.flush_scratch, gpu.flush_bytes);
}

void *gpu_capture_graph(MbKernel (*launch)(MbCase *c), MbCase *c, int launches) {
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
    for (int i = 0; i < launches; i++) {
        launch(c);
    }
    cudaGraph_t captured = NULL;
    cudaGraphExec_t graph = NULL;
    if (cudaStreamEndCapture(cudaStreamPerThread, &captured) != cudaSuccess) {
        return NULL;
    }
    size_t nodes = 0;
    cudaGraphGetNodes(captured, NULL, &nodes);
    if (nodes && cudaGraphInstantiate(&graph, captured, 0) == cudaSuccess) {
        cudaGraphUpload(graph, NULL); // or else the first sample would pay for it
    }
    cudaGraphDestroy(captured);
    return graph;
}

void gpu_launch_graph(void *graph) {
    cudaGraphLaunch(graph, NULL);
}

void gpu_release_graph(void *graph) {
    cudaGraphExecDestroy(graph);
}

void gpu_await_wipe(void) {
    double wait_seconds = gpu.wiped_at - seconds_now();
    if (wait_seconds > 0) {
        usleep((useconds_t)(wait_seconds * 1e6));
    }
}

void gpu_close_gate(void) {
    gpu.mailbox->gate_is_open = gpu.mailbox->gate_timed_out = 0;
    gpu.is_gated = true;
    queue_gate(gpu.mailbox);
}

bool gpu_open_gate(void) {
    bool has_held = gpu.is_gated && !gpu.mailbox->gate_timed_out;
    gpu.mailbox->gate_is_open = 1;
    gpu.is_gated = false;
    return has_held;
}

Tally gpu_survey(const Survey *survey) {
    return survey_in_stream(survey, gpu.is_gated ? gpu.side_stream : cudaStreamPerThread);
}

void gpu_start_timer(bool gated) {
    gpu_await_wipe();
    if (gated) {
        gpu_close_gate();
    }
    cudaEventRecord(gpu.start, NULL);
    if (gpu.hold_streams) {
        gpu.hold_streams(gpu.context, gpu.start);
    }
}

// It costs the GPU nothing while the other streams are idle.
static void join_streams(void) {
    if (gpu.record_streams) {
        gpu.record_streams(gpu.context, gpu.all_streams);
        cudaStreamWaitEvent(NULL, gpu.all_streams, 0);
    }
}

static double microseconds_between(cudaEvent_t first, cudaEvent_t second) {
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, first, second);
    return milliseconds * 1e3;
}

// Where the streams cannot be joined, only the host sees them go on, and only if that takes long.
static double wait_for_other_streams(void) {
    const double host_jitter_us = 200;
    double began = seconds_now();
    cudaDeviceSynchronize();
    double waited_us = 1e6 * (seconds_now() - began);
    return !gpu.record_streams && waited_us > host_jitter_us ? waited_us : 0;
}

// Behind the gate, the end of the stream is told from that of all streams. Without it, the host's
// own time would lie between the two.
Timing gpu_stop_timer(void) {
    bool was_gated = gpu.is_gated;
    if (was_gated) {
        cudaEventRecord(gpu.stop, NULL);
    }
    join_streams();
    cudaEventRecord(gpu.all_stopped, NULL);
    // Some drivers hold queued work back until they are asked about it.
    cudaEventQuery(gpu.all_stopped);
    bool has_held = gpu_open_gate();
    cudaEventSynchronize(gpu.all_stopped);
    double all_us = wait_for_other_streams() + microseconds_between(gpu.start, gpu.all_stopped);
    if (!has_held) {
        return (Timing){all_us, .gate_timed_out = was_gated};
    }
    double own_us = microseconds_between(gpu.start, gpu.stop), gap_us = gpu.event_gap_us;
    double tail_us = all_us - own_us - gap_us;
    // The driver's own streams, which serve copies, can end a few microseconds late.
    bool was_outlasted = tail_us > 4 * gap_us + 3;
    bool was_empty = !gpu.record_streams && own_us < gap_us + 0.3;
    return (Timing){tail_us > fmax(gap_us, 1) ? own_us + tail_us : own_us,
                    .is_unjoined = was_outlasted || was_empty};
}

Probe gpu_probe(void) {
    const Mailbox *mailbox = gpu.mailbox;
    queue_probe(gpu.mailbox);
    cudaDeviceSynchronize();
    return (Probe){
        .clock_mhz = 1e3 * (double)mailbox->probe_cycles / (double)mailbox->probe_cycles_ns,
        .lost_share = (double)mailbox->probe_lost_ns / (double)mailbox->probe_ns,
    };
}

void gpu_describe_kernel(MbKernel kernel, Row *row) {
    struct cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess) {
        row->registers = attributes.numRegs;
        row->local_bytes = (double)attributes.localSizeBytes;
    }
}
