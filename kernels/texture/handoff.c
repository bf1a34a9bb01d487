#include "kernels/texture/handoff.h"

enum { GLOBAL, TEX1D, TEX2D, ARRAY_COPY, SURFACE, HOST };

typedef struct {
    Field common;

    size_t row_bytes;
    cudaArray_t array;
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
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);

    Field *field = mb_case_state(c);
    *field = state->common;
    // Each variant writes other values, so that none can pass on what another left behind.
    field->salt = mb_seed(c) + (uint32_t)mb_variant(c);
    field->read = mb_variant(c) < TEX2D ? (FieldRead)mb_variant(c) : READ_BY_TEX2D;
    mb_set_work(c, 1);
    mb_set_output(c, field->out, state->row_bytes * field->width);
    if (mb_variant(c) == TEX1D) {
        field->texture = mb_linear_texture(c, field->rows, field->pitch_bytes * field->width, 1);
    } else if (mb_variant(c) == TEX2D) {
        field->texture =
            mb_pitched_texture(c, field->rows, field->width, field->width, field->pitch_bytes);
    } else if (mb_variant(c) != GLOBAL) {
        field->texture = mb_array_texture(c, state->array, cudaFilterModePoint);
    }
    if (mb_variant(c) == SURFACE) {
        field->surface = mb_surface(c, state->array);
    } else if (mb_variant(c) == HOST) {
        state->on_host = mb_allocate_pinned(c, mb_output_bytes(c));
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    Field field = *(const Field *)mb_case_state(c);
    size_t row_bytes = state->row_bytes;
    launch_field_writer(field, stream);
    if (mb_variant(c) == ARRAY_COPY) {
        cudaMemcpy2DToArrayAsync(state->array, 0, 0, field.rows, field.pitch_bytes, row_bytes,
                                 field.width, cudaMemcpyDeviceToDevice, stream);
    } else if (mb_variant(c) == HOST) {
        cudaMemcpy2D(state->on_host, row_bytes, field.rows, field.pitch_bytes, row_bytes,
                     field.width, cudaMemcpyDeviceToHost);
        cudaMemcpy2DToArray(state->array, 0, 0, state->on_host, row_bytes, row_bytes, field.width,
                            cudaMemcpyHostToDevice);
    }
    return launch_field_reader(field, stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_field_reader(*(const Field *)mb_case_state(c)));
}

static void expect(MbCase *c) {
    double field_sectors = (double)mb_output_bytes(c) / MB_SECTOR_BYTES;
    mb_explain_by(c, "DRAM traffic divided by the field's size",
                  (mb_counter(c, "dram_read_bytes") + mb_counter(c, "dram_write_bytes")) /
                      (double)mb_output_bytes(c));
    mb_expect_only_if(c, mb_variant(c) != GLOBAL, "texture sectors per sector of the field",
                      mb_counter(c, "texture_sectors") / field_sectors, 1);
    if (mb_variant(c) != ARRAY_COPY) { // the driver's copy may be a kernel with surface writes
        mb_expect_only_if(c, mb_variant(c) == SURFACE, "surface sectors per sector of the field",
                          mb_counter(c, "surface_sectors") / field_sectors, 1);
    }
}

static const MbAxis axes[] = {
    {"width", "256,512,1024,2048,4096", .quick = "256,2048", .min = 1, .max = 32 * MB_KIB},
};

static const MbVariant variants[] = {
    [GLOBAL] = {"global", "read-only global loads"},
    [TEX1D] = {"tex1Dfetch", "a 1D texture on the same memory"},
    [TEX2D] = {"tex2D", "a 2D texture on the same pitched memory"},
    [ARRAY_COPY] = {"array-copy", "a copy into a CUDA array"},
    [SURFACE] = {"surface", "surface writes into a CUDA array", .versus = "array-copy"},
    [HOST] = {"host", "a trip through pinned host memory", .versus = "global", .host_bound = true},
};

static const char analysis[] =
    "ranking\n"
    "  baseline,tie: Nothing beats {a:name} ({a:about}). At {a:x}, it takes {a:value} us and the "
    "next best, {b:name}, {b:value}.\n"
    "  winner: By {a:name}, which is {ratio} times as fast as {b:name}.\n"
    "  varies: The fastest is {leaders}.\n"
    "detail duel tex2D global\n"
    "  worse: tex2D on the same memory is {loss} times slower.\n"
    "detail duel array-copy global\n"
    "  worse: A copy into a CUDA array is {loss} times slower.\n"
    "detail duel surface array-copy\n"
    "  better,mixed: Surface writes are {gain} times as fast as that copy.\n"
    "detail duel host global\n"
    "  worse: A trip through the host is {loss} times slower.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "texture/handoff",
    .question = "How should a kernel read the 2D field that the one before it wrote?",
    .revision = 2,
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
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
