// How should I backproject? Each kernel here adds up a cone-beam scan's views for each voxel.
//
// A thread owns a short column of voxels along z, and keeps their sums in registers. The column's
// image in a view is a vertical line, so one division serves all its voxels. The kernels differ in
// how they take the bilinear samples along that line: from a texture, by loads, or from a copy in
// shared memory of what the block can see.
//
// If voxel and source are both turned about the axis, the voxel's image stays where it is. So one
// texel can hold two or four views, and one sample then serves as many voxels.
#include "kernels/texture/backproject.h"

#include "kernels/common/mbarrier.cuh"
#include "kernels/texture/filtering.cuh"

#include <cudaTypedefs.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

using namespace membench;

namespace {

constexpr unsigned THREADS = 256, BLOCK_SIDE = 16;

// --- Texels ---

struct alignas(8) Half4 {
    __half2 low, high;
};

template <typename Texel> constexpr unsigned CHANNELS = sizeof(Texel) / sizeof(float);
template <> constexpr unsigned CHANNELS<Half4> = 4;

// Channels that a texel lacks are never used, and cost nothing.
__device__ float4 values_of(float2 texel) {
    return {texel.x, texel.y};
}

__device__ float4 values_of(Half4 texel) {
    return {__low2float(texel.low), __high2float(texel.low), __low2float(texel.high),
            __high2float(texel.high)};
}

// As one access, which the compiler would split for a struct of halves.
template <typename Texel> __device__ Texel read(const Texel *texel) {
    if constexpr (std::is_same_v<Texel, Half4>) {
        uint2 bits = *reinterpret_cast<const uint2 *>(texel);
        return {reinterpret_cast<__half2 &>(bits.x), reinterpret_cast<__half2 &>(bits.y)};
    } else {
        return *texel;
    }
}

__device__ void add_weighted(float4 &sum, float weight, float4 values) {
    sum = {fmaf(weight, values.x, sum.x), fmaf(weight, values.y, sum.y),
           fmaf(weight, values.z, sum.z), fmaf(weight, values.w, sum.w)};
}

// --- Geometry ---

// A thread's voxels, which are `z_step` apart. Those below `first_own_z` are another's to store.
struct Voxels {
    unsigned x, y, z, z_step, first_own_z;
};

// Where those voxels fall on the detector, in texture coordinates.
struct Line {
    float u, first_v, v_step, weight;

