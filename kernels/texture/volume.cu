// Should my volume be a texture? Each function sample_* here takes one trilinear sample.
//
// tex3D does it in one instruction, but with weights of eight bits. Two gathers fetch the same
// eight voxels, and leave the weights to the kernel. With loads, what counts is how many sectors a
// warp touches, so the layout must suit the way in which neighbouring threads cross the volume.
//   tex3D, gather  Fetches from a CUDA array.
//   global         Loads from packed rows. -padded, -z-fastest and -bricks are other layouts.
//   global-cells   Each cell stores its corners. It takes 8 times the memory, and is a reference.
#include "kernels/texture/volume.h"

#include "kernels/texture/filtering.cuh"

#include <membench/reference.cuh>

#include <cuda_fp16.h>

using namespace membench;

namespace {

__device__ float value_of(float voxel) {
    return voxel;
}

__device__ float value_of(__half voxel) {
    return __half2float(voxel);
}

// Puts the byte into the mantissa of 2^23, and scales it in one multiply-add. That is faster than a
// conversion.
__device__ float value_of(uint8_t voxel) {
    constexpr float SCALE = 1.0F / 255;
    return fmaf(__uint_as_float(__float_as_uint(0x1p23F) | voxel), SCALE, -0x1p23F * SCALE);
}

template <typename Voxel> __device__ float load(const Voxel *voxel) {
    return value_of(__ldg(voxel));
}

// --- The methods ---

__device__ float sample_by_tex3d(const Volume &volume, float3 at) {
    return tex3D<float>(volume.texture, at.x, at.y, at.z);
}

__device__ float sample_by_gathers(const Volume &volume, float3 at) {
    Between x = between_texels(at.x), y = between_texels(at.y), z = between_texels(at.z);
    Square front = gather_from_layer(volume.texture, x, y, z.index);
    Square back = gather_from_layer(volume.texture, x, y, z.index + 1);
    return mix(front.at(x.fraction, y.fraction), back.at(x.fraction, y.fraction), z.fraction);
}

template <typename Voxel> __device__ float sample_rows(const Volume &volume, float3 at) {
    Between x = between_texels(at.x), y = between_texels(at.y), z = between_texels(at.z);
    const Voxel *voxels = static_cast<const Voxel *>(volume.voxels);
    auto sample_slice = [&](unsigned first) {
        const Voxel *upper = voxels + first, *lower = voxels + (first + volume.row_stride);
        Square square = {load(upper), load(upper + 1), load(lower), load(lower + 1)};
        return square.at(x.fraction, y.fraction);
    };
    unsigned first = x.index + y.index * volume.row_stride + z.index * volume.slice_stride;
    return mix(sample_slice(first), sample_slice(first + volume.slice_stride), z.fraction);
}

// With z fastest. The CT rays of one detector column have the same x and y at each step, so a warp
// that takes them reads neighbouring voxels.
template <typename Voxel> __device__ float sample_columns(const Volume &volume, float3 at) {
    return sample_rows<Voxel>(volume, {at.z, at.x, at.y});
}

// An index is a sum of one term for each axis, so six terms give all eight corners.
template <typename Voxel> __device__ float sample_bricks(const Volume &volume, float3 at) {
    Between x = between_texels(at.x), y = between_texels(at.y), z = between_texels(at.z);
    auto terms = [](unsigned index, unsigned in_brick, unsigned between_bricks) {
        unsigned jump = between_bricks - BRICK_SIDE * in_brick;
        return uint2{index * in_brick + index / BRICK_SIDE * jump,
                     (index + 1) * in_brick + (index + 1) / BRICK_SIDE * jump};
    };
    uint2 xs = terms(x.index, 1, BRICK_VOXELS), ys = terms(y.index, BRICK_SIDE, volume.row_stride),
          zs = terms(z.index, BRICK_SIDE * BRICK_SIDE, volume.slice_stride);
    const Voxel *voxels = static_cast<const Voxel *>(volume.voxels);
    auto sample_slice = [&](unsigned first) {
        Square square = {load(voxels + (first + ys.x + xs.x)), load(voxels + (first + ys.x + xs.y)),
                         load(voxels + (first + ys.y + xs.x)),
                         load(voxels + (first + ys.y + xs.y))};
        return square.at(x.fraction, y.fraction);
    };
    return mix(sample_slice(zs.x), sample_slice(zs.y), z.fraction);
}

// Each cell stores all its corners: eight times the memory, and one or two loads.
template <typename Voxel> struct alignas(sizeof(Voxel) == 1 ? 8 : 16) Cell {
    Voxel corners[CELL_CORNERS];
};

template <typename Voxel> __device__ float sample_cells(const Volume &volume, float3 at) {
    Between x = between_texels(at.x), y = between_texels(at.y), z = between_texels(at.z);
    using Word = std::conditional_t<sizeof(Voxel) == 1, uint2, uint4>;
    unsigned index = x.index + y.index * volume.row_stride + z.index * volume.slice_stride;
    auto *stored = static_cast<const Cell<Voxel> *>(volume.voxels) + index;
    Word words[sizeof *stored / sizeof(Word)];
    for (unsigned i = 0; i < sizeof words / sizeof(Word); i++) {
        words[i] = __ldg(reinterpret_cast<const Word *>(stored) + i);
    }
    auto sample_slice = [&](const Voxel *four) {
        Square square = {value_of(four[0]), value_of(four[1]), value_of(four[2]),
                         value_of(four[3])};
        return square.at(x.fraction, y.fraction);
    };
    auto *corners = reinterpret_cast<const Voxel *>(words);
    return mix(sample_slice(corners), sample_slice(corners + 4), z.fraction);
}

using Sampler = float (*)(const Volume &, float3);

// --- The patterns ---

constexpr unsigned THREADS = 256, BLOCK_WARP_BITS = 3;
constexpr unsigned IN_FLIGHT = 4; // samples that a thread asks for together

// Left to itself, the compiler saves registers by using each load before it issues the next few.
// With room for 48, loads along CT rays are 15% faster.
#if __CUDA_ARCH__ == 750
constexpr unsigned BLOCKS_PER_SM = 4;
#else
constexpr unsigned BLOCKS_PER_SM = 5;
#endif

// A block's warps lie so that it is as nearly 16 columns wide as they allow.
__host__ __device__ WarpPatch warps_of_block(WarpPatch patch) {
    unsigned column_bits = patch.column_bits < 4 ? min(4 - patch.column_bits, BLOCK_WARP_BITS) : 0;
    return {column_bits, BLOCK_WARP_BITS - column_bits};
}

// A block takes one segment of its rays.
template <Sampler SAMPLE, bool STORES_EACH>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    follow_rays(Volume volume, Rays rays, WarpPatch patch, float *outputs) {
    WarpPatch warps = warps_of_block(patch);
    unsigned warp = threadIdx.x / WARP, segment = blockIdx.z % rays.segments;
    uint3 place = place_in_patch(patch, threadIdx.x % WARP);
    unsigned column = (blockIdx.x << warps.column_bits) + (warp & ((1 << warps.column_bits) - 1));
    unsigned row = (blockIdx.y << warps.row_bits) + (warp >> warps.column_bits);
    // Threads beyond the edge repeat the last ray.
    column = min((column << patch.column_bits) + place.x, rays.columns - 1);
    row = min((row << patch.row_bits) + place.y, rays.rows - 1);

    Ray ray = ray_at(rays, column, row);
    unsigned patch_lanes = 1 << (patch.column_bits + patch.row_bits);
    unsigned stride = WARP >> (patch.column_bits + patch.row_bits);
    unsigned step = segment * SEGMENT_STEPS + place.z, plane = rays.columns * rays.rows;
    unsigned end = min((segment + 1) * SEGMENT_STEPS, rays.steps);
    float distance = step, sum = 0;
    outputs += row * rays.columns + column;
#pragma unroll 1
    for (; step < end; step += IN_FLIGHT * stride) {
        float samples[IN_FLIGHT];
#pragma unroll
        for (float &sample : samples) {
            sample = SAMPLE(volume, moved(ray.start, distance, ray.step));
            distance += stride;
        }
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            if constexpr (STORES_EACH) {
                __stcs(outputs + (step + i * stride) * plane, samples[i]);
            }
            sum += samples[i];
        }
    }
    if constexpr (!STORES_EACH) {
        for (unsigned lanes = patch_lanes; lanes < WARP; lanes *= 2) {
            sum += __shfl_xor_sync(WHOLE_WARP, sum, lanes);
        }
        __stcs(outputs + segment * plane, sum);
    }
}

