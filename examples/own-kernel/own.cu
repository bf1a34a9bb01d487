// Times two kernels of your own, checks one against the other, and reads their counters:
//
//     nvcc own.cu $(pkg-config --cflags --libs membench) -o own && ./own
#include <membench/experiment.h>
#include <membench/random.h>

__global__ void scale_scalar(float *out, const float *in, size_t count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        out[i] = 3 * in[i];
    }
}

__global__ void scale_vector(float *out, const float *in, size_t count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count / 4) {
        float4 x = reinterpret_cast<const float4 *>(in)[i];
        reinterpret_cast<float4 *>(out)[i] = {3 * x.x, 3 * x.y, 3 * x.z, 3 * x.w};
    }
}

static void set_up(MbCase *c) {
    size_t bytes = mb_axis(c, 0);
    *static_cast<float **>(mb_state(c)) = mb_allocate_floats(c, bytes / sizeof(float), mb_seed(c));
    mb_allocate_output(c, bytes);
    mb_set_work(c, 2.0 * bytes);
    mb_set_footprint(c, 2 * bytes);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    auto kernel = mb_variant(c) == 0 ? scale_scalar : scale_vector;
    size_t count = mb_axis(c, 0) / sizeof(float), threads = mb_variant(c) == 0 ? count : count / 4;
    kernel<<<(threads + 255) / 256, 256, 0, stream>>>(static_cast<float *>(mb_output(c)),
                                                      *static_cast<float **>(mb_state(c)), count);
    return reinterpret_cast<MbKernel>(kernel);
}

static const MbAxis axes[] = {
    {.name = "bytes", .values = "16Mi,256Mi,1Gi", .unit = MB_BYTES, .min = 16, .multiple_of = 16}};
static const MbVariant variants[] = {{"scalar", "4-byte accesses"}, {"vector", "16-byte accesses"}};

static const MbExperiment scale = {
    .version = MB_INTERFACE_VERSION,
    .name = "own/scale",
    .question = "Do 16-byte accesses scale an array faster?",
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes read plus written",
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .analysis = "duel vector scalar",
    .match_baseline = {MB_FLOAT, 1e-6},
    .state_bytes = sizeof(float *),
    .set_up_point = set_up,
    .launch = launch,
};
MB_REGISTER(scale)