    __device__ float v(unsigned slice) const {
        return fmaf(slice, v_step, first_v);
    }
};

__device__ Line project(const Scan &scan, Voxels voxels, unsigned view) {
    float2 source = __ldg(scan.directions + view);
    float middle = 0.5F * (scan.width - 1), detector_middle = 0.5F * scan.detector;
    float x = voxels.x - middle, y = voxels.y - middle;
    float magnification =
        __fdividef(scan.source_distance, scan.source_distance - x * source.x - y * source.y);
    float scale = magnification * scan.pixels_per_voxel;
    return {fmaf(scale, y * source.x - x * source.y, detector_middle),
            fmaf(scale, voxels.z - middle, detector_middle), scale * voxels.z_step,
            magnification * magnification};
}

// Threads cover all of a slice, half of it or a quarter. Turns of that part give the rest.
__host__ __device__ uint2 covered_part(const Scan &scan, unsigned channels) {
    return {channels == 4 ? scan.width / 2 : scan.width,
            channels == 1 ? scan.width : scan.width / 2};
}

// Column (x, y) of this block. Beyond the edge, threads repeat the work of others.
template <typename Texel, unsigned SLICES>
__device__ Voxels column_of_block(const Scan &scan, unsigned x, unsigned y) {
    uint2 part = covered_part(scan, CHANNELS<Texel>);
    return {min(blockIdx.x * BLOCK_SIDE + x, part.x - 1),
            min(blockIdx.y * BLOCK_SIDE + y, part.y - 1),
            min(blockIdx.z * SLICES, scan.width - SLICES), 1, blockIdx.z * SLICES};
}

// In Morton order: 4 lanes form a square, as the texture unit likes, and so do 16.
template <typename Texel, unsigned SLICES> __device__ Voxels own_column(const Scan &scan) {
    auto even_bits = [](unsigned n) {
        return (n & 1) | (n >> 1 & 2) | (n >> 2 & 4) | (n >> 3 & 8);
    };
    return column_of_block<Texel, SLICES>(scan, even_bits(threadIdx.x), even_bits(threadIdx.x / 2));
}

// --- The loop that all methods share ---

// Calls add_view(view, layer, line, sums) for each view, and stores the sums. Each pass through the
// layers looks from a turn further on, so each channel then belongs to the voxel a turn further
// back.
template <typename Texel, unsigned SLICES, bool IS_Z_FASTEST = false, typename AddView>
__device__ void sum_views(const Scan &scan, Voxels voxels, AddView add_view) {
    float4 sums[SLICES] = {};
#pragma unroll 1
    for (unsigned view = 0; view < scan.views;) {
#pragma unroll 1
        for (unsigned layer = 0; layer < scan.layers; layer++, view++) {
            add_view(view, layer, project(scan, voxels, view), sums);
        }
        for (float4 &sum : sums) {
            sum = CHANNELS<Texel> == 4   ? float4{sum.w, sum.x, sum.y, sum.z}
                  : CHANNELS<Texel> == 2 ? float4{sum.y, sum.x}
                                         : sum;
        }
    }
    size_t width = scan.width;
    unsigned x = voxels.x, y = voxels.y, last = scan.width - 1;
#pragma unroll
    for (unsigned channel = 0; channel < CHANNELS<Texel>; channel++) {
        float *column = scan.volume + (y * width + x) * (IS_Z_FASTEST ? width : 1);
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            unsigned z = voxels.z + slice * voxels.z_step;
            float values[] = {sums[slice].x, sums[slice].y, sums[slice].z, sums[slice].w};
            if (z >= voxels.first_own_z && z <= last) {
                column[IS_Z_FASTEST ? z : z * width * width] = values[channel];
            }
        }
        uint2 turned = CHANNELS<Texel> == 4 ? uint2{last - y, x} : uint2{last - x, last - y};
        x = turned.x;
        y = turned.y;
    }
}

// --- Textures ---

// The fetch also filters between two views, although one has no weight.
template <typename Texel, unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_by_tex3d(Scan scan) {
    auto add_view = [&](unsigned, unsigned layer, Line line, float4 *sums) {
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            add_weighted(sums[slice], line.weight,
                         tex3D<float4>(scan.texture, line.u, line.v(slice), layer + 0.5F));
        }
    };
    sum_views<Texel, SLICES>(scan, own_column<Texel, SLICES>(scan), add_view);
}

template <typename Texel, unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_by_layer(Scan scan) {
    auto add_view = [&](unsigned, unsigned layer, Line line, float4 *sums) {
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            add_weighted(sums[slice], line.weight,
                         tex2DLayered<float4>(scan.texture, line.u, line.v(slice), layer));
        }
    };
    sum_views<Texel, SLICES>(scan, own_column<Texel, SLICES>(scan), add_view);
}

// A gather gives one channel, so packing would gain nothing.
template <unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_by_gather(Scan scan) {
    auto add_view = [&](unsigned, unsigned layer, Line line, float4 *sums) {
        Between u = between_texels(line.u);
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            Between v = between_texels(line.v(slice));
            Square square = gather_from_layer(scan.texture, u, v, layer);
            sums[slice].x += line.weight * square.at(u.fraction, v.fraction);
        }
    };
    sum_views<float, SLICES>(scan, own_column<float, SLICES>(scan), add_view);
}

// --- Loads ---

// Hides how a number was made. The compiler would otherwise add its terms again in each access.
__device__ unsigned computed_once(unsigned number) {
    asm("" : "+r"(number));
    return number;
}

// Adds a sample between two texels of the line's left column, and two of its right one. The weights
// of the columns hold for the whole line.
template <typename Texel>
__device__ void add_sample(float4 &sum, Line line, float right, float down, Texel upper_left,
                           Texel lower_left, Texel upper_right, Texel lower_right) {
    auto add_column = [&](float weight, Texel upper, Texel lower) {
        if constexpr (CHANNELS<Texel> == 1) {
            sum.x = fmaf(weight, mix(upper, lower, down), sum.x);
        } else { // weights that all channels share take fewer instructions
            add_weighted(sum, weight - weight * down, values_of(upper));
            add_weighted(sum, weight * down, values_of(lower));
        }
    };
    add_column(line.weight * (1 - right), upper_left, lower_left);
    add_column(line.weight * right, upper_right, lower_right);
}

