// All that the harness asks of a GPU. cuda/gpu.c implements it; the tests link a fake instead.
// Work goes to gpu_stream, and errors wait for gpu_finish.
#pragma once

#include "harness/results/rows.h"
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
