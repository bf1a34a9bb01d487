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

static inline int device_attribute(enum cudaDeviceAttr which, int index) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, index);
    return value;
}

// meter.c

// If there is none, the problem gives the cause and the remedy.
bool has_gpu(int *count, Problem *problem);
MbGpu describe_gpu(int index, const struct cudaDeviceProp *properties);

// device.c

// `choice` is an index or the start of a UUID. False, with the valid choices, if none matches.
bool find_device(const char *choice, int *index, MbDevice *device, Problem *problem);
size_t free_device_bytes(bool is_integrated); // of the current GPU