__device__ float3 random_point(const Rays &rays, size_t index) {
    uint64_t bits = mb_random_bits(rays.seed + 1, index);
    auto coordinate = [&](unsigned shift) {
        return fmaf(static_cast<unsigned>(bits >> shift) & 0x1FFFFF, rays.side * 0x1p-21F, 0.5F);
    };
    return {coordinate(0), coordinate(21), coordinate(42)};
}

template <Sampler SAMPLE>
__global__ void __launch_bounds__(THREADS) visit_points(Volume volume, Rays rays, float *outputs) {
    size_t segment = thread_index();
    if (segment < count_segments(rays)) {
        float sum = 0;
#pragma unroll IN_FLIGHT
        for (unsigned i = 0; i < rays.steps; i++) {
            sum += SAMPLE(volume, random_point(rays, segment * rays.steps + i));
        }
        outputs[segment] = sum;
    }
}

// --- Inputs and checks ---

// Calls `use` with a voxel of that type.
template <typename Use> auto with_voxel(ChannelType type, Use use) {
    return type == CHANNEL_F32   ? use(float{})
           : type == CHANNEL_F16 ? use(__half{})
                                 : use(uint8_t{});
}

// In the volume's type, but as a float.
__device__ float random_voxel(ChannelType type, uint32_t seed, size_t index) {
    uint64_t bits = mb_random_bits(seed, index);
    float fraction = static_cast<unsigned>(bits >> 40) * 0x1p-24F;
    return type == CHANNEL_F32   ? fraction
           : type == CHANNEL_F16 ? __half2float(__float2half(fraction))
                                 : static_cast<unsigned>(bits >> 56);
}

