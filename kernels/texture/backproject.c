#include "kernels/texture/backproject.h"

enum { DETECTOR, FORMAT, WIDTH, VIEWS };

typedef struct {
    Scan scan;
    float *pixels;
} State;

static void set_up_point(MbCase *c) {
    static const TexelFormat formats[] = {{CHANNEL_F32, 1}, {CHANNEL_F32, 2}, {CHANNEL_F16, 4}};
    State *state = mb_state(c);
    size_t detector = mb_axis(c, DETECTOR), width = mb_axis(c, WIDTH), views = mb_axis(c, VIEWS);
    Scan *scan = &state->scan;
    *scan = plan_scan((unsigned)width, (unsigned)detector, (unsigned)views,
                      formats[mb_axis(c, FORMAT)]);
    if (scan_bytes(*scan) / texel_bytes(scan->format) > UINT32_MAX) {
        mb_skip(c, "the kernels index at most 4Gi texels");
        return;
    }
    float2 *directions = mb_allocate(c, views * sizeof *directions);
    scan->directions = directions;
    scan->texels = mb_allocate(c, scan_bytes(*scan));
    scan->volume = mb_allocate_output(c, width * width * width * sizeof(float));
    state->pixels = mb_allocate(c, views * detector * detector * sizeof(float));
    mb_set_work(c, (double)(width * width * width * views));
    if (mb_fits(c)) {
        write_directions(directions, scan->views);
        fill_views(*scan, state->pixels, mb_seed(c));
        pack_views(*scan, state->pixels, false, cudaStreamPerThread);
    }
}

