// What the harness asks of a GPU's memory beyond plain allocations. cuda/gpu_memory.c implements
// it; the tests link a fake instead.
#pragma once

#include "harness/measure/gpu.h"

// About what this process holds on the GPU while no point is alive.
size_t gpu_context_bytes(const MbDevice *device);

// Addresses with no memory behind them, at a multiple of a power of two no less than `bytes`.
// NULL, with the driver's words, if it has no such thing.
void *gpu_reserve_addresses(size_t bytes, Problem *problem);
void gpu_release_addresses(void *first, size_t bytes);

// Puts memory behind reserved addresses. Sizes and offsets are multiples of 2 MiB.
GpuStatus gpu_map(void *address, size_t bytes, Problem *problem);
void gpu_unmap(void *address, size_t bytes);
