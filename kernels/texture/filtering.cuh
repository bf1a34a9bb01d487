// The parts of a linear filter that is done by hand.
#pragma once

#include <membench/device.cuh>

constexpr unsigned INDEX_BIAS = 0x4B000000; // the bits of 2^23

// A texture coordinate, at which texel i has its centre at i + 0.5, as the texel before it and the
// share of the way to the next.
struct Between {
    unsigned index;
    float fraction;
    unsigned biased_index; // INDEX_BIAS more, which takes one instruction less
    float border;          // the coordinate at which those two texels meet
};

// Rounds down by an addition. A conversion would go to a unit with an eighth of the throughput.
__device__ inline Between between_texels(float coordinate) {
    constexpr float NO_FRACTION = 0x1p23F;
    float shifted = __fadd_rd(coordinate, NO_FRACTION - 0.5F);
    float centre = shifted - (NO_FRACTION - 0.5F);
    unsigned bits = __float_as_uint(shifted);
    return {bits - INDEX_BIAS, coordinate - centre, bits, centre + 0.5F};
}

__device__ inline float mix(float from, float to, float fraction) {
    return fmaf(fraction, to - from, from);
}

// Four neighbouring texels. Upper ones have the smaller y.
struct Square {
    float upper_left, upper_right, lower_left, lower_right;

    __device__ float at(float right, float down) const {
        return mix(mix(upper_left, upper_right, right), mix(lower_left, lower_right, right), down);
    }
};

// The first channel of the texels that the hardware would filter. CUDA C++ has tex2Dgather only for
// textures without layers.
__device__ inline Square gather_from_layer(cudaTextureObject_t texture, Between x, Between y,
                                           unsigned layer) {
    Square square;
    asm("tld4.r.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=f"(square.lower_left), "=f"(square.lower_right), "=f"(square.upper_right),
          "=f"(square.upper_left)
        : "l"(texture), "r"(layer), "f"(x.border), "f"(y.border));
    return square;
}