// Weighs the eight corners, which is another formula than the kernels'.
__device__ double exact_sample(const Volume &volume, uint32_t seed, float3 at) {
    double x = at.x - 0.5, y = at.y - 0.5, z = at.z - 0.5, sum = 0;
    uint3 first = {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
    for (unsigned corner = 0; corner < CELL_CORNERS; corner++) {
        unsigned i = first.x + corner % 2, j = first.y + corner / 2 % 2, k = first.z + corner / 4;
        sum += (1 - fabs(x - i)) * (1 - fabs(y - j)) * (1 - fabs(z - k)) *
               random_voxel(volume.type, seed, (size_t{k} * volume.width + j) * volume.width + i);
    }
    return volume.type == CHANNEL_U8 ? sum * (1.0 / 255) : sum;
}

// `ray` counts along the rows of the grid.
__device__ float3 place_of(const Rays &rays, unsigned ray, unsigned step) {
    if (rays.pattern == RANDOM_POINTS) {
        return random_point(rays, size_t{ray} * rays.steps + step);
    }
    Ray line = ray_at(rays, ray % rays.columns, ray / rays.columns);
    return moved(line.start, step, line.step);
}

// Samples are checked singly too, because the sum of a segment would hide the errors of its
// samples.
template <Sampler SAMPLE> struct ErrorOfSample {
    Volume volume;
    Rays rays;
    __device__ float operator()(size_t i) const {
        uint64_t bits = mb_random_bits(0, i);
        float3 at = place_of(rays, static_cast<uint32_t>(bits) % (rays.columns * rays.rows),
                             static_cast<uint32_t>(bits >> 32) % rays.steps);
        return static_cast<float>(SAMPLE(volume, at) - exact_sample(volume, rays.seed, at));
    }
};

template <typename Voxel> __global__ void rearrange(Volume to, const Voxel *rows) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z, last = to.width - 1;
    if (x > last || y > last || z > last) {
        return;
    }
    auto voxel = [&](unsigned corner) {
        unsigned line = min(z + corner / 4, last) * to.width + min(y + corner / 2 % 2, last);
        return rows[size_t{line} * to.width + min(x + corner % 2, last)];
    };
    if (to.layout == IN_CELLS) {
        static_cast<Cell<Voxel> *>(to.voxels)[voxel_index(to, x, y, z)] = {
            {voxel(0), voxel(1), voxel(2), voxel(3), voxel(4), voxel(5), voxel(6), voxel(7)}};
    } else {
        static_cast<Voxel *>(to.voxels)[voxel_index(to, x, y, z)] = voxel(0);
    }
}

