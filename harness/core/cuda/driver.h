// Calls of the driver API. Linking to libcuda would keep the program from starting where there is
// no driver, so the runtime looks them up.
#pragma once

#include "harness/support/text.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <membench/experiment.h>

// Once a GPU is open, every function of CUDA 12.0 is found.
static inline void (*find_driver_function(const char *name))(void) {
    void (*function)(void) = NULL;
    cudaGetDriverEntryPointByVersion(name, (void **)&function, 12000, cudaEnableDefault, NULL);
    return function;
}

#define DRIVER(function) ((__typeof__(&(function)))find_driver_function(#function))

// What device_query.c, which finds and opens GPUs, and gpu.c, which measures, ask of each other.

// `choice` is an index or the start of a UUID. False, with the valid choices, if none matches.
bool find_device(const char *choice, int *index, MbDevice *device, Problem *problem);

size_t free_device_bytes(bool is_integrated); // of the current GPU

// Makes what timing needs on the GPU that has just become the current one.
bool begin_measuring(const MbDevice *device, Problem *problem);