template <typename Texel, unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_by_loads(Scan scan) {
    const auto *texels = static_cast<const Texel *>(scan.texels);
    auto add_view = [&](unsigned, unsigned layer, Line line, float4 *sums) {
        Between u = between_texels(line.u);
        unsigned column =
            computed_once((layer * scan.detector - INDEX_BIAS) * scan.pitch + u.index);
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            Between v = between_texels(line.v(slice));
            unsigned first = column + v.biased_index * scan.pitch;
            const Texel *upper = texels + first, *lower = texels + (first + scan.pitch);
            add_sample(sums[slice], line, u.fraction, v.fraction, read(upper), read(lower),
                       read(upper + 1), read(lower + 1));
        }
    };
    sum_views<Texel, SLICES>(scan, own_column<Texel, SLICES>(scan), add_view);
}

// A warp takes one long column, and the views have v as their fastest index, so that its lanes read
// neighbouring texels. For their stores to coalesce, the volume must have z fastest.
constexpr unsigned TRANSPOSED_WIDTH = 4, TRANSPOSED_HEIGHT = THREADS / WARP / TRANSPOSED_WIDTH;

template <typename Texel, unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_transposed(Scan scan) {
    const auto *texels = static_cast<const Texel *>(scan.texels);
    uint2 part = covered_part(scan, CHANNELS<Texel>);
    unsigned warp = threadIdx.x / WARP;
    Voxels voxels = {min(blockIdx.x * TRANSPOSED_WIDTH + warp % TRANSPOSED_WIDTH, part.x - 1),
                     min(blockIdx.y * TRANSPOSED_HEIGHT + warp / TRANSPOSED_WIDTH, part.y - 1),
                     blockIdx.z * SLICES * WARP + threadIdx.x % WARP, WARP, 0};
    auto add_view = [&](unsigned, unsigned layer, Line line, float4 *sums) {
        Between u = between_texels(line.u);
        unsigned column =
            computed_once((layer * scan.detector + u.index) * scan.pitch - INDEX_BIAS);
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            Between v = between_texels(fminf(line.v(slice), scan.detector - 1));
            const Texel *left = texels + (column + v.biased_index),
                        *right = texels + (column + scan.pitch + v.biased_index);
            add_sample(sums[slice], line, u.fraction, v.fraction, read(left), read(left + 1),
                       read(right), read(right + 1));
        }
    };
    sum_views<Texel, SLICES, true>(scan, voxels, add_view);
}

// --- Shared memory ---

constexpr unsigned CHUNK_BYTES = 16, BOX_ROWS = 8;
[[maybe_unused]] constexpr unsigned VIEWS_IN_HALVES = 8;

// The texels of a view that a block can see. It starts at a whole chunk.
struct alignas(8) Window {
    uint16_t column, row, chunks, rows;
};

// The room for the largest window. Shared memory holds two such tiles, and then each view's Window.
struct Tile {
    unsigned pitch, rows;
};

Tile tile_for(const Scan &scan, unsigned slices) {
    double magnification = largest_magnification(scan), diagonal = (BLOCK_SIDE - 1) * M_SQRT2;
    double scale = magnification * scan.pixels_per_voxel;
    // The source sees the block's near and far edge at different heights, and the outer blocks at a
    // slant of up to 21 degrees.
    double height =
        scale * (slices - 1 + scan.width / 2.0 * diagonal * magnification / scan.source_distance);
    unsigned columns = static_cast<unsigned>(scale * diagonal * 1.07) + 6;
    // A pitch of 8 more than a multiple of 16 keeps a warp's rows in different banks.
    return {(columns + 7) / 16 * 16 + 8,
            blocks_for(static_cast<unsigned>(height) + 4, BOX_ROWS) * BOX_ROWS};
}

