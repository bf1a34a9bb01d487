#pragma once

#include <membench/search.cuh>

// Reads element i of an array of any 4-byte or 8-byte type through a texture of floats.
template <typename T> struct TextureLoad {
    cudaTextureObject_t texture;
    __device__ T operator()(size_t i) const {
        using membench::detail::bit_cast;
        if constexpr (sizeof(T) == sizeof(float)) {
            return bit_cast<T>(tex1Dfetch<float>(texture, static_cast<int>(i)));
        } else { // there are no 64-bit textures
            return bit_cast<T>(tex1Dfetch<float2>(texture, static_cast<int>(i)));
        }
    }
};
