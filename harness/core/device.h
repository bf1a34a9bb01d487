// What a process that has a GPU to itself asks of it besides timing. cuda/device.c implements it;
// the tests link a fake instead. Work goes to gpu_stream, and errors wait for gpu_finish.
#pragma once

#include "harness/core/meter.h"

#include <membench/experiment.h>

// As CUDA counts: 13000 is 13.0.
int gpu_toolkit_version(void);

// How many GPUs there are. If none, the problem gives the cause and the remedy.
int gpu_count(Problem *problem);

// Makes the GPU with this index, or this start of a UUID, the current one.
bool gpu_open(const char *choice, MbDevice *device, Problem *problem);

typedef enum {
    OPEN_REFUSED, // for a cause that says nothing of the card's health
    OPEN_TAKEN,   // another process holds the card, or its memory
    OPEN_BROKEN,  // the hardware has reported an error, or the new context was lost
} OpenFailure;

// Of the last gpu_open, if it returned false.
OpenFailure gpu_open_failure(void);

MbMeter *gpu_meter(void); // of the open GPU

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
void gpu_set_bytes(void *memory, int byte, size_t bytes);

// The registers and local memory of one of its threads. False if the kernel is unknown.
bool gpu_describe_kernel(MbKernel kernel, int *registers, size_t *local_bytes);
Phrase gpu_kernel_name(MbKernel kernel); // with its template arguments, and no namespace of its own

// About what this process holds on the GPU while no point is alive.
size_t gpu_context_bytes(const MbDevice *device);

// Addresses with no memory behind them, at a multiple of a power of two no less than `bytes`.
// NULL, with the driver's words, if it has no such thing.
void *gpu_reserve_addresses(size_t bytes, Problem *problem);
void gpu_release_addresses(void *first, size_t bytes);

// Puts memory behind reserved addresses. Sizes and offsets are multiples of 2 MiB.
GpuStatus gpu_map(void *address, size_t bytes, Problem *problem);
void gpu_unmap(void *address, size_t bytes);
