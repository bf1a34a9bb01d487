// How much of the DRAM pins' bandwidth can a kernel get?
//
// Each access takes 16 bytes, and there is no grid-stride loop: blocks start in order, so the
// whole GPU works on one narrow window of each array, and DRAM pages stay open.
// Too few loads in flight leave DRAM idle, and too many widen the window, so the best shape of a
// launch differs from GPU to GPU.
#include "kernels/global/stream.h"

#include "kernels/common/reference.cuh"

namespace {

constexpr float TRIAD_SCALE = 3;

// Where a thread's i-th vector is. A block's vectors are contiguous.
template <unsigned VECTORS> __device__ size_t vector_index(unsigned i) {
    return (size_t{blockIdx.x} * VECTORS + i) * blockDim.x + threadIdx.x;
}

template <unsigned VECTORS>
__global__ void stream_read(size_t count, const uint4 *__restrict__ in, uint32_t *checksum) {
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        size_t at = vector_index<VECTORS>(i);
        sum += sum_of(at < count ? in[at] : uint4{});
    }
    add_to_checksum(checksum, sum);
}

// Cheap enough not to slow the stores, and different in every word.
__device__ uint32_t written_word(uint32_t seed, size_t index) {
    return (static_cast<uint32_t>(index) + seed) * 0x9E3779B1;
}

// Works all of a thread's vectors out before it stores one, so that their loads are in flight
// together.
template <unsigned VECTORS, typename Vector, typename Make>
__device__ void store_vectors(size_t count, Vector *out, Make make) {
    Vector vectors[VECTORS];
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        vectors[i] = vector_index<VECTORS>(i) < count ? make(vector_index<VECTORS>(i)) : Vector{};
    }
#pragma unroll
    for (unsigned i = 0; i < VECTORS; i++) {
        if (vector_index<VECTORS>(i) < count) {
            out[vector_index<VECTORS>(i)] = vectors[i];
        }
    }
}

template <unsigned VECTORS> __global__ void stream_write(size_t count, uint4 *out, uint32_t seed) {
    store_vectors<VECTORS>(count, out, [=](size_t i) {
        return uint4{written_word(seed, 4 * i), written_word(seed, 4 * i + 1),
                     written_word(seed, 4 * i + 2), written_word(seed, 4 * i + 3)};
    });
}

template <unsigned VECTORS> __global__ void stream_copy(size_t count, uint4 *out, const uint4 *in) {
    store_vectors<VECTORS>(count, out, [=](size_t i) { return __ldg(in + i); });
}

template <unsigned VECTORS>
__global__ void stream_triad(size_t count, float4 *out, const float4 *a, const float4 *b) {
    store_vectors<VECTORS>(count, out, [=](size_t i) {
        float4 x = __ldg(a + i), y = __ldg(b + i);
        return float4{fmaf(TRIAD_SCALE, y.x, x.x), fmaf(TRIAD_SCALE, y.y, x.y),
                      fmaf(TRIAD_SCALE, y.z, x.z), fmaf(TRIAD_SCALE, y.w, x.w)};
    });
}

// `kernels` are for 1, 2 and 4 times `scale` vectors a thread.
template <typename... Arguments>
Kernel launch(const Stream &stream, unsigned scale,
              void (*const (&kernels)[3])(size_t, Arguments...), Arguments... arguments) {
    StreamShape shape = stream.shape.threads ? stream.shape : StreamShape{256, 1, 0};
    // Shared memory that is asked for and never used is the one way to hold an SM to fewer blocks.
    size_t padding_bytes = shape.blocks_per_sm
                               ? device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) /
                                     (shape.blocks_per_sm + 1)
                               : 0;
    size_t count = stream.bytes / sizeof(uint4);
    auto kernel = kernels[shape.vectors / 2];
    kernel<<<blocks_for(count, shape.threads * shape.vectors * scale), shape.threads,
             padding_bytes>>>(count, arguments...);
    return as_kernel(kernel);
}

} // namespace

Kernel launch_stream_read(Stream stream, uint32_t *checksum) {
    return launch(stream, 2, {stream_read<2>, stream_read<4>, stream_read<8>},
                  static_cast<const uint4 *>(stream.a), checksum);
}

Kernel launch_stream_write(Stream stream) {
    return launch(stream, 1, {stream_write<1>, stream_write<2>, stream_write<4>},
                  static_cast<uint4 *>(stream.out), stream.seed);
}

Kernel launch_stream_copy(Stream stream) {
    return launch(stream, 1, {stream_copy<1>, stream_copy<2>, stream_copy<4>},
                  static_cast<uint4 *>(stream.out), static_cast<const uint4 *>(stream.a));
}

Kernel launch_stream_triad(Stream stream) {
    return launch(stream, 1, {stream_triad<1>, stream_triad<2>, stream_triad<4>},
                  static_cast<float4 *>(stream.out), static_cast<const float4 *>(stream.a),
                  static_cast<const float4 *>(stream.b));
}

Mismatches check_stream_write(Stream stream) {
    return count_mismatches(stream.bytes / sizeof(uint32_t), [=] __device__(size_t i) {
        return static_cast<const uint32_t *>(stream.out)[i] == written_word(stream.seed, i);
    });
}

Mismatches check_stream_triad(Stream stream) {
    return count_mismatches(stream.bytes / sizeof(float), [=] __device__(size_t i) {
        return static_cast<const float *>(stream.out)[i] ==
               fmaf(TRIAD_SCALE, input_float(stream.seed + 1, i), input_float(stream.seed, i));
    });
}
