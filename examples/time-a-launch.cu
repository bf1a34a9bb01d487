// Times one launch, in a program that uses CUDA as it likes:
//
//     nvcc time-a-launch.cu $(pkg-config --cflags --libs membench) && ./a.out
#include <membench/measure.h>

#include <cstdio>

__global__ void scale(float *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] *= 3;
}

int main() {
    MbLaunch launch = {[](void *x, cudaStream_t s) { scale<<<4096, 256, 0, s>>>((float *)x); }};
    cudaMalloc(&launch.user, 4096 * 256 * sizeof(float));
    MbMeter *meter;
    MbTiming timing;
    bool failed = mb_open(nullptr, &meter) || mb_time(meter, &launch, 1, &timing);
    failed ? puts(mb_error(meter)) : printf("%.2f us, on warm caches\n", timing.us);
    mb_close(meter);
    return failed;
}
