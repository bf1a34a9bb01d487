// When does an array repay its fill? A 3D texture needs a CUDA array, whose layout is hidden.
//
// cudaMemcpy3D can fill one, and so can a kernel, through a surface. A surface's x counts bytes,
// and one write may cover several texels.
#include "kernels/texture/fill.h"

#include <membench/reference.cuh>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256;

template <typename Unit> __device__ Unit read_row(const Filling &filling, uint3 at) {
    size_t row = size_t{at.z} * filling.size.y + at.y;
    return row_at(static_cast<const Unit *>(filling.rows), filling.pitch_bytes, row)[at.x];
}

template <typename Unit> __device__ void write_array(const Filling &filling, uint3 at, Unit unit) {
    surf3Dwrite(unit, filling.surface, at.x * sizeof unit, at.y, at.z);
}

// A thread takes several slices, so that enough of its small loads are in flight.
constexpr unsigned SLICES = 8;

template <typename Texel> __global__ void __launch_bounds__(THREADS) write_texels(Filling filling) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= filling.size.x || y >= filling.size.y) {
        return;
    }
    auto place = [&](unsigned i) {
        return uint3{x, y, min(blockIdx.z * SLICES + i, filling.size.z - 1)};
    };
    Texel texels[SLICES];
    for (unsigned i = 0; i < SLICES; i++) {
        texels[i] = read_row<Texel>(filling, place(i));
    }
#pragma unroll // or else the texels go to local memory
    for (unsigned i = 0; i < SLICES; i++) {
        if (blockIdx.z * SLICES + i < filling.size.z) {
            write_array(filling, place(i), texels[i]);
        }
    }
}

// The end of a row may not fill 16 bytes, and is then written texel by texel.
template <typename Texel> __global__ void __launch_bounds__(THREADS) write_chunks(Filling filling) {
    constexpr unsigned CHUNK_TEXELS = sizeof(uint4) / sizeof(Texel);
    uint3 at = {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    if (at.y >= filling.size.y || at.z >= filling.size.z) {
        return;
    }
    if ((at.x + 1) * CHUNK_TEXELS <= filling.size.x) {
        write_array(filling, at, read_row<uint4>(filling, at));
        return;
    }
    for (at.x *= CHUNK_TEXELS; at.x < filling.size.x; at.x++) {
        write_array(filling, at, read_row<Texel>(filling, at));
    }
}

// --- Checks ---

__global__ void write_poison(Filling filling) {
    unsigned y = blockIdx.x * blockDim.y + threadIdx.y;
    unsigned row_bytes = y < filling.size.y ? filling.size.x * filling.texel_bytes : 0;
    for (unsigned x = threadIdx.x; x < row_bytes / sizeof(uint4); x += blockDim.x) {
        write_array(filling, {x, y, blockIdx.y}, uint4{~0U, ~0U, ~0U, ~0U});
    }
    for (unsigned x = row_bytes / 16 * 16 + threadIdx.x; x < row_bytes; x += blockDim.x) {
        write_array(filling, {x, y, blockIdx.y}, uint8_t{0xFF});
    }
}

template <typename Texel> struct IsCopied {
    Filling filling;
    __device__ bool operator()(size_t i) const {
        unsigned line = i / filling.size.x;
        uint3 at = {static_cast<unsigned>(i - size_t{line} * filling.size.x), line % filling.size.y,
                    line / filling.size.y};
        return surf3Dread<Texel>(filling.surface, at.x * sizeof(Texel), at.y, at.z) ==
               read_row<Texel>(filling, at);
    }
};

// Calls `use` with an integer of the texel's size.
template <typename Use> auto with_texel(const Filling &filling, Use use) {
    return filling.texel_bytes == 4   ? use(uint32_t{})
           : filling.texel_bytes == 2 ? use(uint16_t{})
                                      : use(uint8_t{});
}

} // namespace

MbKernel launch_fill(Filling filling, bool is_wide, unsigned row_threads, unsigned slices,
                     cudaStream_t stream) {
    auto kernel = with_texel(filling, [&](auto texel) {
        return is_wide ? write_chunks<decltype(texel)> : write_texels<decltype(texel)>;
    });
    dim3 block(row_threads, THREADS / row_threads / slices, slices);
    dim3 grid(blocks_for(is_wide ? filling.pitch_bytes / sizeof(uint4) : filling.size.x, block.x),
              blocks_for(filling.size.y, block.y),
              blocks_for(filling.size.z, is_wide ? slices : SLICES));
    kernel<<<grid, block, 0, stream>>>(filling);
    return as_kernel(kernel);
}

void poison_array(Filling filling, cudaStream_t stream) {
    dim3 block(8, THREADS / 8);
    write_poison<<<dim3(blocks_for(filling.size.y, block.y), filling.size.z), block, 0, stream>>>(
        filling);
}

MbMismatches check_array(Filling filling) {
    return with_texel(filling, [&](auto texel) {
        return count_mismatches(size_t{filling.size.x} * filling.size.y * filling.size.z,
                                IsCopied<decltype(texel)>{filling});
    });
}