// The image of a box lies between those of its corners.
template <typename Texel, unsigned SLICES>
__device__ void find_windows(const Scan &scan, Window *windows) {
    constexpr unsigned CHUNK = CHUNK_BYTES / sizeof(Texel), LAST = BLOCK_SIDE - 1;
    constexpr float ROUNDING = 0.02F;
    for (unsigned view = threadIdx.x; view < scan.views; view += THREADS) {
        float2 low = {INFINITY, INFINITY}, high = {0, 0};
        for (unsigned corner = 0; corner < 4; corner++) {
            Line line = project(
                scan, column_of_block<Texel, SLICES>(scan, corner % 2 * LAST, corner / 2 * LAST),
                view);
            low = {fminf(low.x, line.u), fminf(low.y, line.v(0))};
            high = {fmaxf(high.x, line.u), fmaxf(high.y, line.v(SLICES - 1))};
        }
        uint16_t column = between_texels(low.x - ROUNDING).index / CHUNK * CHUNK;
        uint16_t row = between_texels(low.y - ROUNDING).index;
        uint16_t chunks = (between_texels(high.x + ROUNDING).index + 1 - column) / CHUNK + 1;
        uint16_t rows = between_texels(high.y + ROUNDING).index + 2 - row;
        windows[view] = {column, row, chunks, rows};
    }
    __syncthreads();
}

// All threads call this. It uses cp.async where the GPU has it.
template <typename Texel>
__device__ void start_copy(const Scan &scan, unsigned layer, Window window, Texel *tile,
                           unsigned pitch) {
    constexpr unsigned CHUNK = CHUNK_BYTES / sizeof(Texel), ROW_THREADS = 2 * sizeof(Texel);
    const Texel *corner = static_cast<const Texel *>(scan.texels) +
                          (size_t{layer} * scan.detector + window.row) * scan.pitch + window.column;
#pragma unroll 1
    for (unsigned row = threadIdx.x / ROW_THREADS; row < window.rows;
         row += THREADS / ROW_THREADS) {
#pragma unroll 1
        for (unsigned chunk = threadIdx.x % ROW_THREADS; chunk < window.chunks;
             chunk += ROW_THREADS) {
            __pipeline_memcpy_async(tile + row * pitch + chunk * CHUNK,
                                    corner + (row * scan.pitch + chunk * CHUNK), CHUNK_BYTES);
        }
    }
    __pipeline_commit();
}

// A column of a tile, in which a row is found by one multiply-add.
template <typename Texel> struct TileColumn {
    unsigned start, pitch_bytes;

    __device__ TileColumn(const Texel *tile, unsigned pitch, Window window, Between u)
        : pitch_bytes(pitch * sizeof(Texel)) {
        start = computed_once(shared_address(tile) + (u.index - window.column) * sizeof(Texel) -
                              (INDEX_BIAS + window.row) * pitch_bytes);
    }

    __device__ const Texel *at(Between v, unsigned rows_down) const {
        unsigned address = start + v.biased_index * pitch_bytes + rows_down * pitch_bytes;
        return static_cast<const Texel *>(__cvta_shared_to_generic(address));
    }
};

template <typename Texel, unsigned SLICES>
__device__ void add_from_tile(const Texel *tile, unsigned pitch, Window window, Line line,
                              float4 *sums) {
    Between u = between_texels(line.u);
    TileColumn column(tile, pitch, window, u);
#pragma unroll
    for (unsigned slice = 0; slice < SLICES; slice++) {
        Between v = between_texels(line.v(slice));
        const Texel *upper = column.at(v, 0), *lower = column.at(v, 1);
        add_sample(sums[slice], line, u.fraction, v.fraction, read(upper), read(lower),
                   read(upper + 1), read(lower + 1));
    }
}

// Filters and adds in halves, two channels in each instruction. Such sums soon lose bits, so they
// must be moved to the floats after a few views.
template <unsigned SLICES>
__device__ void add_halves_from_tile(const Half4 *tile, unsigned pitch, Window window, Line line,
                                     Half4 *sums) {
    Between u = between_texels(line.u);
    TileColumn column(tile, pitch, window, u);
    __half2 weights = __floats2half2_rn(line.weight * (1 - u.fraction), line.weight * u.fraction);
#pragma unroll
    for (unsigned slice = 0; slice < SLICES; slice++) {
        Between v = between_texels(line.v(slice));
        auto add = [&](__half2 weight, Half4 texel) {
            sums[slice] = {__hfma2(weight, texel.low, sums[slice].low),
                           __hfma2(weight, texel.high, sums[slice].high)};
        };
        __half2 lower = weights * __float2half2_rn(v.fraction), upper = weights - lower;
        add(__low2half2(upper), read(column.at(v, 0)));
        add(__high2half2(upper), read(column.at(v, 0) + 1));
        add(__low2half2(lower), read(column.at(v, 1)));
        add(__high2half2(lower), read(column.at(v, 1) + 1));
    }
}

