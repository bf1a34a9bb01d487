#include "kernels/texture/locality.h"

#include <math.h>

enum { ANGLE, WIDTH };

// Each ImagePath, then each again with its best patch, and then a control.
enum { TILED = FROM_SURFACE + 1, GLOBAL_PADDED = 2 * TILED };

typedef struct {
    Walk walk;
    uint32_t checksum; // the same for every path and shape
} State;

static ImagePath path_of(const MbCase *c) {
    return (ImagePath)(mb_variant(c) % TILED);
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    Walk *walk = &state->walk;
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
        state->checksum = expected_walk_checksum(*walk, mb_seed(c));
    }
}

static void set_up_case(MbCase *c) {
    Walk *walk = mb_case_state(c);
    *walk = ((const State *)mb_state(c))->walk;
    mb_set_work(c, (double)walk->width * walk->width * sizeof(uint32_t));
    mb_allocate_checksum(c);
    if (mb_variant(c) / TILED == 1) {
        mb_set_shapes(c, "tile=%s patch_width=8,4,16,32,1 band=1,16,1024",
                      walk->width > 32 ? "32,64" : "32");
    } else {
        mb_set_shapes(c, "tile=32 patch_width=32 band=1");
    }
    if (mb_variant(c) == GLOBAL_PADDED) {
        walk->pitch_bytes += MB_SECTOR_BYTES;
        uint32_t *rows = mb_allocate(c, walk->pitch_bytes * walk->width);
        walk->rows = rows;
        if (rows) {
            mb_fill_rows(rows, walk->width, walk->width, walk->pitch_bytes, mb_seed(c));
        }
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    WalkShape shape = {mb_shape(c, "tile"), mb_shape(c, "patch_width"), mb_shape(c, "band")};
    return launch_walk(*(const Walk *)mb_case_state(c), path_of(c), mb_output(c), shape, stream);
}

static void verify(MbCase *c) {
    mb_require_checksum(c, ((const State *)mb_state(c))->checksum);
}

// A load touches each sector once for the whole warp, a fetch once for every four threads, and a
// surface read once for every eight. A sector is 8 by 1 pixels in rows, and 4 by 2 in a CUDA array.
static unsigned sectors_of_patch(Walk walk, ImagePath path, unsigned patch_width, unsigned along,
                                 unsigned across) {
    bool is_array = path == FROM_ARRAY || path == FROM_SURFACE;
    unsigned group = path == FROM_GLOBAL    ? MB_WARP_THREADS
                     : path == FROM_SURFACE ? 8
                                            : 4,
             count = 0;
    uint2 sectors[MB_WARP_THREADS];
    for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
        uint2 pixel = walk_pixel(walk, along + lane % patch_width, across + lane / patch_width);
        sectors[lane] = (uint2){pixel.x / (is_array ? 4 : 8), pixel.y / (is_array ? 2 : 1)};
        unsigned first = lane - lane % group;
        while (sectors[first].x != sectors[lane].x || sectors[first].y != sectors[lane].y) {
            first++;
        }
        count += first == lane;
    }
    return count;
}

static void expect(MbCase *c) {
    enum { SAMPLES = 2048 };
    const Walk *walk = mb_case_state(c);
    unsigned patch_width = mb_shape(c, "patch_width"), patch_height = MB_WARP_THREADS / patch_width;
    double predicted = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint64_t place = mb_random_bits(0, i);
        predicted +=
            sectors_of_patch(*walk, path_of(c), patch_width,
                             (unsigned)(place % walk->width) / patch_width * patch_width,
                             (unsigned)((place >> 32) % walk->width) / patch_height * patch_height);
    }
    const char *const counters[] = {"load_sectors", "texture_sectors", "texture_sectors",
                                    "surface_sectors"};
    double warps = mb_work(c) / sizeof(uint32_t) / MB_WARP_THREADS;
    mb_expect_near(c, "sectors per warp", mb_counter(c, counters[path_of(c)]) / warps,
                   predicted / SAMPLES, 0.03);
}

static const MbAxis axes[] = {
    [ANGLE] = {"angle", "0,15,45,90", "angle from the rows", "degrees", .quick = "90", .max = 90},
    [WIDTH] = {"width", "8Ki", .choices = "32,256,512,1Ki,2Ki,4Ki,8Ki,16Ki,32Ki"},
};

static const MbVariant variants[] = {
    {"global", "read-only loads from pitched memory, with each warp on one line"},
    {"array", "tex2D on a CUDA array, likewise"},
    {"pitched", "tex2D on pitched memory, likewise"},
    {"surface", "surf2Dread on a CUDA array, likewise"},
    {"global-tiled",
     "those loads, with warps on their best patches and blocks in their best order"},
    {"array-tiled", "tex2D on a CUDA array, likewise", .versus = "global-tiled"},
    {"pitched-tiled", "tex2D on pitched memory, likewise", .versus = "global-tiled"},
    {"surface-tiled", "surf2Dread on a CUDA array, likewise", .versus = "global-tiled"},
    {"global-padded", "as global, with a pitch that is 32 bytes longer", .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel array-tiled global-tiled margin 5%\n"
    "  better: For unfiltered floats, use tex2D: with both tuned, it is up to {most_gain} times as "
    "fast as loads.\n"
    "  mixed: For unfiltered floats, use tex2D only {ahead}: it is up to {most_gain} times as fast "
    "as tuned loads.\n"
    "  tie,worse: For unfiltered floats, use loads, and let each warp read a patch: tex2D then "
    "gains nothing.\n"
    "and duel array global margin 5%\n"
    "  better,mixed: Against untuned loads, it gains up to {most_gain} times.\n"
    "  tie,worse: It does not beat untuned loads.\n"
    "detail duel surface-tiled global-tiled margin 5%\n"
    "  better,mixed: Surface reads are up to {most_gain} times as fast as tuned loads.\n"
    "  tie,worse: Surface reads do not beat loads.\n"
    "advice duel array-tiled global-tiled margin 5%\n"
    "  better,mixed: holds\n"
    "  tie,worse: no-longer\n"
    "advice duel array global margin 5%\n"
    "  better,mixed: holds\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/locality",
    .question = "Does a 2D texture win when threads cross an image at an angle?",
    .advice = "Use a 2D texture when accesses have 2D locality.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "pixels read",
    .counters = "texture_sectors,surface_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "angle=1,44 width=32,512",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "global array surface global-tiled array-tiled surface-tiled global-padded",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Walk),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
