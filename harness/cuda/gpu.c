#include "harness/measure/gpu.h"

#include "harness/cuda/device.h"
#include "harness/cuda/helper_kernels.h"
#include "harness/support/clock.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <unistd.h>

static struct {
    Mailbox *mailbox;
    cudaEvent_t start, stop;
    void *flush_scratch;
    size_t flush_bytes;
    bool is_integrated;
    double wiped_bytes_per_second;
    double wiped_at; // when freed memory will have been wiped, in seconds_now's time
} gpu;

// The driver wipes freed memory in the background, which takes DRAM bandwidth from whatever is
// being timed. It does not say when it is done. An H100 wipes 350 GB/s; for slower cards, allow
// more.
static double wiped_bytes_per_second(const MbDevice *device) {
    return device->dram_peak_gbs > 3000 ? 300e9 : 100e9;
}

bool begin_measuring(const MbDevice *device, Problem *problem) {
    // Replacement is not strictly by age, so one L2's worth would leave some lines behind.
    gpu.flush_bytes = 3 * device->l2_bytes;
    cudaMalloc(&gpu.flush_scratch, gpu.flush_bytes);
    cudaHostAlloc((void **)&gpu.mailbox, sizeof *gpu.mailbox, cudaHostAllocMapped);
    cudaEventCreate(&gpu.start);
    cudaEventCreate(&gpu.stop);
    Problem cause;
    if (gpu_finish(&cause) != GPU_FINE) {
        return problem_set(problem, "cannot use %s: %s", device->name, cause.text);
    }
    cudaMemset(gpu.flush_scratch, 0, gpu.flush_bytes);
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

void gpu_poison(void *memory, size_t bytes) {
    cudaMemsetAsync(memory, 0xFF, bytes, NULL);
}

void gpu_download(void *to_host, const void *from, size_t bytes) {
    cudaMemcpy(to_host, from, bytes, cudaMemcpyDefault);
}

void gpu_flush_l2(void) {
    queue_l2_flush(gpu.flush_scratch, gpu.flush_bytes);
}

void gpu_begin_graph(void) {
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
}

void *gpu_end_graph(void) {
    cudaGraph_t captured = NULL;
    cudaGraphExec_t graph = NULL;
    if (cudaStreamEndCapture(cudaStreamPerThread, &captured) != cudaSuccess) {
        return NULL;
    }
    if (cudaGraphInstantiate(&graph, captured, 0) == cudaSuccess) {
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

void gpu_start_timer(bool gated) {
    gpu_await_wipe();
    gpu.mailbox->gate_is_open = gpu.mailbox->gate_timed_out = 0;
    if (gated) {
        queue_gate(gpu.mailbox);
    }
    cudaEventRecord(gpu.start, NULL);
}

Timing gpu_stop_timer(void) {
    cudaEventRecord(gpu.stop, NULL);
    // Some drivers hold queued work back until they are asked about it.
    cudaEventQuery(gpu.stop);
    gpu.mailbox->gate_is_open = 1;
    cudaEventSynchronize(gpu.stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, gpu.start, gpu.stop);
    return (Timing){milliseconds * 1e3, gpu.mailbox->gate_timed_out};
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