// One tile is copied while the other is read. One barrier per view says both that this tile has
// arrived, and that the last was read.
template <typename Texel, unsigned SLICES>
__global__ void __launch_bounds__(THREADS) backproject_in_shared(Scan scan, Tile tile) {
    extern __shared__ __align__(128) char memory[];
    auto tile_of = [&](unsigned n) {
        return reinterpret_cast<Texel *>(memory) + n * tile.pitch * tile.rows;
    };
    auto *windows = reinterpret_cast<Window *>(tile_of(2));
    find_windows<Texel, SLICES>(scan, windows);
    start_copy(scan, 0, windows[0], tile_of(0), tile.pitch);
    auto add_view = [&](unsigned view, unsigned layer, Line line, float4 *sums) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (view + 1 < scan.views) {
            start_copy(scan, layer + 1 < scan.layers ? layer + 1 : 0, windows[view + 1],
                       tile_of((view + 1) % 2), tile.pitch);
        }
        add_from_tile<Texel, SLICES>(tile_of(view % 2), tile.pitch, windows[view], line, sums);
    };
    sum_views<Texel, SLICES>(scan, own_column<Texel, SLICES>(scan), add_view);
}

#if __CUDA_ARCH__ >= 900
// One thread calls this. A box has a fixed size, so it takes as many low ones as the window needs.
template <typename Texel>
__device__ void start_tensor_copy(const CUtensorMap &map, unsigned first_row, Window window,
                                  Texel *tile, unsigned pitch, Barrier &arrived) {
    unsigned rows = (window.rows + BOX_ROWS - 1) / BOX_ROWS * BOX_ROWS;
    fence_for_bulk_copies();
    arrived.arrive_expecting(rows * pitch * sizeof(Texel));
#pragma unroll 1
    for (unsigned row = 0; row < rows; row += BOX_ROWS) {
        asm volatile("cp.async.bulk.tensor.2d." OWN_SHARED_MEMORY
                     ".global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
                         shared_address(tile + row * pitch)),
                     "l"(&map), "r"(unsigned{window.column}), "r"(first_row + window.row + row),
                     "r"(shared_address(&arrived))
                     : "memory");
    }
}
#endif

// As backproject_in_shared, but the Tensor Memory Accelerator makes the copies. Sums in halves take
// so many more registers that the kernel must ask for room for several blocks.
template <typename Texel, unsigned SLICES, bool FILTERS_IN_HALVES>
__global__ void __launch_bounds__(THREADS, FILTERS_IN_HALVES ? (SLICES < 16 ? 3 : 2) : 0)
    backproject_by_tensor_copy(Scan scan, Tile tile, const __grid_constant__ CUtensorMap map) {
#if __CUDA_ARCH__ >= 900
    extern __shared__ __align__(128) char memory[];
    __shared__ Barrier arrived[2];
    auto tile_of = [&](unsigned n) {
        return reinterpret_cast<Texel *>(memory) + n * tile.pitch * tile.rows;
    };
    auto *windows = reinterpret_cast<Window *>(tile_of(2));
    auto start = [&](unsigned view, unsigned layer) {
        if (threadIdx.x == 0 && view < scan.views) {
            start_tensor_copy(map, layer * scan.detector, windows[view], tile_of(view % 2),
                              tile.pitch, arrived[view % 2]);
        }
    };
    if (threadIdx.x < 2) {
        arrived[threadIdx.x].init(1);
        fence_for_bulk_copies();
    }
    find_windows<Texel, SLICES>(scan, windows);
    start(0, 0);
    [[maybe_unused]] Half4 recent[SLICES] = {};
    auto add_view = [&](unsigned view, unsigned layer, Line line, float4 *sums) {
        __syncthreads();
        start(view + 1, layer + 1 < scan.layers ? layer + 1 : 0);
        arrived[view % 2].wait(view / 2 % 2);
        if constexpr (FILTERS_IN_HALVES) {
            add_halves_from_tile<SLICES>(tile_of(view % 2), tile.pitch, windows[view], line,
                                         recent);
            if ((layer + 1) % VIEWS_IN_HALVES == 0 || layer + 1 == scan.layers) {
#pragma unroll
                for (unsigned slice = 0; slice < SLICES; slice++) {
                    add_weighted(sums[slice], 1, values_of(recent[slice]));
                    recent[slice] = {};
                }
            }
        } else {
            add_from_tile<Texel, SLICES>(tile_of(view % 2), tile.pitch, windows[view], line, sums);
        }
    };
    sum_views<Texel, SLICES>(scan, own_column<Texel, SLICES>(scan), add_view);
#endif
}

