// Should records be an array of structures, or a structure of arrays?
//
// One thread works on each record. From columns, a warp's load is one line. From an array of
// records it is 32 separate words, which can lie in one bank of L1. DRAM then also delivers the
// neighbouring fields, whether they are used or not.
//   records          One load per field.
//   records-aligned  Loads of 16 bytes.
//   records-staged   The block first copies its records to shared memory.
//   columns          A structure of arrays.
#include "kernels/global/layout.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

template <unsigned USED> constexpr unsigned VECTORS = (USED + 3) / 4;

// A thread that reads few fields can take several records, to keep enough loads in flight. Threads
// past the end repeat the last record, because a branch would keep their loads apart.
template <unsigned RECORDS> __device__ unsigned record_number(unsigned nth, unsigned count) {
    return min((blockIdx.x * RECORDS + nth) * blockDim.x + threadIdx.x, count - 1);
}

// Stands for any work that needs a record's fields in one thread. They are `stride` words apart.
template <unsigned USED> __device__ uint32_t fold(const uint32_t *fields, unsigned stride) {
    uint32_t folded = 0;
#pragma unroll
    for (unsigned i = 0; i < USED; i++) {
        folded = folded * 31 + fields[i * stride];
    }
    return folded;
}

// The same with four fields per load, as the compiler reads a struct that is alignas(16).
template <unsigned USED> __device__ uint32_t fold(const uint4 *record) {
    uint32_t fields[4 * VECTORS<USED>];
#pragma unroll
    for (unsigned i = 0; i < VECTORS<USED>; i++) {
        uint4 four = record[i];
        memcpy(fields + 4 * i, &four, sizeof four);
    }
    return fold<USED>(fields, 1);
}

template <unsigned USED, unsigned RECORDS>
__global__ void fold_columns(const uint32_t *__restrict__ columns, unsigned count, unsigned pitch,
                             uint32_t *__restrict__ results) {
#pragma unroll
    for (unsigned i = 0; i < RECORDS; i++) {
        unsigned record = record_number<RECORDS>(i, count);
        results[record] = fold<USED>(columns + record, pitch);
    }
}

// A plain struct is aligned to 4 bytes, so each field is a load of its own.
template <unsigned USED, unsigned RECORDS>
__global__ void fold_records(const uint32_t *__restrict__ records, unsigned count, unsigned pitch,
                             uint32_t *__restrict__ results) {
#pragma unroll
    for (unsigned i = 0; i < RECORDS; i++) {
        unsigned record = record_number<RECORDS>(i, count);
        results[record] = fold<USED>(records + record * pitch, 1);
    }
}

template <unsigned USED, unsigned RECORDS>
__global__ void fold_aligned_records(const uint32_t *__restrict__ records, unsigned count,
                                     unsigned pitch, uint32_t *__restrict__ results) {
#pragma unroll
    for (unsigned i = 0; i < RECORDS; i++) {
        unsigned record = record_number<RECORDS>(i, count);
        results[record] = fold<USED>(reinterpret_cast<const uint4 *>(records + record * pitch));
    }
}

// An odd number of vectors per record keeps the threads' reads in different banks.
template <unsigned USED> constexpr unsigned TILE_PITCH = VECTORS<USED> | 1;

// The block copies the used part of its records to shared memory, with neighbouring threads on
// neighbouring vectors. Each thread then reads its own records from there.
template <unsigned USED, unsigned RECORDS>
__global__ void fold_staged_records(const uint32_t *__restrict__ records, unsigned count,
                                    unsigned pitch, uint32_t *__restrict__ results) {
    extern __shared__ uint4 tile[];
    unsigned first = blockIdx.x * RECORDS * blockDim.x;
#pragma unroll
    for (unsigned i = 0; i < RECORDS * VECTORS<USED>; i++) {
        unsigned at = i * blockDim.x + threadIdx.x;
        unsigned row = at / VECTORS<USED>, vector = at % VECTORS<USED>;
        const uint32_t *record = records + min(first + row, count - 1) * pitch;
        tile[row * TILE_PITCH<USED> + vector] = reinterpret_cast<const uint4 *>(record)[vector];
    }
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < RECORDS; i++) {
        unsigned row = i * blockDim.x + threadIdx.x;
        results[record_number<RECORDS>(i, count)] = fold<USED>(tile + row * TILE_PITCH<USED>);
    }
}

template <unsigned USED, unsigned RECORDS>
MbKernel launch_with(Layout layout, Records records, uint32_t *results, unsigned threads,
                     cudaStream_t stream) {
    auto kernel = layout == LAYOUT_RECORDS   ? fold_records<USED, RECORDS>
                  : layout == LAYOUT_ALIGNED ? fold_aligned_records<USED, RECORDS>
                  : layout == LAYOUT_STAGED  ? fold_staged_records<USED, RECORDS>
                                             : fold_columns<USED, RECORDS>;
    unsigned per_block = threads * RECORDS;
    size_t shared_bytes =
        layout == LAYOUT_STAGED ? per_block * TILE_PITCH<USED> * sizeof(uint4) : 0;
    kernel<<<blocks_for(records.count, per_block), threads, shared_bytes, stream>>>(
        records.words, records.count, records.pitch, results);
    return as_kernel(kernel);
}

} // namespace

MbKernel launch_fold(Layout layout, Records records, uint32_t *results, FoldShape shape,
                     cudaStream_t stream) {
    if (shape.records == 4) {
        return with_constant<1, 2, 4, 6>(records.used, [&](auto used) {
            return launch_with<used, 4>(layout, records, results, shape.threads, stream);
        });
    }
    return with_constant<1, 2, 4, 6, 8, 16, 24, 32, 64>(records.used, [&](auto used) {
        return launch_with<used, 1>(layout, records, results, shape.threads, stream);
    });
}

MbMismatches check_fold(Layout layout, Records records, const uint32_t *results, uint32_t seed) {
    return count_mismatches(records.count, [=] __device__(size_t record) {
        uint32_t expected = 0, weight = 1;
        for (size_t field = records.used; field-- > 0; weight *= 31) {
            size_t at = layout == LAYOUT_COLUMNS ? field * records.pitch + record
                                                 : record * records.pitch + field;
            expected += weight * mb_input_word(seed, at);
        }
        return results[record] == expected;
    });
}
