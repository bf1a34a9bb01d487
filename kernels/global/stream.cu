// How much of the DRAM pins' bandwidth can a kernel get?
//
// Each access takes 16 bytes, and there is no grid-stride loop: blocks start in order, so the
// whole GPU works on one narrow window of each array, and DRAM pages stay open. A block's vectors
// are contiguous. The copy is in kernels/common/copy.cu.
#include "kernels/global/stream.h"

#include "kernels/common/stream_launch.cuh"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr float TRIAD_SCALE = 3;

template <unsigned VECTORS>
__global__ void stream_read(size_t count, const uint4 *__restrict__ in, uint32_t *checksum) {
    size_t first = size_t{blockIdx.x} * VECTORS * blockDim.x + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        sum += sum_of(at < count ? in[at] : uint4{});
    }
    add_to_checksum(checksum, sum);
}

// Cheap enough not to slow the stores, and different in every word.
__device__ uint32_t written_word(uint32_t seed, size_t index) {
    return (static_cast<uint32_t>(index) + seed) * 0x9E3779B1;
}

template <unsigned VECTORS> __global__ void stream_write(size_t count, uint4 *out, uint32_t seed) {
    size_t first = size_t{blockIdx.x} * VECTORS * blockDim.x + threadIdx.x;
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        if (at < count) {
            out[at] = {written_word(seed, 4 * at), written_word(seed, 4 * at + 1),
                       written_word(seed, 4 * at + 2), written_word(seed, 4 * at + 3)};
        }
    }
}

// All of a thread's loads come before its first store, so that they are in flight together.
template <unsigned VECTORS>
__global__ void stream_triad(size_t count, float4 *__restrict__ out, const float4 *__restrict__ a,
                             const float4 *__restrict__ b) {
    size_t first = size_t{blockIdx.x} * VECTORS * blockDim.x + threadIdx.x;
    float4 x[VECTORS] = {}, y[VECTORS] = {};
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        if (at < count) {
            x[i] = a[at];
            y[i] = b[at];
        }
    }
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = first + i * blockDim.x;
        if (at < count) {
            out[at] = {fmaf(TRIAD_SCALE, y[i].x, x[i].x), fmaf(TRIAD_SCALE, y[i].y, x[i].y),
                       fmaf(TRIAD_SCALE, y[i].z, x[i].z), fmaf(TRIAD_SCALE, y[i].w, x[i].w)};
        }
    }
}

} // namespace

MbKernel launch_stream_read(StreamArrays arrays, uint32_t *checksum, StreamShape shape,
                            cudaStream_t stream) {
    auto kernel = shape.vectors == 2   ? stream_read<2>
                  : shape.vectors == 4 ? stream_read<4>
                                       : stream_read<8>;
    return launch_in_shape(kernel, shape, arrays.bytes, stream,
                           static_cast<const uint4 *>(arrays.a), checksum);
}

MbKernel launch_stream_write(StreamArrays arrays, StreamShape shape, cudaStream_t stream) {
    auto kernel = shape.vectors == 1   ? stream_write<1>
                  : shape.vectors == 2 ? stream_write<2>
                                       : stream_write<4>;
    return launch_in_shape(kernel, shape, arrays.bytes, stream, static_cast<uint4 *>(arrays.out),
                           arrays.seed);
}

MbKernel launch_stream_triad(StreamArrays arrays, StreamShape shape, cudaStream_t stream) {
    auto kernel = shape.vectors == 1   ? stream_triad<1>
                  : shape.vectors == 2 ? stream_triad<2>
                                       : stream_triad<4>;
    return launch_in_shape(kernel, shape, arrays.bytes, stream, static_cast<float4 *>(arrays.out),
                           static_cast<const float4 *>(arrays.a),
                           static_cast<const float4 *>(arrays.b));
}

MbMismatches check_stream_write(StreamArrays arrays) {
    return count_mismatches(arrays.bytes / sizeof(uint32_t), [=] __device__(size_t i) {
        return static_cast<const uint32_t *>(arrays.out)[i] == written_word(arrays.seed, i);
    });
}

MbMismatches check_stream_triad(StreamArrays arrays) {
    return count_mismatches(arrays.bytes / sizeof(float), [=] __device__(size_t i) {
        return static_cast<const float *>(arrays.out)[i] ==
               fmaf(TRIAD_SCALE, input_float(arrays.seed + 1, i), input_float(arrays.seed, i));
    });
}
