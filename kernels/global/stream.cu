// How much of the DRAM pins' bandwidth can a kernel get?
//
// Accesses are 16 bytes a thread, and there is no grid-stride loop: blocks start in order, so the
// whole GPU works on one narrow window of each array, and DRAM pages stay open.
#include "kernels/global/stream.h"

#include "kernels/common/reference.cuh"

namespace {

constexpr unsigned READS_IN_FLIGHT = 2;
constexpr unsigned TRIAD_THREADS = 256;
constexpr float TRIAD_SCALE = 3;

__global__ void stream_read(const uint4 *__restrict__ in, size_t count, uint32_t *checksum) {
    size_t first = size_t{blockIdx.x} * blockDim.x * READS_IN_FLIGHT + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < READS_IN_FLIGHT; i++) {
        size_t at = first + i * blockDim.x;
        sum += sum_of(at < count ? in[at] : uint4{});
    }
    add_to_checksum(checksum, sum);
}

// Cheap enough not to slow the stores, and different in every word.
__device__ uint32_t written_word(uint32_t seed, size_t index) {
    return (static_cast<uint32_t>(index) + seed) * 0x9E3779B1;
}

__global__ void stream_write(uint4 *out, size_t count, uint32_t seed) {
    size_t i = thread_index();
    if (i < count) {
        out[i] = {written_word(seed, 4 * i), written_word(seed, 4 * i + 1),
                  written_word(seed, 4 * i + 2), written_word(seed, 4 * i + 3)};
    }
}

__global__ void stream_copy(uint4 *__restrict__ out, const uint4 *__restrict__ in, size_t count) {
    size_t i = thread_index();
    if (i < count) {
        out[i] = in[i];
    }
}

__global__ void stream_triad(float4 *__restrict__ out, const float4 *__restrict__ a,
                             const float4 *__restrict__ b, size_t count) {
    size_t i = thread_index();
    if (i < count) {
        float4 x = a[i], y = b[i];
        out[i] = {fmaf(TRIAD_SCALE, y.x, x.x), fmaf(TRIAD_SCALE, y.y, x.y),
                  fmaf(TRIAD_SCALE, y.z, x.z), fmaf(TRIAD_SCALE, y.w, x.w)};
    }
}

// Large blocks keep the window tidy. With two an SM, one works while the other is replaced.
unsigned block_threads() {
    return device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 2;
}

// More loads in flight than DRAM needs only widen the window. Shared memory that is asked for and
// never used is the one way to hold an SM to fewer blocks.
size_t padding_for_loads_in_flight(double bytes_an_sm) {
    double blocks = fmax(4, round(bytes_an_sm / (TRIAD_THREADS * 2 * sizeof(float4))));
    if (!(bytes_an_sm > 0) || blocks * TRIAD_THREADS >= 2 * block_threads()) {
        return 0;
    }
    return device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / (blocks + 1);
}

} // namespace

Kernel launch_stream_read(Stream stream, uint32_t *checksum) {
    size_t count = stream.bytes / sizeof(uint4);
    stream_read<<<blocks_for(count, block_threads() * READS_IN_FLIGHT), block_threads()>>>(
        static_cast<const uint4 *>(stream.a), count, checksum);
    return as_kernel(stream_read);
}

Kernel launch_stream_write(Stream stream) {
    size_t count = stream.bytes / sizeof(uint4);
    stream_write<<<blocks_for(count, block_threads()), block_threads()>>>(
        static_cast<uint4 *>(stream.out), count, stream.seed);
    return as_kernel(stream_write);
}

Kernel launch_stream_copy(Stream stream) {
    size_t count = stream.bytes / sizeof(uint4);
    stream_copy<<<blocks_for(count, block_threads()), block_threads()>>>(
        static_cast<uint4 *>(stream.out), static_cast<const uint4 *>(stream.a), count);
    return as_kernel(stream_copy);
}

Kernel launch_stream_triad(Stream stream, double bytes_in_flight_an_sm) {
    size_t padding_bytes = padding_for_loads_in_flight(bytes_in_flight_an_sm);
    size_t count = stream.bytes / sizeof(float4);
    stream_triad<<<blocks_for(count, TRIAD_THREADS), TRIAD_THREADS, padding_bytes>>>(
        static_cast<float4 *>(stream.out), static_cast<const float4 *>(stream.a),
        static_cast<const float4 *>(stream.b), count);
    return as_kernel(stream_triad);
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