// A longer column shares the work per view among more samples, but takes more registers and a
// larger tile. The filter alone bounds tex3D and gathers, whose launches are the longest.
static void choose_shapes(MbCase *c, Scan scan, ViewPath path) {
    enum { FEWEST_SLICES = 4 };
    unsigned channels = scan.format.channels;
    unsigned slices = channels == 4 || path == VIEWS_TRANSPOSED ? 8 : 16;
    if (path >= VIEWS_IN_SHARED && channels != 2) {
        slices *= 2;
    }
    size_t room = mb_device(c)->shared_bytes_per_block - MB_KIB;
    while (slices > FEWEST_SLICES && backprojection_shared_bytes(scan, path, slices) > room) {
        slices /= 2;
    }
    mb_require_shared_bytes(c, backprojection_shared_bytes(scan, path, slices) + MB_KIB);
    if (slices == FEWEST_SLICES || path == VIEWS_BY_TEX3D || path == VIEWS_BY_GATHER) {
        mb_set_shapes(c, "slices=%u", slices);
    } else {
        mb_set_shapes(c, "slices=%u,%u", slices, slices / 2);
    }
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    Scan *scan = mb_case_state(c);
    ViewPath path = (ViewPath)mb_variant(c);
    *scan = state->scan;
    if ((path == VIEWS_BY_GATHER && scan->format.channels > 1) ||
        (path == VIEWS_IN_SHARED_HALVES && scan->format.type != CHANNEL_F16)) {
        mb_omit(c, "the method has no use for this format");
        return;
    }
    choose_shapes(c, *scan, path);
    if (path <= VIEWS_BY_GATHER) {
        Array array = allocate_array(
            c, scan->format, (struct cudaExtent){scan->detector, scan->detector, scan->layers},
            path == VIEWS_BY_TEX3D ? 0 : cudaArrayLayered);
        scan->texture = texture_of_array(
            c, array, path == VIEWS_BY_GATHER ? cudaFilterModePoint : cudaFilterModeLinear);
        if (array.handle) {
            copy_to_array(array, scan->texels, scan->pitch * texel_bytes(scan->format),
                          cudaStreamPerThread);
        }
    } else if (path == VIEWS_TRANSPOSED) {
        scan->texels = mb_allocate(c, scan_bytes(*scan));
        if (scan->texels) {
            pack_views(*scan, state->pixels, true, cudaStreamPerThread);
        }
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_backprojection(*(const Scan *)mb_case_state(c), (ViewPath)mb_variant(c),
                                 mb_shape(c, "slices"), stream);
}

// What one sample may be off by: its two coordinates are floats, and then come the format and the
// filter. The errors of the views are independent, and a voxel is nearly their mean.
static void verify(MbCase *c) {
    const Scan *scan = mb_case_state(c);
    ViewPath path = (ViewPath)mb_variant(c);
    double allowed = scan->detector * 0x1p-21 + (scan->format.type == CHANNEL_F16 ? 0x1p-11 : 0) +
                     (path <= VIEWS_BY_LAYER ? MOST_BILINEAR_ERROR : 0) +
                     (path == VIEWS_IN_SHARED_HALVES ? 0x1p-6 : 0);
    mb_require_no_mismatch(c, check_all_voxels(*scan));
    mb_require_error_within(
        c,
        largest_voxel_error(*scan, ((const State *)mb_state(c))->pixels, path == VIEWS_TRANSPOSED),
        allowed / sqrt(fmin(scan->views, 32)) + scan->views * 0x1p-24);
}

// A thread also loads each view's direction, and from shared memory its window.
static void expect(MbCase *c) {
    const Scan *scan = mb_case_state(c);
    ViewPath path = (ViewPath)mb_variant(c);
    double samples = mb_work(c) / scan->format.channels / MB_WARP_THREADS;
    double loads = mb_counter(c, "load_requests") / samples;
    double most = scan->width % 512 ? INFINITY : 1; // beyond the edge, threads repeat work
    if (path <= VIEWS_BY_GATHER) {
        mb_expect_at_least(c, "texture sectors per warp",
                           mb_counter(c, "texture_sectors") / samples, 1);
        mb_expect_between(c, "global loads per sample", loads, 0, 0.3 * most);
    } else if (path < VIEWS_IN_SHARED) {
        mb_expect_between(c, "global loads per sample", loads, 4, 4.3 * most);
    } else {
        mb_expect_between(c, "shared loads per sample", mb_counter(c, "shared_requests") / samples,
                          4, 5 * most);
        mb_expect_only_if(c, path != VIEWS_IN_SHARED, "sectors by tensor copy per warp",
                          mb_counter(c, "bulk_sectors") / samples, 0.001);
    }
}

static const MbAxis axes[] = {
    [DETECTOR] = {"detector", "768", "width of the detector", "pixels", .min = 16,
                  .max = 32 * MB_KIB},
    [FORMAT] = {"format", .quick = "f16x4", .categories = "f32,f32x2,f16x4"},
    [WIDTH] = {"width", "512", "width of the volume", .min = 32, .max = 2048, .multiple_of = 2},
    [VIEWS] = {"views", "64", .min = 4, .max = 4096, .multiple_of = 4},
};

static const MbVariant variants[] = {
    [VIEWS_BY_TEX3D] = {"tex3D", "a filtered fetch from a 3D array of all views"},
    [VIEWS_BY_LAYER] = {"layered", "a filtered fetch from a layered array"},
    [VIEWS_BY_GATHER] = {"gather", "a gather from a layered array, and exact weights"},
    [VIEWS_BY_LOADS] = {"global", "four loads"},
    [VIEWS_TRANSPOSED] = {"global-transposed",
                          "four loads from transposed views, with warps along z"},
    [VIEWS_IN_SHARED] = {"shared", "four loads from a copy of what the block can see"},
    [VIEWS_BY_TENSOR_COPY] = {"shared-tensor", "the same, filled by tensor copies",
                              .min_sm_version = 90},
    [VIEWS_IN_SHARED_HALVES] = {"shared-tensor-half",
                                "the same, filtered and added in half precision",
                                .min_sm_version = 90},
};

static const char analysis[] =
    "ranking layered tex3D global global-transposed shared shared-tensor shared-tensor-half where "
    "detector=768 format=f16x4\n"
    "  baseline,tie: If views are a quarter turn apart, pack four as halves into a layered "
    "texture: {a:value} G updates/s, with errors up to {a:max_error}.\n"
    "  winner: If views are a quarter turn apart, pack four as halves, and use {a:name}: {a:value} "
    "G updates/s, with errors up to {a:max_error}.\n"
    "else ranking\n"
    "and ranking shared shared-tensor layered tex3D gather global global-transposed where "
    "detector=768 format=f32\n"
    "  baseline,tie: Otherwise, exact shared memory gives {a:value}.\n"
    "  winner: Otherwise, {a:name} gives {a:value}.\n"
    "detail duel layered shared-tensor-half where detector=768 format=f16x4\n"
    "  better,tie: With the same halves, the best loads give {b:value} G updates/s, with errors up "
    "to {b:max_error}.\n"
    "advice duel tex3D layered margin 5%\n"
    "  better,tie: holds\n"
    "  mixed: depends\n"
    "  worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/backproject",
    .question = "How should I backproject a cone-beam scan?",
    .advice = "Put the views into a 3D texture, and let it interpolate.",
    .quantity = MB_RATE,
    .work_name = "updates",
    .value_label = "voxel updates",
    .counters = "texture_sectors,shared_requests,bulk_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "detector=1536",
    .awkward_points = "detector=17 format=f32,f32x2,f16x4 width=38 views=4; detector=301 "
                      "format=f32,f32x2,f16x4 width=70 views=44",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars where detector=768",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Scan),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
