// Loads and launches the kernel of a pattern, and checks what it did.
#include "kernels/pattern/off_chip.h"

#include "harness/core/cuda/driver.h"

#include <membench/reference.cuh>

using namespace membench;

void *load_kernel(MbCase *c, const char *ptx) {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    CUresult result = DRIVER(cuModuleLoadData)(&module, ptx);
    if (result == CUDA_SUCCESS) {
        mb_hold(c, module, [](void *held) { DRIVER(cuModuleUnload)(static_cast<CUmodule>(held)); });
        result = DRIVER(cuModuleGetFunction)(&kernel, module, "access");
    }
    if (result != CUDA_SUCCESS) {
        mb_fail(c, "the driver cannot compile its kernel: %s",
                cudaGetErrorString(static_cast<cudaError_t>(result)));
    }
    return kernel;
}

void launch_loaded(MbCase *c, void *kernel, unsigned blocks, unsigned threads,
                   unsigned shared_bytes, KernelArguments arguments, MbStream stream) {
    void *parameters[] = {&arguments};
    CUresult result = DRIVER(cuLaunchKernel)(static_cast<CUfunction>(kernel), blocks, 1, 1, threads,
                                             1, 1, shared_bytes, stream, parameters, nullptr);
    if (result != CUDA_SUCCESS) {
        mb_fail(c, "%s", cudaGetErrorString(static_cast<cudaError_t>(result)));
    }
}

uint64_t make_texture(MbCase *c, const void *memory, size_t bytes, unsigned texel_bytes) {
    int bits = 8 * std::min(texel_bytes, 4U), device = 0;
    cudaChannelFormatDesc texel = {bits, texel_bytes > 4 ? bits : 0, texel_bytes > 8 ? bits : 0,
                                   texel_bytes > 8 ? bits : 0, cudaChannelFormatKindUnsigned};
    size_t limit = 0;
    cudaGetDevice(&device);
    cudaDeviceGetTexture1DLinearMaxWidth(&limit, &texel, device);
    if (bytes / texel_bytes > limit) {
        mb_skip(c, "a 1D texture holds at most %zu texels", limit);
        return 0;
    }
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {const_cast<void *>(memory), texel, bytes};
    cudaTextureDesc sampling = {};
    auto *texture = new cudaTextureObject_t{};
    cudaCreateTextureObject(texture, &resource, &sampling, nullptr);
    mb_hold(c, texture, [](void *held) {
        cudaDestroyTextureObject(*static_cast<cudaTextureObject_t *>(held));
        delete static_cast<cudaTextureObject_t *>(held);
    });
    return *texture;
}

namespace {

__device__ int64_t interpret(const Expression &expression, Grid grid, uint64_t i) {
    int64_t variables[VARIABLES], stack[MOST_STACKED];
    set_variables(grid, i, variables);
    unsigned top = 0;
    for (unsigned n = 0; n < expression.count; n++, top++) {
        Step step = expression.steps[n];
        top -= operand_count(step.op);
        stack[top] = take_step(&expression, step, &stack[top], variables);
    }
    // cppcheck-suppress uninitvar ; an expression has at least one step
    return stack[0];
}

__device__ uint32_t mask_of(unsigned bytes) {
    return bytes < 4 ? (1U << 8 * bytes) - 1 : ~0U;
}

// Of the word that holds that byte, the part that belongs to its element.
__device__ uint32_t part_of(uint32_t word, uint64_t byte, unsigned bytes) {
    return word >> byte % 4 * 8 & mask_of(bytes);
}

// `expected` gives each word of the element, by the byte at which it starts there.
template <typename Expected>
__device__ bool element_is(const void *array, uint64_t index, unsigned bytes, Expected expected) {
    bool is_same = true;
    for (unsigned at = 0; at < bytes; at += 4) {
        uint64_t byte = index * bytes + at;
        is_same &= part_of(static_cast<const uint32_t *>(array)[byte / 4], byte, bytes) ==
                   (expected(at) & mask_of(bytes));
    }
    return is_same;
}

__device__ bool is_marked(const uint32_t *marks, uint64_t index) {
    return marks[index / 32] >> index % 32 & 1;
}

__device__ uint32_t weight_of(uint32_t seed, uint64_t index) {
    return uint32_t(mb_random_bits(seed, index)) | 1;
}

} // namespace

uint32_t sum_loads(Pattern pattern, uint32_t seed) {
    Expression index = pattern.index;
    Grid grid = pattern.grid;
    unsigned bytes = pattern.access.bytes;
    return wrapping_sum(grid.count, [=] __device__(size_t i) {
        uint64_t first = interpret(index, grid, i) * bytes;
        uint32_t sum = 0;
        for (uint64_t byte = first; byte < first + bytes; byte += 4) {
            sum += part_of(mb_input_word(seed, byte / 4), byte, bytes);
        }
        return sum * weight_of_load(grid, i);
    });
}

MbMismatches check_stores(Pattern pattern, uint32_t seed, const void *array, uint32_t *marks) {
    Expression index = pattern.index, source = pattern.source;
    Grid grid = pattern.grid;
    unsigned bytes = pattern.access.bytes;
    size_t elements = pattern.span_bytes / bytes;
    cudaMemset(marks, 0, (elements + 31) / 32 * sizeof *marks);
    for_each_index(grid.count, [=] __device__(size_t i) {
        uint64_t element = interpret(index, grid, i);
        if (is_marked(marks, element)) {
            return;
        }
        uint64_t from = source.count ? interpret(source, grid, i) * bytes : 0;
        if (element_is(array, element, bytes, [&](unsigned at) {
                return source.count ? mb_input_word(seed, (from + at) / 4) : stored_value(seed, i);
            })) {
            atomicOr(&marks[element / 32], 1U << element % 32);
        }
    });
    MbMismatches lost = count_mismatches(grid.count, [=] __device__(size_t i) {
        return is_marked(marks, interpret(index, grid, i));
    });
    return lost.wrong ? lost : count_mismatches(elements, [=] __device__(size_t element) {
        return is_marked(marks, element) ||
               element_is(array, element, bytes, [](unsigned) { return ~0U; });
    });
}

// Poison is -1, so each element is one short.
bool are_additions_right(Pattern pattern, uint32_t seed, const void *array) {
    Expression index = pattern.index;
    Grid grid = pattern.grid;
    unsigned bytes = pattern.access.bytes;
    uint32_t added = wrapping_sum(grid.count, [=] __device__(size_t i) {
        int64_t element = interpret(index, grid, i);
        return stored_value(seed, i) * weight_of(seed, element);
    });
    return added == wrapping_sum(pattern.span_bytes / bytes, [=] __device__(size_t element) {
               uint32_t low_word = static_cast<const uint32_t *>(array)[element * bytes / 4];
               return (low_word + 1) * weight_of(seed, element);
           });
}
