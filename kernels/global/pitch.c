#include "kernels/global/pitch.h"

enum { LINEAR, PITCHED };
enum { WIDTH, ACCESS, ELEMENTS };

static void *allocate_rows(MbCase *c, Grid2d *grid) {
    size_t row_bytes = grid->width * sizeof(uint32_t);
    if (mb_variant(c) == PITCHED) {
        return mb_allocate_pitched(c, row_bytes, grid->height, &grid->pitch_bytes);
    }
    grid->pitch_bytes = row_bytes;
    return mb_allocate(c, row_bytes * grid->height);
}

static void set_up_case(MbCase *c) {

    Grid2d *grid = mb_case_state(c);
    grid->access = (PitchAccess)mb_axis(c, ACCESS);
    grid->width = (unsigned)mb_axis(c, WIDTH);
    grid->height = (unsigned)(mb_axis(c, ELEMENTS) / mb_axis(c, WIDTH));
    uint32_t *in = allocate_rows(c, grid);
    grid->in = in;
    grid->out = allocate_rows(c, grid);
    if (mb_fits(c)) {
        mb_fill_rows(in, grid->width, grid->height, grid->pitch_bytes, mb_seed(c));
    }
    mb_set_output(c, grid->out, grid->pitch_bytes * grid->height);
    // Each word is read once and written once. Padding is not traffic.
    mb_set_footprint(c, 2 * sizeof(uint32_t) * grid->width * grid->height);
    mb_set_work(c, (double)mb_footprint(c));
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_pitch(*(const Grid2d *)mb_case_state(c), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_pitch(*(const Grid2d *)mb_case_state(c), mb_seed(c)));
}

// Each warp stores 128 bytes of a row. After eight rows their offsets within a sector repeat.
static double sectors_per_store(const Grid2d *grid) {
    const size_t warp_bytes = MB_WARP_THREADS * sizeof(uint32_t);
    size_t row_bytes = grid->width * sizeof(uint32_t), sectors = 0, requests = 0;
    for (size_t y = 0; y < 8; y++) {
        for (size_t offset = 0; offset < row_bytes; offset += warp_bytes, requests++) {
            size_t first = y * grid->pitch_bytes + offset;
            size_t last =
                first + (row_bytes - offset < warp_bytes ? row_bytes - offset : warp_bytes) - 1;
            sectors += last / MB_SECTOR_BYTES - first / MB_SECTOR_BYTES + 1;
        }
    }
    return (double)sectors / (double)requests;
}

static void expect(MbCase *c) {
    mb_expect_near(c, "sectors per request",
                   mb_counter(c, "store_sectors") / mb_counter(c, "store_requests"),
                   sectors_per_store(mb_case_state(c)), 0.02);
}

static const MbAxis axes[] = {
    [WIDTH] = {"width", "1000,1001,1024,2047,2048,4099,8191,8192", .quick = "1024,8191", .min = 16,
               .max = 64 * MB_KIB},
    [ACCESS] = {"access", .quick = "copy,column,stencil", .categories = "copy,column,stencil"},
    [ELEMENTS] = {"elements", "64Mi", .min = 4 * MB_MIB, .max = 16 * MB_GIB},
};

static const MbVariant variants[] = {
    [LINEAR] = {"linear", "packed rows"},
    [PITCHED] = {"pitched", "rows padded by cudaMallocPitch"},
};

static const char analysis[] =
    "duel pitched linear\n"
    "  better: Yes. Pitched rows are {gain} times as fast as packed ones.\n"
    "  mixed: Only sometimes: pitched rows are {gain} times as fast {ahead}.\n"
    "  tie: No. Packed rows are as fast as pitched ones.\n"
    "  worse: No. Pitched rows are up to {most_loss} times slower than packed ones.\n"
    "detail duel pitched linear\n"
    "  better,mixed: The gain is largest at {a:at}: {a:value} against {b:value} GB/s.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/pitch",
    .question = "Does a 2D array need cudaMallocPitch?",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written, without padding",
    .counters = "store_requests,store_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "width=33,1025 elements=4Mi",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .case_state_bytes = sizeof(Grid2d),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
