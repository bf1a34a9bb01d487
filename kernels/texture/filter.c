#include "kernels/texture/filter.h"

enum { BY_HAND, HARDWARE };
enum { SAMPLES = FILTER_OUTPUT_WIDTH * FILTER_OUTPUT_WIDTH };

static void set_up_point(MbCase *c) {
    Resampling *image = mb_state(c);
    size_t width = mb_axis(c, 0), row_bytes = width * sizeof(float);
    image->width = (unsigned)width;
    image->pixels = mb_allocate(c, row_bytes * width);
    image->samples = mb_allocate(c, SAMPLES * sizeof(float));
    cudaArray_t array = mb_allocate_array(c, width, width);
    image->texture = mb_array_texture(c, array, cudaFilterModeLinear);
    mb_set_work(c, SAMPLES);
    mb_set_output(c, image->samples, SAMPLES * sizeof(float));
    if (mb_fits(c)) {
        fill_filter_image(*image, mb_seed(c));
        cudaMemcpy2DToArray(array, 0, 0, image->pixels, row_bytes, row_bytes, width,
                            cudaMemcpyDeviceToDevice);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_filter(*(const Resampling *)mb_state(c), mb_variant(c) == HARDWARE, stream);
}

// Neighbouring pixels differ by less than 1, and each of two weights may be off by 1/256.
static void verify(MbCase *c) {
    mb_require_error_within(c, largest_filter_error(*(const Resampling *)mb_state(c)),
                            mb_variant(c) == HARDWARE ? 2.0 / 256 : 1e-6);
}

static void expect(MbCase *c) {
    double warps = mb_work(c) / MB_WARP_THREADS;
    mb_explain_by(c, "instructions per sample", mb_counter(c, "instructions") / warps);
    mb_expect_near(c, "global loads per sample", mb_counter(c, "load_requests") / warps,
                   mb_variant(c) == BY_HAND ? 4 : 0, 0.01);
    mb_expect_only_if(c, mb_variant(c) == HARDWARE, "texture sectors per warp",
                      mb_counter(c, "texture_sectors") / warps, 1);
}

static const MbAxis axes[] = {
    {"width", "128,256,512,1024,2048,4096,8192", .quick = "512,4096", .min = 2, .max = 32 * MB_KIB},
};

static const MbVariant variants[] = {
    [BY_HAND] = {"by-hand", "four loads and three interpolations"},
    [HARDWARE] = {"hardware", "one filtered tex2D"},
};

static const char analysis[] =
    "duel hardware by-hand\n"
    "  better,mixed: It is up to {most_gain} times as fast, but its error is {a:max_error} against "
    "{b:max_error}.\n"
    "  tie: It is no faster, and its error is {a:max_error} against {b:max_error}.\n"
    "  worse: It is up to {most_loss} times slower, and its error is {a:max_error} against "
    "{b:max_error}.\n"
    "detail values hardware by-hand\n"
    "  measured: A sample takes {a:why} instructions in hardware, and {b:why} by hand.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/filter",
    .question = "Is hardware bilinear filtering faster than doing it by hand, and how exact is it?",
    .revision = 1,
    .quantity = MB_RATE,
    .work_name = "samples",
    .counters = "texture_sectors,instructions",
    .axes = MB_LIST(axes),
    .awkward_points = "width=2,1001",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Resampling),
    .set_up_point = set_up_point,

    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
