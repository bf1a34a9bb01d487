#include "kernels/texture/volume.h"

enum { WIDTH, FORMAT, PATTERN, STEPS };

typedef struct {
    Volume rows;
    Rays rays;
    float *exact;
} State;

// Of all 15 patches, these have the best one of each variant, or one within 5% of it.
static const char *const patches[] = {
    [ROTATION] = "columns=8 rows=4,1; columns=16 rows=2; columns=32 rows=1",
    [OBLIQUE_RAYS] = "columns=8 rows=1,2; columns=4 rows=4,2; columns=16 rows=1",
    [CT_RAYS] = "columns=8,16 rows=1; columns=4 rows=4; columns=32 rows=1; columns=1 rows=32",
};

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    unsigned width = (unsigned)mb_axis(c, WIDTH);
    Rays rays = state->rays = plan_rays((VolumePattern)mb_axis(c, PATTERN), width,
                                        (unsigned)mb_axis(c, STEPS), mb_seed(c));
    state->rows = lay_out_volume(IN_ROWS, (ChannelType)mb_axis(c, FORMAT), width);
    state->rows.voxels = mb_allocate(c, volume_bytes(state->rows));
    state->exact = mb_allocate(c, count_outputs(rays) * sizeof(float));
    mb_allocate_output(c, count_outputs(rays) * sizeof(float));
    mb_set_work(c, (double)count_samples(rays) * rays.laps);
    if (rays.pattern != RANDOM_POINTS) {
        mb_set_shapes(c, "%s", patches[rays.pattern]);
    }
    if (mb_fits(c)) {
        fill_volume(state->rows, mb_seed(c));
        write_exact_outputs(state->rows, rays, state->exact);
    }
}

static void set_up_case(MbCase *c) {
    Volume *volume = mb_case_state(c), rows = ((const State *)mb_state(c))->rows;
    size_t width = rows.width;
    *volume = lay_out_volume((VolumeLayout)mb_variant(c), rows.type, rows.width);
    if (volume->layout == IN_ROWS) {
        *volume = rows;
    } else if (volume->layout > IN_ROWS) {
        volume->voxels = mb_allocate(c, volume_bytes(*volume));
        if (volume->voxels) {
            rearrange_volume(*volume, rows, cudaStreamPerThread);
        }
    } else {
        bool filters = volume->layout == BY_TEX3D;
        Array array =
            allocate_array(c, (TexelFormat){rows.type, 1}, (struct cudaExtent){width, width, width},
                           filters ? 0 : cudaArrayLayered);
        volume->texture =
            texture_of_array(c, array, filters ? cudaFilterModeLinear : cudaFilterModePoint);
        if (array.handle) {
            copy_to_array(array, rows.voxels, width * texel_bytes(array.format),
                          cudaStreamPerThread);
        }
    }
}

static WarpPatch patch_of(MbCase *c) {
    if (mb_axis(c, PATTERN) == RANDOM_POINTS) {
        return (WarpPatch){0, 0};
    }
    return (WarpPatch){(unsigned)__builtin_ctz(mb_shape(c, "columns")),
                       (unsigned)__builtin_ctz(mb_shape(c, "rows"))};
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_sampling(*(const Volume *)mb_case_state(c), ((const State *)mb_state(c))->rays,
                           patch_of(c), mb_output(c), stream);
}

// The errors of a segment's samples are nearly independent, so their sum grows with the root of
// their number. Adding floats loses a little more.
static void verify(MbCase *c) {
    const State *state = mb_state(c);
    const Volume *volume = mb_case_state(c);
    double allowed = volume->layout == BY_TEX3D ? MOST_TRILINEAR_ERROR : 1e-6;
    mb_require_error_within(c, largest_sample_error(*volume, state->rays), allowed);
    if (state->rays.pattern != ROTATION) {
        allowed = allowed * sqrt(SEGMENT_STEPS) + SEGMENT_STEPS * 1e-6;
    }
    mb_require_no_mismatch(
        c, check_outputs(mb_output(c), state->exact, count_outputs(state->rays), (float)allowed));
}

// The mean number of sectors in which a warp's lanes find the same corner of their cells.
static double predict_sectors(Volume volume, Rays rays, WarpPatch patch) {
    enum { WARPS = 1024 };
    unsigned count = 0, voxel_bytes = texel_bytes((TexelFormat){volume.type, 1});
    unsigned steps = MB_WARP_THREADS >> (patch.column_bits + patch.row_bits);
    for (unsigned warp = 0; warp < WARPS; warp++) {
        uint64_t bits = mb_random_bits(0, warp);
        unsigned column = (uint16_t)bits % rays.columns >> patch.column_bits << patch.column_bits;
        unsigned row = (uint16_t)(bits >> 16) % rays.rows >> patch.row_bits << patch.row_bits;
        unsigned step = (uint16_t)(bits >> 32) % rays.steps / steps * steps;
        size_t sectors[MB_WARP_THREADS];
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            uint3 place = place_in_patch(patch, lane);
            Ray ray = ray_at(rays, column + place.x, row + place.y);
            float3 at = moved(ray.start, (float)(step + place.z), ray.step);
            size_t index = voxel_index(volume, (unsigned)(at.x - 0.5F), (unsigned)(at.y - 0.5F),
                                       (unsigned)(at.z - 0.5F));
            sectors[lane] = index * voxel_bytes / MB_SECTOR_BYTES;
            unsigned first = 0;
            while (sectors[first] != sectors[lane]) {
                first++;
            }
            count += first == lane;
        }
    }
    return (double)count / WARPS;
}

