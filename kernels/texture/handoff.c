#include "kernels/texture/handoff.h"

enum { GLOBAL, TEX1D, TEX2D, ARRAY_COPY, SURFACE, HOST, KERNEL_COPY, COPY_ALONE };

typedef struct {
    Field common;

    size_t row_bytes;
    cudaArray_t array;
    cudaSurfaceObject_t surface;
    void *on_host;
} State;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    size_t width = mb_axis(c, 0);
    state->row_bytes = width * sizeof(float);
    state->common.width = (unsigned)width;
    state->common.rows =
        mb_allocate_pitched(c, state->row_bytes, width, &state->common.pitch_bytes);
    state->common.out = mb_allocate(c, state->row_bytes * width);
    state->array = mb_allocate_array(c, width, width);
    state->surface = mb_surface(c, state->array);
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);

    Field *field = mb_case_state(c);
    *field = state->common;
    // Each variant writes other values, so that none can pass on what another left behind.
    field->salt = mb_seed(c) + (uint32_t)mb_variant(c);
    field->read = mb_variant(c) < TEX2D ? (FieldRead)mb_variant(c) : READ_BY_TEX2D;
    mb_set_work(c, 1);
    if (mb_variant(c) != COPY_ALONE) { // which writes only the array
        mb_set_output(c, field->out, state->row_bytes * field->width);
    }
    if (mb_variant(c) == TEX1D) {
        field->texture = mb_linear_texture(c, field->rows, field->pitch_bytes * field->width, 1);
    } else if (mb_variant(c) == TEX2D) {
        field->texture =
            mb_pitched_texture(c, field->rows, field->width, field->width, field->pitch_bytes);
    } else if (mb_variant(c) != GLOBAL) {
        field->texture = mb_array_texture(c, state->array, cudaFilterModePoint);
    }
    if (mb_variant(c) == SURFACE) {
        field->surface = state->surface;
    } else if (mb_variant(c) == HOST) {
        state->on_host = mb_allocate_pinned(c, mb_output_bytes(c));
    }
}

// Other variants write the same rows and array, so the copy that runs alone needs them afresh.
static void prepare(MbCase *c, cudaStream_t stream) {
    if (mb_variant(c) == COPY_ALONE) {
        Field stale = *(const Field *)mb_case_state(c);
        launch_field_writer(stale, MB_WARP_THREADS, stream);
        stale.salt++;
        stale.surface = ((const State *)mb_state(c))->surface;
        launch_field_writer(stale, MB_WARP_THREADS, stream);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    Field field = *(const Field *)mb_case_state(c);
    size_t row_bytes = state->row_bytes;
    int variant = mb_variant(c);
    if (variant != COPY_ALONE) {
        launch_field_writer(
            field, variant == SURFACE ? mb_shape(c, "patch_width") : MB_WARP_THREADS, stream);
    }
    if (variant == ARRAY_COPY || variant == COPY_ALONE) {
        cudaMemcpy2DToArrayAsync(state->array, 0, 0, field.rows, field.pitch_bytes, row_bytes,
                                 field.width, cudaMemcpyDeviceToDevice, stream);
    } else if (variant == KERNEL_COPY) {
        launch_copy_to_surface(field, state->surface, mb_shape(c, "patch_width"), stream);
    } else if (variant == HOST) {
        cudaMemcpy2DAsync(state->on_host, row_bytes, field.rows, field.pitch_bytes, row_bytes,
                          field.width, cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
        cudaMemcpy2DToArrayAsync(state->array, 0, 0, state->on_host, row_bytes, row_bytes,
                                 field.width, cudaMemcpyHostToDevice, stream);
    }
    return variant == COPY_ALONE
               ? NULL
               : launch_field_reader(field, mb_shape(c, "shuffles"), mb_shape(c, "rows"), stream);
}

static void verify(MbCase *c) {
    Field field = *(const Field *)mb_case_state(c);
    mb_require_no_mismatch(c, mb_variant(c) == COPY_ALONE ? check_field_texture(field)
                                                          : check_field_reader(field));
}

static void expect(MbCase *c) {
    int variant = mb_variant(c);
    if (variant == COPY_ALONE) { // a copy engine's work is not counted
        return;
    }
    double field_sectors = (double)mb_output_bytes(c) / MB_SECTOR_BYTES;
    mb_expect_only_if(c, variant != GLOBAL, "texture sectors per sector of the field",
                      mb_counter(c, "texture_sectors") / field_sectors, 1);
    if (variant != ARRAY_COPY) { // the driver's copy may be a kernel with surface writes
        mb_expect_only_if(c, variant == SURFACE || variant == KERNEL_COPY,
                          "surface sectors per sector of the field",
                          mb_counter(c, "surface_sectors") / field_sectors, 1);
    }
}

static const MbAxis axes[] = {
    {"width", "256,1024,2048,4096", .quick = "2048", .min = 1, .max = 32 * MB_KIB},
};

#define READER "shuffles=0,1 rows=8,4,16"
#define PATCHES READER " patch_width=32,16,8"

static const MbVariant variants[] = {
    [GLOBAL] = {"global", "read-only global loads", READER},
    [TEX1D] = {"tex1Dfetch", "a 1D texture on the same memory", READER},
    [TEX2D] = {"tex2D", "a 2D texture on the same pitched memory", READER},
    [ARRAY_COPY] = {"array-copy", "cudaMemcpy2DToArrayAsync into a CUDA array", READER},
    [SURFACE] = {"surface", "surface writes into a CUDA array", PATCHES, .versus = "array-copy"},
    [HOST] = {"host", "a trip through pinned host memory", "shuffles=1 rows=8", .host_bound = true},
    [KERNEL_COPY] = {"array-copy-kernel", "the same copy by a kernel of our own", PATCHES,
                     .versus = "array-copy"},
    [COPY_ALONE] = {"array-copy-alone", "only cudaMemcpy2DToArrayAsync, with neither kernel",
                    .role = MB_REFERENCE},
};

static const char analysis[] =
    "ranking\n"
    "  baseline,tie: Use {a:about}: at {a:x}, they take {a:value} us, and the next best way "
    "{b:value}.\n"
    "  winner: Use the {a:name} variant, which is {ratio} times as fast as {b:name}.\n"
    "  varies: Nothing beats {leaders}.\n"
    "detail duel array-copy global\n"
    "  worse: A copy into a CUDA array is {loss} times slower.\n"
    "advice duel array-copy global margin 5%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/handoff",
    .question = "How should a kernel read the 2D field that the one before it wrote?",
    .advice = "Copy a kernel's output to a CUDA array, and bind a texture to it.",
    .revision = 4,
    .quantity = MB_TIME,
    .work_name = "handoffs",
    .value_label = "time for both kernels",
    .is_timed_as_graph = true,
    .counters = "texture_sectors,surface_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "width=1,1001",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Field),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .does_prepare_last = true,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
