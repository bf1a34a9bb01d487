// Launches a kernel that takes the number of 16-byte vectors as its first argument.
#pragma once

#include "kernels/common/copy.h"

#include <membench/device.cuh>

template <typename Function, typename... Arguments>
MbKernel launch_in_shape(Function *kernel, StreamShape shape, size_t bytes, cudaStream_t stream,
                         Arguments... arguments) {
    using namespace membench;
    // Shared memory that is asked for and never used is the one way to hold an SM to fewer blocks.
    size_t padding_bytes = shape.blocks_per_sm
                               ? device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) /
                                     (shape.blocks_per_sm + 1)
                               : 0;
    size_t count = bytes / sizeof(uint4);
    kernel<<<blocks_for(count, shape.threads * shape.vectors), shape.threads, padding_bytes,
             stream>>>(count, arguments...);
    return as_kernel(kernel);
}
