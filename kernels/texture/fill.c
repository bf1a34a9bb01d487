#include "kernels/texture/fill.h"

#include "kernels/common/copy.h"
#include "kernels/texture/volume.h"

enum { WIDTH, FORMAT, SHAPE };
enum { CUBE, SLAB };
enum { MEMCPY_3D, SURFACE, SURFACE_TEXELS, LINEAR };

enum { SLAB_DEPTH = 17 };

typedef struct {
    Filling filling;
    Array array;
    size_t bytes; // of the rows

    // The pass that is being timed, of the kernels of texture/volume.
    Volume volume;
    Rays rays;
    WarpPatch patch;
    float *sums;
    double saved_us; // by tex3D in a pass of one sample per voxel, or 0 if that was not measured
} State;

// The first launch of a kernel also loads it.
static double least_time_us(MbCase *c, void (*queue)(MbCase *c, MbStream stream)) {
    return fmin(mb_time_us(c, queue), fmin(mb_time_us(c, queue), mb_time_us(c, queue)));
}

static void queue_pass(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    launch_sampling(state->volume, state->rays, state->patch, state->sums, stream);
}

static double fastest_pass_us(MbCase *c, VolumeLayout layout) {
    static const WarpPatch patches[] = {{3, 0}, {3, 1}, {4, 0}};
    State *state = mb_state(c);
    state->volume.layout = layout;
    double least = INFINITY, voxels = pow(state->volume.width, 3);
    for (size_t i = 0; i < sizeof patches / sizeof *patches; i++) {
        state->patch = patches[i];
        least = fmin(least, least_time_us(c, queue_pass));
    }
    return least * voxels / ((double)count_samples(state->rays) * state->rays.laps);
}

// On oblique rays, against loads from the rows as they are.
static void measure_saving(MbCase *c) {
    State *state = mb_state(c);
    Filling filling = state->filling;
    state->rays = plan_rays(OBLIQUE_RAYS, filling.size.x, 1, mb_seed(c));
    state->sums = mb_allocate(c, count_outputs(state->rays) * sizeof(float));
    state->volume = (Volume){
        .type = state->array.format.type,
        .width = filling.size.x,
        .voxels = (void *)filling.rows,
        .row_stride = filling.pitch_bytes / filling.texel_bytes,
        .slice_stride = filling.pitch_bytes / filling.texel_bytes * filling.size.y,
        .texture = texture_of_array(c, state->array, cudaFilterModeLinear),
    };
    if (mb_fits(c)) {
        launch_fill(filling, true, 8, 1, cudaStreamPerThread);
        state->saved_us = fastest_pass_us(c, IN_ROWS) - fastest_pass_us(c, BY_TEX3D);
    }
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    Filling *filling = &state->filling;
    TexelFormat format = {(ChannelType)mb_axis(c, FORMAT), 1};
    unsigned width = (unsigned)mb_axis(c, WIDTH);
    unsigned depth = mb_axis(c, SHAPE) == CUBE ? width : SLAB_DEPTH;
    state->array = allocate_array(c, format, (struct cudaExtent){width, width, depth},
                                  cudaArraySurfaceLoadStore);
    if (!state->array.handle) {
        return;
    }
    filling->size = (uint3){width, width, depth};
    filling->texel_bytes = texel_bytes(format);
    filling->pitch_bytes = (width * filling->texel_bytes + 15) / 16 * 16;
    state->bytes = (size_t)filling->pitch_bytes * width * depth;
    filling->rows = mb_allocate_words(c, state->bytes, mb_seed(c));
    filling->surface = mb_surface(c, state->array.handle);
    mb_set_work(c, 2.0 * width * width * depth * filling->texel_bytes);
    mb_set_footprint(c, 2 * state->bytes);
    if (mb_axis(c, SHAPE) == CUBE && width <= LARGEST_VOLUME_WIDTH) {
        measure_saving(c);
    }
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    if (mb_variant(c) == LINEAR) {
        mb_allocate_output(c, state->bytes);
        return;
    }
    double bytes = array_bytes(state->array);
    mb_set_figure(c, "array_bytes", bytes);
    mb_set_figure(c, "padding_pct", 100 * (bytes / (mb_work(c) / 2) - 1));
}

