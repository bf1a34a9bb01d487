// What does it cost when neighbouring threads do not read neighbouring words?
//
// Memory moves in 32-byte sectors. A warp pays for every sector that it touches, however little of
// it is used.
#include "kernels/global/stride.h"

#include <membench/device.cuh>

using namespace membench;

namespace {

template <unsigned READS_IN_FLIGHT>
__global__ void strided_read(const uint32_t *__restrict__ words, size_t count, unsigned stride,
                             uint32_t *checksum) {
    size_t first = size_t{blockIdx.x} * blockDim.x * READS_IN_FLIGHT + threadIdx.x;
    uint32_t sum = 0;
#pragma unroll
    for (unsigned i = 0; i < READS_IN_FLIGHT; i++) {
        size_t element = first + i * blockDim.x;
        sum += element < count ? words[element * stride] : 0;
    }
    add_to_checksum(checksum, sum);
}

} // namespace

MbKernel launch_strided_read(const uint32_t *words, size_t count, unsigned stride,
                             uint32_t *checksum, unsigned threads, unsigned reads,
                             cudaStream_t stream) {
    auto kernel = with_constant<1, 4, 16>(reads, [](auto n) { return strided_read<n>; });
    kernel<<<blocks_for(count, threads * reads), threads, 0, stream>>>(words, count, stride,
                                                                       checksum);
    return as_kernel(kernel);
}