template <Sampler SAMPLE> struct Method {
    static MbKernel launch(Volume volume, Rays rays, WarpPatch patch, float *outputs,
                           cudaStream_t stream) {
        if (rays.pattern == RANDOM_POINTS) {
            visit_points<SAMPLE><<<blocks_for(count_segments(rays), THREADS), THREADS, 0, stream>>>(
                volume, rays, outputs);
            return as_kernel(visit_points<SAMPLE>);
        }
        WarpPatch warps = warps_of_block(patch);
        dim3 grid(blocks_for(rays.columns, 1 << (patch.column_bits + warps.column_bits)),
                  blocks_for(rays.rows, 1 << (patch.row_bits + warps.row_bits)),
                  rays.segments * rays.laps);
        auto kernel =
            rays.pattern == ROTATION ? follow_rays<SAMPLE, true> : follow_rays<SAMPLE, false>;
        kernel<<<grid, THREADS, 0, stream>>>(volume, rays, patch, outputs);
        return as_kernel(kernel);
    }

    static float error(Volume volume, Rays rays) {
        return largest_error(1 << 18, ErrorOfSample<SAMPLE>{volume, rays});
    }
};

// Calls `use` with the Method of the volume's layout and type.
template <typename Use> auto with_method(const Volume &volume, Use use) {
    return with_voxel(volume.type, [&](auto voxel) {
        using Voxel = decltype(voxel);
        switch (volume.layout) {
        case BY_TEX3D:
            return use(Method<sample_by_tex3d>{});
        case BY_GATHERS:
            return use(Method<sample_by_gathers>{});
        case IN_COLUMNS:
            return use(Method<sample_columns<Voxel>>{});
        case IN_BRICKS:
            return use(Method<sample_bricks<Voxel>>{});
        case IN_CELLS:
            return use(Method<sample_cells<Voxel>>{});
        default:
            return use(Method<sample_rows<Voxel>>{});
        }
    });
}

} // namespace

MbKernel launch_sampling(Volume volume, Rays rays, WarpPatch patch, float *outputs,
                         cudaStream_t stream) {
    return with_method(
        volume, [&](auto method) { return method.launch(volume, rays, patch, outputs, stream); });
}

void fill_volume(Volume rows, uint32_t seed) {
    for_each_index(size_t{rows.slice_stride} * rows.width, [=] __device__(size_t i) {
        float voxel = random_voxel(rows.type, seed, i);
        if (rows.type == CHANNEL_F32) {
            static_cast<float *>(rows.voxels)[i] = voxel;
        } else if (rows.type == CHANNEL_F16) {
            static_cast<__half *>(rows.voxels)[i] = __float2half(voxel);
        } else {
            static_cast<uint8_t *>(rows.voxels)[i] = static_cast<uint8_t>(voxel);
        }
    });
}

void rearrange_volume(Volume to, Volume rows, cudaStream_t stream) {
    dim3 block = to.layout == IN_COLUMNS ? dim3(8, 1, 32) : dim3(16, 4, 4);
    dim3 grid(blocks_for(to.width, block.x), blocks_for(to.width, block.y),
              blocks_for(to.width, block.z));
    with_voxel(to.type, [&](auto voxel) {
        rearrange<<<grid, block, 0, stream>>>(to, static_cast<decltype(voxel) *>(rows.voxels));
    });
}

void write_exact_outputs(Volume volume, Rays rays, float *outputs) {
    for_each_index(count_segments(rays), [=] __device__(size_t segment) {
        size_t plane = size_t{rays.columns} * rays.rows;
        unsigned ray = segment % plane, first = segment / plane * SEGMENT_STEPS;
        double sum = 0;
        for (unsigned step = first; step < min(first + SEGMENT_STEPS, rays.steps); step++) {
            double sample = exact_sample(volume, rays.seed, place_of(rays, ray, step));
            sum += sample;
            if (rays.pattern == ROTATION) {
                outputs[step * plane + ray] = static_cast<float>(sample);
            }
        }
        if (rays.pattern != ROTATION) {
            outputs[segment] = static_cast<float>(sum);
        }
    });
}

float largest_sample_error(Volume volume, Rays rays) {
    return with_method(volume, [&](auto method) { return method.error(volume, rays); });
}

MbMismatches check_outputs(const float *outputs, const float *exact, size_t count,
                           float tolerance) {
    return count_mismatches(
        count, [=] __device__(size_t i) { return fabsf(outputs[i] - exact[i]) <= tolerance; });
}
