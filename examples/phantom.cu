// Reconstructs a head phantom from 512 cone-beam views, with the kernels of texture/backproject.
//
//     phantom slice.pgm
//
// The picture has the middle slice from loads of floats, then from a texture of packed halves, and
// then 100 times their difference. The method is that of Feldkamp, Davis and Kress: weigh the
// pixels, filter each row, and backproject.
#include "kernels/texture/backproject.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr unsigned WIDTH = 256, DETECTOR = 384, VIEWS = 512;
constexpr float PI = 3.14159265F;

// Centred in the middle slice. Lengths are in halves of the volume's width.
struct Ellipsoid {
    float density, x, y;
    float3 radii;
    float degrees;

    // A direction, in the frame in which the ellipsoid is a unit sphere.
    __host__ __device__ float3 to_sphere(float3 v) const {
        float cosine = cosf(degrees * PI / 180), sine = sinf(degrees * PI / 180);
        return {(v.x * cosine + v.y * sine) / radii.x, (v.y * cosine - v.x * sine) / radii.y,
                v.z / radii.z};
    }
};

// The ellipses of Shepp and Logan, with more contrast, and with a depth.
struct Head {
    Ellipsoid parts[10] = {
        {1, 0, 0, {0.69F, 0.92F, 0.81F}, 0},
        {-0.8F, 0, -0.0184F, {0.6624F, 0.874F, 0.78F}, 0},
        {-0.2F, 0.22F, 0, {0.11F, 0.31F, 0.22F}, -18},
        {-0.2F, -0.22F, 0, {0.16F, 0.41F, 0.28F}, 18},
        {0.1F, 0, 0.35F, {0.21F, 0.25F, 0.41F}, 0},
        {0.1F, 0, 0.1F, {0.046F, 0.046F, 0.05F}, 0},
        {0.1F, 0, -0.1F, {0.046F, 0.046F, 0.05F}, 0},
        {0.1F, -0.08F, -0.605F, {0.046F, 0.023F, 0.05F}, 0},
        {0.1F, 0, -0.606F, {0.023F, 0.023F, 0.02F}, 0},
        {0.1F, 0.06F, -0.605F, {0.023F, 0.046F, 0.02F}, 0},
    };
};

__host__ __device__ float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

float density_at(unsigned column, unsigned row) {
    float x = (2.0F * column + 1) / WIDTH - 1, y = (2.0F * row + 1) / WIDTH - 1, density = 0;
    for (const Ellipsoid &part : Head().parts) {
        float3 at = part.to_sphere({x - part.x, y - part.y, 1.0F / WIDTH});
        density += dot(at, at) < 1 ? part.density : 0;
    }
    return density;
}

// The density's integral along the ray to (u, v), times the cosine of that ray's slant. Here the
// detector passes through the axis, and lengths are in voxels.
__device__ float weighted_integral(const Scan &scan, const Head &head, float2 source, float u,
                                   float v) {
    constexpr float UNIT = WIDTH / 2;
    float3 pixel = {-u * source.y, u * source.x, v};
    float3 ray = {pixel.x - scan.source_distance * source.x,
                  pixel.y - scan.source_distance * source.y, v};
    float sum = 0;
    for (const Ellipsoid &part : head.parts) {
        float3 at = part.to_sphere({pixel.x / UNIT - part.x, pixel.y / UNIT - part.y, v / UNIT});
        float3 along = part.to_sphere(ray);
        float inside = 1 - dot(at, at) + dot(at, along) * dot(at, along) / dot(along, along);
        sum += part.density * 2 * sqrtf(fmaxf(inside, 0) / dot(along, along));
    }
    return sum * UNIT * scan.source_distance;
}

