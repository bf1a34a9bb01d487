// All that the harness asks of a GPU. cuda/gpu.c implements it; the tests link a fake instead.
// Work goes to gpu_stream, and errors wait for gpu_finish.
#pragma once

#include "harness/results/rows.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"

#include <membench/experiment.h>

// As CUDA counts: 13000 is 13.0.
int gpu_toolkit_version(void);

// How many GPUs there are. If none, the problem gives the cause and the remedy.
int gpu_count(Problem *problem);

// Makes the GPU with this index, or this start of a UUID, the current one.
bool gpu_open(const char *choice, MbDevice *device, Problem *problem);

typedef enum {
    GPU_FINE,
    GPU_OUT_OF_MEMORY,
    GPU_ERROR, // a call was refused, and the GPU can still be used
    GPU_LOST,  // a kernel faulted, and only a new process can go on
} GpuStatus;

// Waits for all work, and reports any error since the last call.
GpuStatus gpu_finish(Problem *problem);

void gpu_wait(void); // for all work, and leaves any error to gpu_finish

MbStream gpu_stream(void);

size_t gpu_free_bytes(void);
void *gpu_allocate(size_t bytes); // NULL if it does not fit
void gpu_release(void *memory);
void gpu_note_freed(size_t bytes); // for memory that is freed in another way
void gpu_set_bytes(void *memory, int byte, size_t bytes);
void gpu_copy(void *to, const void *from, size_t bytes); // between any kinds of memory
void gpu_flush_l2(void);
void gpu_stop_persisting(void *memory, size_t bytes); // so that a flush evicts those lines too

// So many launches, which do not run. NULL on an error, or if they queue nothing on gpu_stream.
void *gpu_capture_graph(MbKernel (*launch)(MbCase *c), MbCase *c, int launches);
void gpu_launch_graph(void *graph);
void gpu_release_graph(void *graph);

// Waits until memory that was freed no longer takes bandwidth. gpu_start_timer does so too.
void gpu_await_wipe(void);

// Holds back gpu_stream alone, for up to 10 ms. A survey still runs meanwhile. Opening says whether
// the stream was held all that time.
void gpu_close_gate(void);
bool gpu_open_gate(void);

// Times the work of all streams. With `gated`, the GPU waits until gpu_stop_timer, so that the cost
// of launching is not timed.
void gpu_start_timer(bool gated);

typedef struct {
    double microseconds;
    bool gate_timed_out;
    bool is_unjoined; // gpu_stream did not wait for the gated work
} Timing;

Timing gpu_stop_timer(void);

typedef struct {
    double clock_mhz;
    double lost_share; // of the probe's time, in which the GPU was running something else
} Probe;

// A busy process gets about half of the GPU's time, and a resting desktop next to none.
#define CONTENDED_SHARE 0.2
#define LOW_CLOCK_SHARE 0.9

// Watches the SM clock for a few milliseconds.
Probe gpu_probe(void);

// Fills in `registers` and `local_bytes`.
void gpu_describe_kernel(MbKernel kernel, Row *row);

// Why a GPU did not open. cuda/device_query.c implements this; the tests link a fake instead.

typedef enum {
    OPEN_REFUSED, // for a cause that says nothing of the card's health
    OPEN_TAKEN,   // another process holds the card, or its memory
    OPEN_BROKEN,  // the hardware has reported an error, or the new context was lost
} OpenFailure;

// Of the last gpu_open, if it returned false.
OpenFailure gpu_open_failure(void);

// What the harness asks of a GPU's memory beyond plain allocations. cuda/gpu_memory.c implements
// it; the tests link a fake instead.

// About what this process holds on the GPU while no point is alive.
size_t gpu_context_bytes(const MbDevice *device);

// Addresses with no memory behind them, at a multiple of a power of two no less than `bytes`.
// NULL, with the driver's words, if it has no such thing.
void *gpu_reserve_addresses(size_t bytes, Problem *problem);
void gpu_release_addresses(void *first, size_t bytes);

// Puts memory behind reserved addresses. Sizes and offsets are multiples of 2 MiB.
GpuStatus gpu_map(void *address, size_t bytes, Problem *problem);
void gpu_unmap(void *address, size_t bytes);

// What the driver's management library knows. Where it is missing or refuses, the answers are
// empty. cuda/monitor.c implements this with NVML; the tests link a fake instead.

// Also moves this process to the CPUs nearest the GPU, so that host buffers are local to it.
bool monitor_open(const MbDevice *device, Problem *problem);

// Why the clock is being held down, as a constant for a row's `throttle`, or NULL.
const char *monitor_throttle_reason(void);

// Fills in `pcie_generation` and `pcie_width`.
void monitor_describe_link(Row *row);

// Fills in those of STATUS_COLUMNS that it knows, but for the `_before` ones and `other_processes`.
void monitor_describe_status(Row *row);

// As "580.65.06", or "".
ShortText monitor_driver_version(void);

// Compute processes on the GPU, this one included. Negative if unknown.
int monitor_process_count(void);

// Hardware counters. cuda/counters.c implements this with CUPTI; the tests link a fake instead.

// Tries the counters of the open GPU. If they cannot be read, the problem gives cause and remedy.
bool counters_open(Problem *problem);

// The launches to count. Each is repeated in every pass of the profiler.
typedef struct {
    size_t count;
    void *context;
    void (*prepare)(void *context, size_t index); // not counted
    void (*launch)(void *context, size_t index);
    void (*record)(void *context, size_t index, const char *name, double value);
    void (*restore)(void *context, size_t index); // after the launch; not counted
} CountedLaunches;

// Records each of `names`, which are counter columns or CUPTI metrics, in one profiling session.
// One that this chip lacks is left out.
bool counters_collect(const List *names, const CountedLaunches *launches, Problem *problem);
