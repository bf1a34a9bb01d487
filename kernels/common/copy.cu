// How fast can a kernel copy?
//
// Each access takes 16 bytes, and there is no grid-stride loop: blocks start in order, so the whole
// GPU works on one narrow window of each array, and DRAM pages stay open.
#include "kernels/common/copy.h"

#include "kernels/common/stream_launch.cuh"

// All of a thread's loads come before its first store, so that they are in flight together.
template <unsigned VECTORS>
static __global__ void stream_copy(size_t count, uint4 *__restrict__ out,
                                   const uint4 *__restrict__ in) {
    size_t first = size_t{blockIdx.x} * VECTORS * blockDim.x + threadIdx.x;
    uint4 vectors[VECTORS];
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        vectors[i] = at < count ? in[at] : uint4{};
    }
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        if (at < count) {
            out[at] = vectors[i];
        }
    }
}

MbKernel launch_copy(void *out, const void *in, size_t bytes, StreamShape shape,
                     cudaStream_t stream) {
    auto kernel = shape.vectors == 1   ? stream_copy<1>
                  : shape.vectors == 2 ? stream_copy<2>
                                       : stream_copy<4>;
    return launch_in_shape(kernel, shape, bytes, stream, static_cast<uint4 *>(out),
                           static_cast<const uint4 *>(in));
}