// A block makes one row of one view, and applies the ramp filter of Shepp and Logan to it.
__global__ void make_filtered_views(Scan scan, Head head, float *pixels) {
    __shared__ float row[DETECTOR];
    constexpr unsigned RAYS_PER_PIXEL = 4;
    float v = (blockIdx.x + 0.5F - DETECTOR / 2) / scan.pixels_per_voxel, sum = 0;
    for (unsigned i = 0; i < RAYS_PER_PIXEL; i++) {
        float u =
            (threadIdx.x + (i + 0.5F) / RAYS_PER_PIXEL - DETECTOR / 2) / scan.pixels_per_voxel;
        sum += weighted_integral(scan, head, scan.directions[blockIdx.y], u, v);
    }
    row[threadIdx.x] = sum / RAYS_PER_PIXEL;
    __syncthreads();
    float filtered = 0;
    for (unsigned i = 0; i < DETECTOR; i++) {
        float distance = static_cast<float>(i) - threadIdx.x;
        filtered += row[i] / (1 - 4 * distance * distance);
    }
    pixels[(blockIdx.y * DETECTOR + blockIdx.x) * DETECTOR + threadIdx.x] =
        filtered * 2 * scan.pixels_per_voxel / (PI * PI);
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "phantom: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

template <typename T> T *allocate(size_t count) {
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

cudaTextureObject_t layered_texture_of_halves(const Scan &scan) {
    cudaChannelFormatDesc texel = cudaCreateChannelDescHalf4();
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {scan.texels, scan.pitch * texel_bytes(scan.format), DETECTOR, DETECTOR};
    copy.extent = {DETECTOR, DETECTOR, scan.layers};
    copy.kind = cudaMemcpyDeviceToDevice;
    check(cudaMalloc3DArray(&copy.dstArray, &texel, copy.extent, cudaArrayLayered));
    check(cudaMemcpy3D(&copy));

    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = copy.dstArray;
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

std::vector<float> reconstruct_middle_slice(TexelFormat format, ViewPath path) {
    Scan scan = plan_scan(WIDTH, DETECTOR, VIEWS, format);
    auto *directions = allocate<float2>(VIEWS);
    auto *pixels = allocate<float>(VIEWS * DETECTOR * DETECTOR);
    scan.directions = directions;
    scan.texels = allocate<char>(scan_bytes(scan));
    scan.volume = allocate<float>(WIDTH * WIDTH * WIDTH);

    write_directions(directions, VIEWS);
    make_filtered_views<<<dim3(DETECTOR, VIEWS), DETECTOR>>>(scan, Head(), pixels);
    pack_views(scan, pixels, false, cudaStreamPerThread);
    if (path == VIEWS_BY_LAYER) {
        scan.texture = layered_texture_of_halves(scan);
    }
    launch_backprojection(scan, path, 8, cudaStreamPerThread);
    check(cudaGetLastError());

    std::vector<float> slice(WIDTH * WIDTH);
    check(cudaMemcpy(slice.data(), scan.volume + WIDTH / 2 * slice.size(),
                     slice.size() * sizeof(float), cudaMemcpyDeviceToHost));
    for (float &voxel : slice) {
        voxel *= PI / VIEWS;
    }
    return slice;
}

int grey(float share) {
    return static_cast<int>(255 * std::clamp(share, 0.0F, 1.0F));
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: phantom FILE.pgm\n");
        return 2;
    }
    int gpu_count = 0;
    if (cudaError_t error = cudaGetDeviceCount(&gpu_count)) {
        printf("No usable GPU: %s\n", cudaGetErrorString(error));
        return 77; // what test runners take for "skipped"
    }
    std::vector<float> loaded = reconstruct_middle_slice({CHANNEL_F32, 1}, VIEWS_IN_SHARED);
    std::vector<float> fetched = reconstruct_middle_slice({CHANNEL_F16, 4}, VIEWS_BY_LAYER);

    FILE *picture = fopen(argv[1], "wb");
    if (!picture) {
        perror(argv[1]);
        return 1;
    }
    fprintf(picture, "P5 %u %u 255\n", 3 * WIDTH, WIDTH);
    double mean_error = 0, largest_difference = 0;
    for (unsigned row = WIDTH; row-- > 0;) {
        unsigned char line[3][WIDTH];
        for (unsigned column = 0; column < WIDTH; column++) {
            float exact = loaded[row * WIDTH + column], other = fetched[row * WIDTH + column];
            line[0][column] = grey(2 * exact);
            line[1][column] = grey(2 * other);
            line[2][column] = grey(0.5F + 2 * 100 * (other - exact));
            mean_error += fabs(other - density_at(column, row)) / (WIDTH * WIDTH);
            largest_difference = fmax(largest_difference, fabs(other - exact));
        }
        fwrite(line, 1, sizeof line, picture);
    }
    if (ferror(picture) || fclose(picture)) {
        perror(argv[1]);
        return 1;
    }
    printf("The skull's density is 1. The slice is off by %.2g on average, mostly at edges.\n"
           "The texture and the loads differ by at most %.2g.\n",
           mean_error, largest_difference);
    return mean_error < 0.02 && largest_difference < 0.005 ? 0 : 1;
}
