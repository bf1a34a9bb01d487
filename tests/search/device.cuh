// Runs the header's code on the GPU when nvcc compiles this, and else in plain loops on the host.
#pragma once

#include <membench/search.cuh>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

inline char current_case[128];

inline void require(bool holds, const char *condition, int line) {
    if (!holds) {
        std::printf("Line %d, %s: not %s\n", line, current_case, condition);
        std::exit(EXIT_FAILURE);
    }
}

#ifndef __CUDACC__
template <typename Step>
cudaError_t membench::detail::for_each(size_t count, Step step, cudaStream_t) {
    while (count) { // backwards, as no step may depend on the order
        step(--count);
    }
    return cudaSuccess;
}

template <typename> size_t membench::detail::l2_bytes() {
    return 1 << 20;
}

// Blocks have their exact size, so that AddressSanitizer sees any access past them.
cudaError_t cudaMalloc(void **memory, size_t bytes) {
    *memory = std::malloc(bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    std::free(memory);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes, cudaStream_t) {
    std::memset(memory, byte, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
    std::memcpy(to, from, bytes);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
    return cudaSuccess;
}
#endif

template <typename T> struct Array {
    T *at = nullptr;
    size_t count;

    explicit Array(size_t count) : count(count) {
        REQUIRE(cudaMalloc(reinterpret_cast<void **>(&at), count * sizeof(T)) == cudaSuccess);
        cudaMemsetAsync(at, 0xA5, count * sizeof(T), nullptr);
    }

    explicit Array(const std::vector<T> &values) : Array(values.size()) {
        write(values);
    }

    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;

    ~Array() {
        cudaFree(at);
    }

    void write(const std::vector<T> &values) {
        cudaMemcpyAsync(at, values.data(), count * sizeof(T), cudaMemcpyHostToDevice, nullptr);
        REQUIRE(cudaStreamSynchronize(nullptr) == cudaSuccess);
    }

    std::vector<T> read() const {
        std::vector<T> values(count);
        cudaMemcpyAsync(values.data(), at, count * sizeof(T), cudaMemcpyDeviceToHost, nullptr);
        REQUIRE(cudaStreamSynchronize(nullptr) == cudaSuccess);
        return values;
    }
};

template <typename Result, typename Compute> struct Store {
    Result *results;
    Compute compute;
    __device__ void operator()(size_t i) const {
        results[i] = compute(i);
    }
};

// compute(i) for each i below `count`.
template <typename Result, typename Compute>
std::vector<Result> on_device(size_t count, Compute compute) {
    Array<Result> results(count);
    REQUIRE(membench::detail::for_each(count, Store<Result, Compute>{results.at, compute},
                                       nullptr) == cudaSuccess);
    return results.read();
}