// --- Launching ---

// All layers are one tall image. Only the driver can make a tensor map.
bool make_tensor_map(CUtensorMap *map, const Scan &scan, Tile tile) {
    void *encode = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
    unsigned bytes = texel_bytes(scan.format);
    const cuuint64_t size[] = {scan.detector, size_t{scan.detector} * scan.layers};
    const cuuint64_t pitch_bytes[] = {size_t{scan.pitch} * bytes};
    const cuuint32_t box[] = {tile.pitch, BOX_ROWS}, steps[] = {1, 1};
    return encode &&
           reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
               map, bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32 : CU_TENSOR_MAP_DATA_TYPE_UINT64, 2,
               scan.texels, size, pitch_bytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
               CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

template <typename Texel, unsigned SLICES>
MbKernel launch_path(const Scan &scan, ViewPath path, cudaStream_t stream) {
    uint2 part = covered_part(scan, CHANNELS<Texel>);
    dim3 grid(blocks_for(part.x, BLOCK_SIDE), blocks_for(part.y, BLOCK_SIDE),
              blocks_for(scan.width, SLICES));
    size_t shared_bytes = backprojection_shared_bytes(scan, path, SLICES);
    auto launch = [&](auto kernel, auto... arguments) {
        allow_shared_bytes(kernel, shared_bytes);
        kernel<<<grid, THREADS, shared_bytes, stream>>>(scan, arguments...);
        return as_kernel(kernel);
    };
    Tile tile = tile_for(scan, SLICES);
    switch (path) {
    case VIEWS_BY_TEX3D:
        return launch(backproject_by_tex3d<Texel, SLICES>);
    case VIEWS_BY_LAYER:
        return launch(backproject_by_layer<Texel, SLICES>);
    case VIEWS_BY_GATHER:
        return launch(backproject_by_gather<SLICES>);
    case VIEWS_BY_LOADS:
        return launch(backproject_by_loads<Texel, SLICES>);
    case VIEWS_TRANSPOSED:
        grid = dim3(blocks_for(part.x, TRANSPOSED_WIDTH), blocks_for(part.y, TRANSPOSED_HEIGHT),
                    blocks_for(scan.width, SLICES * WARP));
        return launch(backproject_transposed<Texel, SLICES>);
    case VIEWS_IN_SHARED:
        return launch(backproject_in_shared<Texel, SLICES>, tile);
    default:
        CUtensorMap map;
        auto kernel = path == VIEWS_IN_SHARED_HALVES
                          ? backproject_by_tensor_copy<Texel, SLICES, std::is_same_v<Texel, Half4>>
                          : backproject_by_tensor_copy<Texel, SLICES, false>;
        return make_tensor_map(&map, scan, tile) ? launch(kernel, tile, map) : nullptr;
    }
}

} // namespace

size_t backprojection_shared_bytes(Scan scan, ViewPath path, unsigned slices) {
    Tile tile = tile_for(scan, slices);
    return path < VIEWS_IN_SHARED ? 0
                                  : 2 * size_t{tile.pitch} * tile.rows * texel_bytes(scan.format) +
                                        scan.views * sizeof(Window);
}

MbKernel launch_backprojection(Scan scan, ViewPath path, unsigned slices, cudaStream_t stream) {
    switch (scan.format.channels) {
    case 1:
        return with_constant<4, 8, 16, 32>(
            slices, [&](auto count) { return launch_path<float, count>(scan, path, stream); });
    case 2:
        return with_constant<4, 8, 16>(
            slices, [&](auto count) { return launch_path<float2, count>(scan, path, stream); });
    default:
        return with_constant<4, 8, 16>(
            slices, [&](auto count) { return launch_path<Half4, count>(scan, path, stream); });
    }
}