static void expect(MbCase *c) {
    const Volume *volume = mb_case_state(c);
    Rays rays = ((const State *)mb_state(c))->rays;
    double warps = mb_work(c) / MB_WARP_THREADS, requests = mb_counter(c, "load_requests");
    bool is_texture = volume->layout < IN_ROWS;
    if (is_texture) {
        mb_expect_at_least(c, "texture sectors per warp", mb_counter(c, "texture_sectors") / warps,
                           2);
        mb_expect_between(c, "global loads per sample", requests / warps, 0, 0);
        return;
    }
    // Threads beyond the edge of the grid make further requests.
    bool has_whole_blocks = rays.columns % MB_WARP_THREADS == 0 && rays.rows % MB_WARP_THREADS == 0;
    if (has_whole_blocks && rays.pattern != RANDOM_POINTS && volume->layout != IN_CELLS) {
        mb_expect_near(c, "sectors per request", mb_counter(c, "load_sectors") / requests,
                       predict_sectors(*volume, rays, patch_of(c)), 0.05);
    }
    double loads = volume->layout != IN_CELLS ? CELL_CORNERS : volume->type == CHANNEL_F32 ? 2 : 1;
    mb_expect_between(c, "global loads per sample", requests / warps, 0.99 * loads,
                      has_whole_blocks ? 1.01 * loads : INFINITY);
}

static const MbAxis axes[] = {
    [WIDTH] = {"width", "512", "width of the volume", .min = 2, .max = LARGEST_VOLUME_WIDTH},
    [FORMAT] = {"format", .categories = "f32,f16,u8"},
    [PATTERN] = {"pattern", .quick = "oblique", .categories = "rotate,oblique,ct,random"},
    [STEPS] = {"steps", "1", "samples per voxel along a ray", .min = 1, .max = 4,
               .omit_default = true},
};

static const MbVariant variants[] = {
    [BY_TEX3D] = {"tex3D", "one filtered fetch from a 3D array, with 8-bit weights"},
    [BY_GATHERS] = {"gather", "two gathers from a layered array, and exact weights"},
    [IN_ROWS] = {"global", "eight loads from packed rows"},
    [IN_PADDED_ROWS] = {"global-padded", "the same, with padded rows and slices"},
    [IN_COLUMNS] = {"global-z-fastest", "the same, padded, with z as the fastest index"},
    [IN_BRICKS] = {"global-bricks", "the same from bricks of 4 by 4 by 4 voxels"},
    [IN_CELLS] = {"global-cells", "one or two loads from a copy with 8 corners in each cell",
                  .role = MB_REFERENCE},
};

static const char analysis[] =
    "ranking tex3D gather global global-padded global-z-fastest global-bricks margin 5% where "
    "width=512 format=f32 pattern=oblique steps=1\n"
    "  baseline: For oblique rays, use tex3D if an error of {a:max_error} will do: {a:value} G/s, "
    "against {b:value} without error.\n"
    "  winner: For oblique rays, use the exact {a:name}: {a:value} G/s, against {b:value} for "
    "tex3D with its error of {b:max_error}.\n"
    "  tie: For oblique rays, all give about {a:value} G/s, and only tex3D is inexact.\n"
    "else ranking\n"
    "and duel global-z-fastest tex3D margin 5% where width=512 format=f32 pattern=ct steps=1\n"
    "  better: For CT rays, loads with z fastest beat tex3D.\n"
    "  tie: For CT rays, loads with z fastest match tex3D.\n"
    "  worse: For CT rays, tex3D beats loads with z fastest.\n"
    "detail duel global-cells tex3D where width=512 format=f32 pattern=random steps=1\n"
    "  better: At random points, a copy with all 8 corners in each cell is {ratio} times as fast "
    "as tex3D.\n"
    "advice duel tex3D global-z-fastest margin 5%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/volume",
    .question = "Should my volume be a texture?",
    .advice = "Put a volume into a 3D texture: its cache and its trilinear filter beat loads.",
    .quantity = MB_RATE,
    .work_name = "samples",
    .counters = "texture_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "width=160 pattern=oblique,ct; steps=2",
    .awkward_points = "width=2,37 format=f32,f16,u8 pattern=rotate,ct,random; width=90 steps=3",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars where width=512 steps=1 format=f32",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Volume),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
