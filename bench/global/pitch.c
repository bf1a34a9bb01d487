#include "kernels/global/pitch.h"
#include "bench/common/checks.h"

enum { LINEAR, PITCHED };
enum { WIDTH, ACCESS, ELEMENTS };

static void *allocate_rows(Case *trial, Grid2d *grid) {
    size_t row_bytes = grid->width * sizeof(uint32_t);
    if (trial->variant == PITCHED) {
        return point_allocate_pitched(trial->point, row_bytes, grid->height, &grid->pitch_bytes);
    }
    grid->pitch_bytes = row_bytes;
    return point_allocate(trial->point, row_bytes * grid->height);
}

static Grid2d *grid_of(const Case *trial) {
    return (Grid2d *)trial->state + trial->variant;
}

static void describe(Case *trial) {
    const size_t *axis = trial->point->axis;
    Grid2d *grid = grid_of(trial);
    grid->access = (PitchAccess)axis[ACCESS];
    grid->width = (unsigned)axis[WIDTH];
    grid->height = (unsigned)(axis[ELEMENTS] / axis[WIDTH]);
    uint32_t *in = allocate_rows(trial, grid);
    grid->in = in;
    grid->out = allocate_rows(trial, grid);
    if (point_fits(trial->point)) {
        fill_rows(in, grid->width, grid->height, grid->pitch_bytes, trial->point->seed);
    }
    declare_output(trial, grid->out, grid->pitch_bytes * grid->height);
    // Each word is read once and written once. Padding is not traffic.
    trial->footprint_bytes = 2 * sizeof(uint32_t) * grid->width * grid->height;
    trial->row->work = (double)trial->footprint_bytes;
}

static Kernel launch(Case *trial) {
    return launch_pitch(*grid_of(trial));
}

static void verify(Case *trial) {
    require_no_mismatch(trial, check_pitch(*grid_of(trial), trial->point->seed));
}

// Each warp stores 128 bytes of a row. After eight rows their offsets within a sector repeat.
static double sectors_a_store(const Grid2d *grid) {
    const size_t warp_bytes = WARP_THREADS * sizeof(uint32_t);
    size_t row_bytes = grid->width * sizeof(uint32_t), sectors = 0, requests = 0;
    for (size_t y = 0; y < 8; y++) {
        for (size_t offset = 0; offset < row_bytes; offset += warp_bytes, requests++) {
            size_t first = y * grid->pitch_bytes + offset;
            size_t last =
                first + (row_bytes - offset < warp_bytes ? row_bytes - offset : warp_bytes) - 1;
            sectors += last / SECTOR_BYTES - first / SECTOR_BYTES + 1;
        }
    }
    return (double)sectors / (double)requests;
}

static void expect(Case *trial, const Row *counted) {
    expect_near(trial, "sectors a request", counted->store_sectors / counted->store_requests,
                sectors_a_store(grid_of(trial)), 0.02);
}

const Experiment global_pitch = {
    .name = "global/pitch",
    .question = "Does a 2D array need cudaMallocPitch?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "store_requests,store_sectors",
    .axes =
        {
            [WIDTH] = {"width", "1000,1001,1024,2047,2048,4099,8191,8192", .quick = "1024,8191",
                       .min = 16, .max = 64 * KIB},
            [ACCESS] = {"access", "copy,column,stencil", .quick = "copy,column,stencil",
                        .choices = "copy,column,stencil"},
            [ELEMENTS] = {"elements", "64Mi", .min = 4 * MIB, .max = 16 * GIB},
        },
    .awkward_points = "width=33,1025 elements=4Mi",
    .variants =
        {
            [LINEAR] = {"linear", "packed rows"},
            [PITCHED] = {"pitched", "rows padded by cudaMallocPitch"},
        },
    .state_bytes = 2 * sizeof(Grid2d),
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
