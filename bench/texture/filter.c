#include "kernels/texture/filter.h"
#include "bench/common/checks.h"

enum { BY_HAND, HARDWARE };
enum { SAMPLES = FILTER_OUTPUT_WIDTH * FILTER_OUTPUT_WIDTH };

static void set_up(Point *point) {
    Resampling *image = point->state;
    size_t width = point->axis[0], row_bytes = width * sizeof(float);
    image->width = (unsigned)width;
    image->pixels = point_allocate(point, row_bytes * width);
    image->samples = point_allocate(point, SAMPLES * sizeof(float));
    cudaArray_t array = point_allocate_array(point, width, width);
    image->texture = point_array_texture(point, array, cudaFilterModeLinear);
    if (point_fits(point)) {
        fill_filter_image(*image, point->seed);
        cudaMemcpy2DToArray(array, 0, 0, image->pixels, row_bytes, row_bytes, width,
                            cudaMemcpyDeviceToDevice);
    }
}

static void describe(Case *trial) {
    const Resampling *image = trial->state;
    trial->row->work = SAMPLES;
    declare_output(trial, image->samples, SAMPLES * sizeof(float));
}

static Kernel launch(Case *trial) {
    return launch_filter(*(const Resampling *)trial->state, trial->variant == HARDWARE);
}

// Neighbouring pixels differ by less than 1, and each of two weights may be off by 1/256.
static void verify(Case *trial) {
    require_error_within(trial, largest_filter_error(*(const Resampling *)trial->state),
                         trial->variant == HARDWARE ? 2.0 / 256 : 1e-6);
}

static void expect(Case *trial, const Row *counted) {
    double warps = counted->work / WARP_THREADS;
    explain_by(trial, "instructions a sample", counted->instructions / warps);
    expect_near(trial, "global loads a sample", counted->load_requests / warps,
                trial->variant == BY_HAND ? 4 : 0, 0.01);
    expect_only_if(trial, trial->variant == HARDWARE, "texture sectors a warp",
                   counted->texture_sectors / warps, 1);
}

const Experiment texture_filter = {
    .name = "texture/filter",
    .question = "Is hardware bilinear filtering faster than doing it by hand, and how exact is it?",
    .revision = 1,
    .unit = UNIT_G_PER_S,
    .work_name = "samples",
    .counters = "texture_sectors,instructions",
    .axes = {{"width", "128,256,512,1024,2048,4096,8192", .quick = "512,4096", .min = 2,
              .max = 32 * KIB}},
    .awkward_points = "width=2,1001",
    .variants =
        {
            [BY_HAND] = {"by-hand", "four loads and three interpolations"},
            [HARDWARE] = {"hardware", "one filtered tex2D"},
        },
    .state_bytes = sizeof(Resampling),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
