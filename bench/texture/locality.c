#include "kernels/texture/locality.h"
#include "bench/common/checks.h"

#include <math.h>

enum { ANGLE, WIDTH };

static void set_up(Point *point) {
    Walk *walk = point->state;
    size_t width = point->axis[WIDTH], row_bytes = width * sizeof(uint32_t);
    double radians = (double)point->axis[ANGLE] * M_PI / 180;
    walk->width = (unsigned)width;
    walk->cosine = (uint32_t)lround(cos(radians) * 65536);
    walk->sine = (uint32_t)lround(sin(radians) * 65536);
    uint32_t *rows = point_allocate_pitched(point, row_bytes, width, &walk->pitch_bytes);
    cudaArray_t array = point_allocate_array(point, width, width);
    walk->rows = rows;
    walk->array_texture = point_array_texture(point, array, cudaFilterModePoint);
    walk->pitched_texture = point_pitched_texture(point, rows, width, width, walk->pitch_bytes);
    walk->surface = point_surface(point, array);
    if (point_fits(point)) {
        fill_rows(rows, width, width, walk->pitch_bytes, point->seed);
        cudaMemcpy2DToArray(array, 0, 0, rows, walk->pitch_bytes, row_bytes, width,
                            cudaMemcpyDeviceToDevice);
    }
}

static void describe(Case *trial) {
    const Walk *walk = trial->state;
    trial->row->work = (double)walk->width * walk->width * sizeof(uint32_t);
    declare_checksum(trial);
}

static Kernel launch(Case *trial) {
    return launch_walk(*(const Walk *)trial->state, (ImagePath)trial->variant, trial->output);
}

static void verify(Case *trial) {
    require_checksum(trial,
                     expected_walk_checksum(*(const Walk *)trial->state, trial->point->seed));
}

// A warp's 32 pixels are in four sectors at best. A rotation reads a few pixels twice.
static void expect(Case *trial, const Row *counted) {
    double warps = counted->work / sizeof(uint32_t) / WARP_THREADS;
    double sectors = trial->variant == FROM_GLOBAL    ? counted->load_sectors
                     : trial->variant == FROM_SURFACE ? counted->surface_sectors
                                                      : counted->texture_sectors;
    size_t angle = trial->point->axis[ANGLE];
    if (trial->variant == FROM_GLOBAL && angle % 90 == 0) {
        expect_near(trial, "sectors a warp", sectors / warps, angle == 0 ? 4 : WARP_THREADS, 0.01);
    } else {
        expect_between(trial, "sectors a warp", sectors / warps, 3.9, WARP_THREADS + 0.1);
    }
}

const Experiment texture_locality = {
    .name = "texture/locality",
    .question = "Does a 2D texture win when threads cross an image at an angle?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "texture_sectors,surface_sectors",
    .axes =
        {
            [ANGLE] = {"angle", "0,5,15,30,45,60,75,85,90", .quick = "0,90", .max = 90},
            [WIDTH] = {"width", "8Ki", .choices = "32,256,512,1Ki,2Ki,4Ki,8Ki,16Ki,32Ki"},
        },
    .awkward_points = "angle=1,44 width=32,512",
    .variants =
        {
            [FROM_GLOBAL] = {"global", "read-only loads from pitched memory"},
            [FROM_ARRAY] = {"array", "tex2D on a CUDA array"},
            [FROM_PITCHED] = {"pitched", "tex2D on pitched memory"},
            [FROM_SURFACE] = {"surface", "surf2Dread on a CUDA array"},
        },
    .state_bytes = sizeof(Walk),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
