// Calls of the driver API. Linking to libcuda would keep the program from starting where there is
// no driver, so the runtime looks them up.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

// Once a GPU is open, every function of CUDA 12.0 is found.
static inline void (*find_driver_function(const char *name))(void) {
    void (*function)(void) = NULL;
    cudaGetDriverEntryPointByVersion(name, (void **)&function, 12000, cudaEnableDefault, NULL);
    return function;
}

#define DRIVER(function) ((__typeof__(&(function)))find_driver_function(#function))
