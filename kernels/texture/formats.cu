// Which texels and filters are free? This times nothing but fetches that hit in L1.
//
// The texture unit serves four lanes at a time. Coherent lanes form squares of neighbouring texels,
// as pixels do in graphics. Scattered ones each have a random place.
#include "kernels/texture/formats.h"

#include <membench/reference.cuh>

#include <cuda_fp16.h>

using namespace membench;

namespace {

// A gather gives the first channel of four texels. It gets the point at which they meet, because
// near a texel's centre the hardware's rounding decides which they are.
__device__ float4 fetch(cudaTextureObject_t texture, FetchKind kind, float3 at) {
    switch (kind) {
    case FETCH_TRILINEAR:
        return tex3D<float4>(texture, at.x, at.y, at.z);
    case FETCH_GATHER:
        return tex2Dgather<float4>(texture, rintf(at.x), rintf(at.y));
    default:
        return tex2D<float4>(texture, at.x, at.y);
    }
}

// A thread's places. They stay half a texel away from the edges.
struct Places {
    uint32_t state;
    float3 first, range;

    __device__ Places(const Fetches &fetches, unsigned thread) {
        constexpr float SPACING = 0.93F;
        unsigned lane = thread % WARP;
        state = mb_random_bits(fetches.seed + 1, fetches.is_scattered ? thread : thread / WARP);
        first = {0.51F, 0.51F, 0.51F};
        range = {fetches.size.x - 1.02F, fetches.size.y - 1.02F, fetches.size.z - 1.02F};
        if (!fetches.is_scattered) { // a patch of 8 by 4
            first.x = fmaf((lane & 1) + (lane >> 1 & 6), SPACING, first.x);
            first.y = fmaf((lane >> 1 & 1) + (lane >> 3 & 2), SPACING, first.y);
            range = {range.x - 7, range.y - 3, range.z};
        }
    }

    // A linear congruential generator, whose high bits become a float's mantissa.
    __device__ float next_fraction() {
        state = state * 1664525 + 1013904223;
        return __uint_as_float(state >> 9 | __float_as_uint(1)) - 1;
    }

