// Lower bounds inside your own kernel, with <membench/search.cuh> and nothing else:
//
//     nvcc -std=c++17 -O3 -arch=native -I include examples/search.cu -o search && ./search
#include <membench/search.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

// Your kernel. It takes the index by value, and any thread may ask it anything.
template <typename Index, typename Key>
__global__ void find_intervals(Index index, const Key *queries, uint32_t *positions, size_t count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        positions[i] = index.lower_bound(queries[i]);
    }
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

template <typename T> T *copy_to_device(const std::vector<T> &values, cudaStream_t stream) {
    T *copy = nullptr;
    size_t bytes = values.size() * sizeof(T);
    check(cudaMalloc(&copy, bytes));
    check(cudaMemcpyAsync(copy, values.data(), bytes, cudaMemcpyHostToDevice, stream));
    return copy;
}

template <typename Index, typename Key>
std::vector<uint32_t> search_on_gpu(const std::vector<Key> &keys, const std::vector<Key> &queries,
                                    cudaStream_t stream) {
    // Once for each table: give the index its storage, and build it.
    Key *device_keys = copy_to_device(keys, stream);
    void *storage = nullptr;
    check(cudaMalloc(&storage, Index::storage_bytes(keys.size())));
    Index index;
    check(index.build(device_keys, keys.size(), storage, stream));

    // Then as often as you like.
    std::vector<uint32_t> positions(queries.size());
    Key *device_queries = copy_to_device(queries, stream);
    uint32_t *device_positions = copy_to_device(positions, stream);
    find_intervals<<<(queries.size() + 255) / 256, 256, 0, stream>>>(
        index, device_queries, device_positions, queries.size());
    check(cudaGetLastError());
    check(cudaMemcpyAsync(positions.data(), device_positions, positions.size() * sizeof(uint32_t),
                          cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));

    check(cudaFree(device_positions));
    check(cudaFree(device_queries));
    check(cudaFree(storage));
    check(cudaFree(device_keys));
    return positions;
}

// Numbers of both signs and many sizes, with both zeros and both infinities among them.
template <typename Key> std::vector<Key> draw_numbers(size_t count, unsigned seed) {
    constexpr Key INFINITE = std::numeric_limits<Key>::infinity();
    std::vector<Key> numbers = {-INFINITE, -Key{0}, Key{0}, INFINITE};
    std::mt19937 random(seed);
    std::lognormal_distribution<Key> magnitude(0, 5);
    while (numbers.size() < count) {
        numbers.push_back((random() % 2 ? 1 : -1) * magnitude(random));
    }
    return numbers;
}

template <template <typename> typename Index, typename Key>
bool agrees_with_host(const char *name, cudaStream_t stream) {
    std::vector<Key> keys = draw_numbers<Key>(100'003, 1), queries = draw_numbers<Key>(200'000, 2);
    std::sort(keys.begin(), keys.end());
    queries.insert(queries.end(), keys.begin(), keys.end());

    std::vector<uint32_t> positions = search_on_gpu<Index<Key>>(keys, queries, stream);

    size_t wrong = 0;
    for (size_t i = 0; i < queries.size(); i++) {
        auto expected = std::lower_bound(keys.begin(), keys.end(), queries[i]) - keys.begin();
        wrong += positions[i] != expected;
    }
    std::printf("%-20s %zu of %zu answers wrong\n", name, wrong, queries.size());
    return wrong == 0;
}

int main() {
    int gpu_count = 0;
    if (cudaError_t error = cudaGetDeviceCount(&gpu_count)) {
        std::printf("No usable GPU: %s\n", cudaGetErrorString(error));
        return 77; // what test runners take for "skipped"
    }
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    bool ok = agrees_with_host<membench::BucketIndex, float>("BucketIndex<float>", stream);
    ok &= agrees_with_host<membench::BucketIndex, double>("BucketIndex<double>", stream);
    ok &= agrees_with_host<membench::BTree, float>("BTree<float>", stream);
    ok &= agrees_with_host<membench::BTree, double>("BTree<double>", stream);
    check(cudaStreamDestroy(stream));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
