// A copy with streaming hints hits in L2 only on what another kernel has left there.
#include <membench/device.cuh>

enum Hint { NONE, EVICT_LAST, STREAMING };

__device__ float4 load_to_keep(const float4 *address) {
#if __CUDA_ARCH__ >= 800
    float4 v;
    asm("{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy;"
        "ld.global.L2::cache_hint.v4.f32 {%0, %1, %2, %3}, [%4], policy; }"
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
        : "l"(address));
    return v;
#else
    return *address;
#endif
}

__global__ void copy(float4 *out, const float4 *in, Hint hint) {
    size_t i = membench::thread_index();
    if (hint == STREAMING) {
        __stcs(out + i, __ldcs(in + i));
    } else {
        out[i] = hint == EVICT_LAST ? load_to_keep(in + i) : in[i];
    }
}

static void set_up(MbCase *c) {
    size_t bytes = mb_device(c)->l2_bytes / mb_axis(c, 0) / 4096 * 4096;
    *static_cast<void **>(mb_state(c)) = mb_allocate_floats(c, bytes / sizeof(float), mb_seed(c));
    mb_allocate_output(c, bytes);
    mb_set_work(c, 1);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    Hint hint = mb_variant(c) ? STREAMING : static_cast<Hint>(mb_axis(c, 1));
    copy<<<mb_output_bytes(c) / 4096, 256, 0, stream>>>(static_cast<float4 *>(mb_output(c)),
                                                        *static_cast<float4 **>(mb_state(c)), hint);
    return nullptr;
}

static const MbAxis axes[] = {{"parts", "7", "the size of L2 divided by that of an array"},
                              {.name = "rival", .categories = "plain,evict-last,streaming"}};
static const MbVariant variants[] = {{"rival"}, {"streaming"}};
static const MbExperiment hints = {
    .version = MB_INTERFACE_VERSION,
    .name = "order/hints",
    .question = "Does a figure depend on the variant that ran before it?",
    .quantity = MB_TIME,
    .axes = MB_LIST(axes),
    .variants = MB_LIST(variants),
    .match_baseline = {MB_FLOAT},
    .state_bytes = sizeof(void *),
    .set_up_point = set_up,
    .launch = launch,
};
MB_REGISTER(hints)
