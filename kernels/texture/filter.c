#include "kernels/texture/filter.h"

enum { WIDTH, PLACES };
enum { SAMPLES = FILTER_GRID_WIDTH * FILTER_GRID_WIDTH };

static void set_up_point(MbCase *c) {
    Resampling *image = mb_state(c);
    size_t width = mb_axis(c, WIDTH), row_bytes = width * sizeof(float);
    image->width = (unsigned)width;
    image->places = (unsigned)mb_axis(c, PLACES);
    image->spacing = (float)(width - 1) / (float)image->places;
    image->pixels = mb_allocate(c, row_bytes * width);
    image->sums = mb_allocate_output(c, SAMPLES / SAMPLES_PER_SUM * sizeof(float));
    cudaArray_t array = mb_allocate_array(c, width, width);
    image->filtered = mb_array_texture(c, array, cudaFilterModeLinear);
    image->nearest = mb_array_texture(c, array, cudaFilterModePoint);
    mb_set_work(c, SAMPLES);
    mb_set_shapes(c, "patch_width=32,16,8,4");
    if (mb_fits(c)) {
        fill_filter_image(*image, mb_seed(c));
        cudaMemcpy2DToArray(array, 0, 0, image->pixels, row_bytes, row_bytes, width,
                            cudaMemcpyDeviceToDevice);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_filter(*(const Resampling *)mb_state(c), (Sampling)mb_variant(c),
                         mb_shape(c, "patch_width"), stream);
}

// Neighbouring pixels differ by less than 1, and each of two weights may be off by 1/256.
static void verify(MbCase *c) {
    const Resampling *image = mb_state(c);
    Sampling sampling = (Sampling)mb_variant(c);
    mb_require_error_within(c, largest_filter_error(*image, sampling),
                            sampling == IN_HARDWARE ? 2.0 / 256 : 1e-6);
    mb_require_no_mismatch(c, check_filter_sums(*image, sampling));
}

static void expect(MbCase *c) {
    static const double loads[] = {[BY_HAND] = 4, [NEAREST_BY_HAND] = 1, [NEAREST_IN_HARDWARE] = 0};
    double warps = mb_work(c) / MB_WARP_THREADS;
    mb_expect_near(c, "global loads per sample", mb_counter(c, "load_requests") / warps,
                   loads[mb_variant(c)], 0.01);
    mb_expect_only_if(c, !loads[mb_variant(c)], "texture sectors per warp",
                      mb_counter(c, "texture_sectors") / warps, 1);
}

static const MbAxis axes[] = {
    [WIDTH] = {"width", "128,256,512,1024,2048,4096,8192", .quick = "512", .min = 2,
               .max = 32 * MB_KIB},
    [PLACES] = {"places", "8Ki", "samples across the image",
                .choices = "128,256,512,1Ki,2Ki,4Ki,8Ki", .omit_default = true},
};

static const MbVariant variants[] = {
    [BY_HAND] = {"by-hand", "four loads and three interpolations"},
    [IN_HARDWARE] = {"hardware", "one filtered tex2D"},
    [NEAREST_BY_HAND] = {"by-hand-nearest", "one load, with no filter", .role = MB_REFERENCE},
    [NEAREST_IN_HARDWARE] = {"hardware-nearest", "one tex2D, with no filter", .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel hardware by-hand where width=..1Ki places=8Ki\n"
    "  better,mixed: When magnifying single floats, hardware filtering is up to {most_gain} times "
    "as fast, with an "
    "error of {a:max_error}.\n"
    "  tie: When magnifying single floats, filter by hand: the hardware is no faster, and has an "
    "error of {a:max_error}.\n"
    "  worse: When magnifying single floats, filter by hand: the hardware is up to {most_loss} "
    "times slower, and errs by {a:max_error}.\n"
    "else duel hardware by-hand\n"
    "and duel hardware by-hand where width=1Ki.. places=512\n"
    "  better,mixed: When shrinking, it gains up to {most_gain} times.\n"
    "  tie,worse: When shrinking, it is no faster.\n"
    "detail duel hardware hardware-nearest where width=..1Ki places=8Ki\n"
    "  tie,better: When magnifying single floats, the filter adds nothing to the cost of a fetch.\n"
    "  worse,mixed: When magnifying, the filter makes a fetch up to {most_loss} times slower.\n"
    "advice duel hardware-nearest hardware margin 10%\n"
    "  better: no-longer\n"
    "  mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/filter",
    .question = "Is hardware bilinear filtering faster than doing it by hand, and how exact is it?",
    .advice = "Interpolation in the texture unit is free.",
    .revision = 2,
    .quantity = MB_RATE,
    .work_name = "samples",
    .is_timed_as_graph = true,
    .counters = "texture_sectors,instructions",
    .axes = MB_LIST(axes),
    .extra_points = "width=512,1024,2048 places=512",
    .awkward_points = "width=2,1001 places=128,8Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Resampling),
    .set_up_point = set_up_point,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
