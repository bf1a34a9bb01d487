// What does it cost when neighbouring threads do not read neighbouring words?
//
// Memory moves in 32-byte sectors. A warp pays for every sector that it touches, however little of
// it is used.
#include "kernels/global/stride.h"

#include <membench/device.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;
constexpr unsigned READS_IN_FLIGHT = 16;

__global__ void strided_read(const uint32_t *__restrict__ words, size_t count, unsigned stride,
                             uint32_t *checksum) {
    size_t first = size_t{blockIdx.x} * THREADS * READS_IN_FLIGHT + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < READS_IN_FLIGHT; i++) {
        size_t element = first + i * THREADS;
        sum += element < count ? words[element * stride] : 0;
    }
    add_to_checksum(checksum, sum);
}

} // namespace

MbKernel launch_strided_read(const uint32_t *words, size_t count, unsigned stride,
                             uint32_t *checksum, cudaStream_t stream) {
    strided_read<<<blocks_for(count, THREADS * READS_IN_FLIGHT), THREADS, 0, stream>>>(
        words, count, stride, checksum);
    return as_kernel(strided_read);
}