    __device__ float3 next(FetchKind kind) {
        float x = fmaf(next_fraction(), range.x, first.x);
        float y = fmaf(next_fraction(), range.y, first.y);
        return {x, y, kind == FETCH_TRILINEAR ? fmaf(next_fraction(), range.z, first.z) : 0.5F};
    }
};

// The compiler would not fetch a channel that is never used.
template <FetchKind KIND, unsigned VALUES>
__global__ void __launch_bounds__(FETCH_THREADS) add_up_fetches(Fetches fetches) {
    const Places start(fetches, threadIdx.x);
    float4 sums = {};
    __syncthreads();
    long long began = clock64();
#pragma unroll 1
    for (unsigned lap = 0; lap < fetches.laps; lap++) {
        Places places = start;
        places.state += lap >> 30; // 0, which the compiler cannot know
#pragma unroll 8
        for (unsigned i = 0; i < FETCHES_PER_LAP; i++) {
            float4 values = fetch(fetches.texture, KIND, places.next(KIND));
            sums = {sums.x + values.x, sums.y + values.y, sums.z + values.z, sums.w + values.w};
        }
    }
    fetches.sums[thread_index()] =
        sums.x - (VALUES > 1 ? sums.y : 0) + (VALUES > 2 ? 0.5F * (sums.z - sums.w) : 0);
    __syncthreads();
    if (threadIdx.x == 0) {
        fetches.cycles[blockIdx.x] = clock64() - began;
    }
}

// --- Inputs and checks ---

__host__ __device__ unsigned values_per_fetch(const Fetches &fetches) {
    return fetches.kind == FETCH_GATHER ? 4 : fetches.format.channels;
}

__device__ uint64_t bits_of(const Fetches &fetches, unsigned texel, unsigned channel) {
    return mb_random_bits(fetches.seed, texel * fetches.format.channels + channel);
}

// BC5 stores each channel of 4 by 4 texels in 8 bytes: two values, and 3 bits for each texel that
// choose one of them or a step between. GPUs round the steps differently, so none is used here.
__device__ uint64_t compressed_block(const Fetches &fetches, unsigned block, unsigned channel) {
    return bits_of(fetches, block, channel) & (0x249249249249ULL << 16 | 0xFFFF);
}

__device__ float stored_value(const Fetches &fetches, uint3 at, unsigned channel) {
    if (fetches.format.type == CHANNEL_BC5) {
        uint64_t block =
            compressed_block(fetches, at.y / 4 * (fetches.size.x / 4) + at.x / 4, channel);
        unsigned choice = block >> (16 + 3 * (at.y % 4 * 4 + at.x % 4)) & 1;
        return static_cast<uint8_t>(block >> 8 * choice) / 255.0F;
    }
    uint64_t bits =
        bits_of(fetches, (at.z * fetches.size.y + at.y) * fetches.size.x + at.x, channel);
    float fraction = static_cast<unsigned>(bits >> 40) * 0x1p-24F;
    return fetches.format.type == CHANNEL_F32   ? fraction
           : fetches.format.type == CHANNEL_F16 ? __half2float(__float2half(fraction))
                                                : static_cast<unsigned>(bits >> 56) / 255.0F;
}

// Value `n` of a fetch.
__device__ double exact_value(const Fetches &fetches, float3 at, unsigned n) {
    auto texel = [](double x, double y, double z) {
        return uint3{static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
    };
    if (fetches.kind == FETCH_POINT) {
        return stored_value(fetches, texel(at.x, at.y, 0), n);
    }
    if (fetches.kind == FETCH_GATHER) { // lower left, lower right, upper right, upper left
        return stored_value(fetches, texel(rint(at.x) - (n % 3 == 0), rint(at.y) - n / 2, 0), 0);
    }
    double x = at.x - 0.5, y = at.y - 0.5, z = at.z - 0.5, sum = 0;
    for (unsigned corner = 0; corner < (fetches.kind == FETCH_TRILINEAR ? 8 : 4); corner++) {
        uint3 near = texel(x + corner % 2, y + corner / 2 % 2, z + corner / 4);
        sum += (1 - fabs(x - near.x)) * (1 - fabs(y - near.y)) * (1 - fabs(z - near.z)) *
               stored_value(fetches, near, n);
    }
    return sum;
}

__device__ float3 place_of(const Fetches &fetches, unsigned thread, unsigned number) {
    Places places(fetches, thread);
    while (number--) {
        places.next(fetches.kind);
    }
    return places.next(fetches.kind);
}

} // namespace

MbKernel launch_fetches(Fetches fetches, cudaStream_t stream) {
    auto kernel = with_constant<1, 2, 4>(values_per_fetch(fetches), [&](auto values) {
        return fetches.kind == FETCH_GATHER      ? add_up_fetches<FETCH_GATHER, 4>
               : fetches.kind == FETCH_TRILINEAR ? add_up_fetches<FETCH_TRILINEAR, values>
                                                 : add_up_fetches<FETCH_BILINEAR, values>;
    });
    kernel<<<fetches.blocks, FETCH_THREADS, 0, stream>>>(fetches);
    return as_kernel(kernel);
}

void fill_texels(Fetches fetches, void *rows) {
    unsigned channels = fetches.format.channels;
    unsigned count = fetches.size.x * fetches.size.y * fetches.size.z * channels;
    for_each_index(
        fetches.format.type == CHANNEL_BC5 ? count / 16 : count, [=] __device__(size_t i) {
            unsigned texel = i / channels, line = texel / fetches.size.x;
            float value = stored_value(
                fetches, {texel % fetches.size.x, line % fetches.size.y, line / fetches.size.y},
                i % channels);
            switch (fetches.format.type) {
            case CHANNEL_F32:
                static_cast<float *>(rows)[i] = value;
                break;
            case CHANNEL_F16:
                static_cast<__half *>(rows)[i] = __float2half(value);
                break;
            case CHANNEL_U8:
                static_cast<uint8_t *>(rows)[i] = __float2uint_rn(value * 255);
                break;
            default:
                static_cast<uint64_t *>(rows)[i] = compressed_block(fetches, texel, i % channels);
            }
        });
}

float largest_fetch_error(Fetches fetches) {
    unsigned values = values_per_fetch(fetches);
    return largest_error(FETCH_THREADS * FETCHES_PER_LAP * values, [=] __device__(size_t i) {
        unsigned n = i % values, place = i / values;
        float3 at = place_of(fetches, place % FETCH_THREADS, place / FETCH_THREADS);
        float4 found = fetch(fetches.texture, fetches.kind, at);
        return static_cast<float>((n == 0   ? found.x
                                   : n == 1 ? found.y
                                   : n == 2 ? found.z
                                            : found.w) -
                                  exact_value(fetches, at, n));
    });
}

// A warp works out one thread's sum, and holds that thread of every block against it.
float largest_lap_error(Fetches fetches) {
    static_assert(FETCHES_PER_LAP == WARP);
    return largest_error(FETCH_THREADS * WARP, [=] __device__(size_t i) {
        unsigned thread = i / WARP, lane = i % WARP;
        float3 at = place_of(fetches, thread, lane);
        double sum = 0;
        for (unsigned n = 0; n < values_per_fetch(fetches); n++) {
            sum += (n % 2 ? -1 : 1) * (n < 2 ? 1 : 0.5) * exact_value(fetches, at, n);
        }
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
        }
        float largest = 0;
        for (unsigned block = lane; block < fetches.blocks && !isnan(largest); block += WARP) {
            float error = fabs(fetches.sums[block * FETCH_THREADS + thread] / fetches.laps - sum);
            largest = error <= largest ? largest : error;
        }
        return largest;
    });
}
