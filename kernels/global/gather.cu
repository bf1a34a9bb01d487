// How wide must a randomly placed row be for full bandwidth, as in an embedding lookup?
//
// The work is divided by pieces of the packed array, and not by rows. Neighbouring threads then
// share a row, and every thread is busy at any width. The index and the piece are two trips to
// memory, one after the other, so a thread makes each trip for all of its pieces at once.
//   words        A thread moves one word.
//   words-tuned  It moves several.
//   vectors      It moves pieces of 16 bytes.
//   thrust       See gather_thrust.cu.
#include "kernels/global/gather.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

// Where piece `at` of the packed array lies in the table. A row has `width` pieces.
__device__ size_t place_in_table(const uint32_t *indices, unsigned at, unsigned width) {
    return size_t{indices[at / width]} * width + at % width;
}

// `count` is the number of pieces in `packed`.
template <typename Piece, unsigned PIECES>
__global__ void gather_rows(Piece *__restrict__ packed, const Piece *__restrict__ table,
                            const uint32_t *__restrict__ indices, unsigned count, unsigned width) {
    unsigned first = blockIdx.x * PIECES * blockDim.x + threadIdx.x;
    Piece pieces[PIECES];
#pragma unroll
    for (unsigned i = 0; i < PIECES; i++) {
        // Past the end, a thread repeats the last piece: a branch would keep the loads apart.
        unsigned at = min(first + i * blockDim.x, count - 1);
        pieces[i] = table[place_in_table(indices, at, width)];
    }
#pragma unroll
    for (unsigned i = 0; i < PIECES; i++) {
        unsigned at = min(first + i * blockDim.x, count - 1);
        packed[at] = pieces[i];
    }
}

// No two indices may be equal.
template <typename Piece, unsigned PIECES>
__global__ void scatter_rows(Piece *__restrict__ table, const Piece *__restrict__ packed,
                             const uint32_t *__restrict__ indices, unsigned count, unsigned width) {
    unsigned first = blockIdx.x * PIECES * blockDim.x + threadIdx.x;
    Piece pieces[PIECES];
    size_t targets[PIECES];
#pragma unroll
    for (unsigned i = 0; i < PIECES; i++) {
        unsigned at = min(first + i * blockDim.x, count - 1);
        pieces[i] = packed[at];
        targets[i] = place_in_table(indices, at, width);
    }
#pragma unroll
    for (unsigned i = 0; i < PIECES; i++) {
        table[targets[i]] = pieces[i];
    }
}

template <typename Piece, unsigned PIECES>
MbKernel launch_with(RowCopy copy, unsigned threads, cudaStream_t stream) {
    auto kernel = copy.scatters ? scatter_rows<Piece, PIECES> : gather_rows<Piece, PIECES>;
    auto *table = static_cast<Piece *>(copy.table), *packed = static_cast<Piece *>(copy.packed);
    unsigned width = copy.row_bytes / sizeof(Piece), count = copy.packed_rows * width;
    kernel<<<blocks_for(count, threads * PIECES), threads, 0, stream>>>(
        copy.scatters ? table : packed, copy.scatters ? packed : table, copy.indices, count, width);
    return as_kernel(kernel);
}

// A Feistel network permutes the numbers of 2 * half_bits bits. To apply it until the result is
// below `limit` permutes the numbers below `limit`.
__device__ uint32_t shuffled(uint32_t number, uint32_t limit, uint32_t seed) {
    unsigned half_bits = (33 - __clz(limit)) / 2, mask = (1U << half_bits) - 1;
    do {
        for (unsigned round = 0; round < 4; round++) {
            uint32_t high = number >> half_bits, low = number & mask;
            number = low << half_bits | (high ^ (mb_random_bits(seed + round, low) & mask));
        }
    } while (number >= limit);
    return number;
}

} // namespace

MbKernel launch_row_copy(RowCopy copy, RowCopyShape shape, cudaStream_t stream) {
    if (shape.piece_bytes == sizeof(uint4)) {
        return with_constant<1, 2>(shape.pieces, [&](auto pieces) {
            return launch_with<uint4, pieces>(copy, shape.threads, stream);
        });
    }
    return with_constant<1, 4, 8>(shape.pieces, [&](auto pieces) {
        return launch_with<uint32_t, pieces>(copy, shape.threads, stream);
    });
}

void draw_rows(uint32_t *indices, uint32_t count, uint32_t table_rows, uint32_t seed) {
    for_each_index(count, [=] __device__(size_t i) { indices[i] = shuffled(i, table_rows, seed); });
}

MbMismatches check_row_copy(RowCopy copy, uint32_t seed) {
    auto *table = static_cast<const uint32_t *>(copy.table);
    auto *packed = static_cast<const uint32_t *>(copy.packed);
    size_t row_words = copy.row_bytes / sizeof(uint32_t), words = copy.packed_rows * row_words;
    MbMismatches found = count_mismatches(words, [=] __device__(size_t i) {
        size_t in_table = copy.indices[i / row_words] * row_words + i % row_words;
        return copy.scatters ? table[in_table] == mb_input_word(seed, i)
                             : packed[i] == mb_input_word(seed, in_table);
    });
    if (copy.scatters && !found.wrong) {
        uint32_t written = wrapping_sum(copy.table_rows * row_words / 4, [=] __device__(size_t i) {
            uint4 four = reinterpret_cast<const uint4 *>(table)[i];
            return (four.x != ~0U) + (four.y != ~0U) + (four.z != ~0U) + (four.w != ~0U);
        });
        found.wrong = written - words;
    }
    return found;
}
