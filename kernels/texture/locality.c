#include "kernels/texture/locality.h"

#include <math.h>

enum { ANGLE, WIDTH };

static void set_up_point(MbCase *c) {
    Walk *walk = mb_state(c);
    size_t width = mb_axis(c, WIDTH), row_bytes = width * sizeof(uint32_t);
    double radians = (double)mb_axis(c, ANGLE) * M_PI / 180;
    walk->width = (unsigned)width;
    walk->cosine = (uint32_t)lround(cos(radians) * 65536);
    walk->sine = (uint32_t)lround(sin(radians) * 65536);
    uint32_t *rows = mb_allocate_pitched(c, row_bytes, width, &walk->pitch_bytes);
    cudaArray_t array = mb_allocate_array(c, width, width);
    walk->rows = rows;
    walk->array_texture = mb_array_texture(c, array, cudaFilterModePoint);
    walk->pitched_texture = mb_pitched_texture(c, rows, width, width, walk->pitch_bytes);
    walk->surface = mb_surface(c, array);
    if (mb_fits(c)) {
        mb_fill_rows(rows, width, width, walk->pitch_bytes, mb_seed(c));
        cudaMemcpy2DToArray(array, 0, 0, rows, walk->pitch_bytes, row_bytes, width,
                            cudaMemcpyDeviceToDevice);
    }
}

static void set_up_case(MbCase *c) {
    const Walk *walk = mb_state(c);
    mb_set_work(c, (double)walk->width * walk->width * sizeof(uint32_t));
    mb_allocate_checksum(c);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_walk(*(const Walk *)mb_state(c), (ImagePath)mb_variant(c), mb_output(c), stream);
}

static void verify(MbCase *c) {
    mb_require_checksum(c, expected_walk_checksum(*(const Walk *)mb_state(c), mb_seed(c)));
}

// A warp's 32 pixels are in four sectors at best. A rotation reads a few pixels twice.
static void expect(MbCase *c) {
    double warps = mb_work(c) / sizeof(uint32_t) / MB_WARP_THREADS;
    double sectors = mb_variant(c) == FROM_GLOBAL    ? mb_counter(c, "load_sectors")
                     : mb_variant(c) == FROM_SURFACE ? mb_counter(c, "surface_sectors")
                                                     : mb_counter(c, "texture_sectors");
    size_t angle = mb_axis(c, ANGLE);
    if (mb_variant(c) == FROM_GLOBAL && angle % 90 == 0) {
        mb_expect_near(c, "sectors per warp", sectors / warps, angle == 0 ? 4 : MB_WARP_THREADS,
                       0.01);
    } else {
        mb_expect_between(c, "sectors per warp", sectors / warps, 3.9, MB_WARP_THREADS + 0.1);
    }
}

static const MbAxis axes[] = {
    [ANGLE] = {"angle", "0,5,15,30,45,60,75,85,90", "angle from the rows", "degrees",
               .quick = "0,90", .max = 90},
    [WIDTH] = {"width", "8Ki", .choices = "32,256,512,1Ki,2Ki,4Ki,8Ki,16Ki,32Ki"},
};

static const MbVariant variants[] = {
    [FROM_GLOBAL] = {"global", "read-only loads from pitched memory"},
    [FROM_ARRAY] = {"array", "tex2D on a CUDA array"},
    [FROM_PITCHED] = {"pitched", "tex2D on pitched memory"},
    [FROM_SURFACE] = {"surface", "surf2Dread on a CUDA array"},
};

static const char analysis[] =
    "duel array global\n"
    "  better,mixed: Against a warp that reads along one line, yes: tex2D is {gain} times as fast "
    "{ahead}.\n"
    "  tie,worse: No. tex2D has {ratio} times the speed of global loads.\n"
    "detail duel surface global\n"
    "  better,mixed: Surface reads are {gain} times as fast as global loads {ahead}.\n"
    "detail cost global margin 10%\n"
    "  costs: Global loads fall from {b:value} GB/s at {b:x} to {a:value} at {a:number}.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/locality",
    .question = "Does a 2D texture win when threads cross an image at an angle?",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "pixels read",
    .counters = "texture_sectors,surface_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "angle=1,44 width=32,512",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(Walk),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