// The harness cannot poison an array.
static void prepare(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) != LINEAR) {
        poison_array(((const State *)mb_state(c))->filling, stream);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    switch (mb_variant(c)) {
    case MEMCPY_3D:
        copy_to_array(state->array, state->filling.rows, state->filling.pitch_bytes, stream);
        return NULL;
    case LINEAR:
        return launch_copy(mb_output(c), state->filling.rows, state->bytes, stream_shape(c),
                           stream);
    default:
        return launch_fill(state->filling, mb_variant(c) == SURFACE, mb_shape(c, "row_threads"),
                           mb_variant(c) == SURFACE ? mb_shape(c, "slices") : 1, stream);
    }
}

static void queue_fill(MbCase *c, cudaStream_t stream) {
    launch(c, stream);
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    if (mb_variant(c) == LINEAR) {
        mb_require_no_mismatch(c, mb_compare_words(mb_output(c), state->filling.rows,
                                                   state->bytes / sizeof(uint32_t)));
        return;
    }
    mb_require_no_mismatch(c, check_array(state->filling));
    if (state->saved_us > 0) {
        mb_set_figure(c, "passes", ceil(mb_time_us(c, queue_fill) / state->saved_us));
    }
}

// Surface writes are looked up for four lanes at a time, and an array's sector has 16 bytes of each
// of two rows.
static void expect(MbCase *c) {
    const State *state = mb_state(c);
    const char *what = "sector accesses per 32 bytes";
    int variant = mb_variant(c);
    double accesses = mb_counter(c, variant == LINEAR ? "store_sectors" : "surface_sectors") *
                      MB_SECTOR_BYTES / (mb_work(c) / 2);
    if (variant == MEMCPY_3D) {
        if (accesses > 0) { // the driver used a kernel, and not a copy engine
            mb_expect_at_least(c, what, accesses, 0.99);
        }
        return;
    }
    double predicted = variant == LINEAR    ? 1
                       : variant == SURFACE ? 2
                                            : 8.0 / state->filling.texel_bytes;
    mb_expect_between(c, what, accesses, 0.99 * predicted,
                      state->filling.size.x % 16 ? INFINITY : 1.01 * predicted);
    if (variant != SURFACE_TEXELS) { // whose partly written sectors may reach DRAM twice
        mb_expect_dram_traffic(c, state->bytes);
    }
}

static const MbAxis axes[] = {
    [WIDTH] = {"width", "512", "width of the array", .min = 2, .max = 32 * MB_KIB},
    [FORMAT] = {"format", .categories = "f32,f16,u8"},
    [SHAPE] = {"shape", "cube", .categories = "cube,slab"},
};

static const MbVariant variants[] = {
    [MEMCPY_3D] = {"memcpy3D", "cudaMemcpy3DAsync from the GPU's memory"},
    [SURFACE] = {"surface", "surface writes of 16 bytes",
                 .shapes = "row_threads=16,8 slices=1,2,4"},
    [SURFACE_TEXELS] = {"surface-texels", "a surface write for each texel",
                        .shapes = "row_threads=16,8,64"},
    [LINEAR] =
        {"linear", "a copy kernel into plain memory",
         .shapes =
             "threads=256,1024 vectors=1 blocks_per_sm=0; threads=256 vectors=2 blocks_per_sm=6,4",
         .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel surface memcpy3D margin 5% where shape=cube\n"
    "  better: Use surface writes of 16 bytes: they are up to {most_gain} times as fast as "
    "cudaMemcpy3D.\n"
    "  mixed: Surface writes of 16 bytes beat cudaMemcpy3D only {ahead}.\n"
    "  tie,worse: Fill it with cudaMemcpy3D: surface writes are no faster.\n"
    "else ranking\n"
    "and values surface where format=f32 shape=cube\n"
    "  measured: On oblique rays, tex3D repays them by the end of pass {a:passes}.\n"
    "  measured: On oblique rays, tex3D does not repay the fill.\n"
    "detail values surface where shape=slab\n"
    "  measured: With 17 slices, an array takes {a:padding_pct} more memory than its texels.\n"
    "advice duel surface memcpy3D margin 5%\n"
    "  better: no-longer\n"
    "  mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/fill",
    .question = "How should I fill a 3D array, and when does it repay that?",
    .advice = "Fill an array with cudaMemcpy3D.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written",
    .caches = MB_CACHES_COLD,
    .figures = "array_bytes,padding_pct,passes",
    .counters = "store_sectors,surface_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "width=1Ki shape=slab",
    .awkward_points = "width=2,37 format=f32,f16,u8 shape=cube,slab",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars",
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
