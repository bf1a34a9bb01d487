#include "kernels/texture/handoff.h"
#include "bench/common/checks.h"

enum { GLOBAL, TEX1D, TEX2D, ARRAY_COPY, SURFACE, HOST };

typedef struct {
    Field common;
    Field fields[MAX_VARIANTS];
    size_t row_bytes;
    cudaArray_t array;
    void *on_host;
} State;

static void set_up(Point *point) {
    State *state = point->state;
    size_t width = point->axis[0];
    state->row_bytes = width * sizeof(float);
    state->common.width = (unsigned)width;
    state->common.rows =
        point_allocate_pitched(point, state->row_bytes, width, &state->common.pitch_bytes);
    state->common.out = point_allocate(point, state->row_bytes * width);
    state->array = point_allocate_array(point, width, width);
}

static void describe(Case *trial) {
    State *state = trial->state;
    Point *point = trial->point;
    Field *field = &state->fields[trial->variant];
    *field = state->common;
    // Each variant writes other values, so that none can pass on what another left behind.
    field->salt = point->seed + (uint32_t)trial->variant;
    field->read = trial->variant < TEX2D ? (FieldRead)trial->variant : READ_BY_TEX2D;
    trial->row->work = 1;
    declare_output(trial, field->out, state->row_bytes * field->width);
    if (trial->variant == TEX1D) {
        field->texture =
            case_linear_texture(trial, field->rows, field->pitch_bytes * field->width, 1);
    } else if (trial->variant == TEX2D) {
        field->texture = point_pitched_texture(point, field->rows, field->width, field->width,
                                               field->pitch_bytes);
    } else if (trial->variant != GLOBAL) {
        field->texture = point_array_texture(point, state->array, cudaFilterModePoint);
    }
    if (trial->variant == SURFACE) {
        field->surface = point_surface(point, state->array);
    } else if (trial->variant == HOST) {
        state->on_host = point_allocate_pinned(point, trial->output_bytes);
    }
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    Field field = state->fields[trial->variant];
    size_t row_bytes = state->row_bytes;
    launch_field_writer(field);
    if (trial->variant == ARRAY_COPY) {
        cudaMemcpy2DToArrayAsync(state->array, 0, 0, field.rows, field.pitch_bytes, row_bytes,
                                 field.width, cudaMemcpyDeviceToDevice, NULL);
    } else if (trial->variant == HOST) {
        cudaMemcpy2D(state->on_host, row_bytes, field.rows, field.pitch_bytes, row_bytes,
                     field.width, cudaMemcpyDeviceToHost);
        cudaMemcpy2DToArray(state->array, 0, 0, state->on_host, row_bytes, row_bytes, field.width,
                            cudaMemcpyHostToDevice);
    }
    return launch_field_reader(field);
}

static void verify(Case *trial) {
    const State *state = trial->state;
    require_no_mismatch(trial, check_field_reader(state->fields[trial->variant]));
}

static void expect(Case *trial, const Row *counted) {
    double field_sectors = (double)trial->output_bytes / SECTOR_BYTES;
    explain_by(trial, "DRAM bytes a byte of the field",
               (counted->dram_read_bytes + counted->dram_write_bytes) /
                   (double)trial->output_bytes);
    expect_only_if(trial, trial->variant != GLOBAL, "texture sectors a sector of the field",
                   counted->texture_sectors / field_sectors, 1);
    if (trial->variant != ARRAY_COPY) { // the driver's copy may be a kernel with surface writes
        expect_only_if(trial, trial->variant == SURFACE, "surface sectors a sector of the field",
                       counted->surface_sectors / field_sectors, 1);
    }
}

const Experiment texture_handoff = {
    .name = "texture/handoff",
    .question = "How should a kernel read the 2D field that the one before it wrote?",
    .revision = 2,
    .unit = UNIT_MICROSECONDS,
    .work_name = "handoffs",
    .is_timed_as_graph = true,
    .counters = "texture_sectors,surface_sectors",
    .axes = {{"width", "256,512,1024,2048,4096", .quick = "256,2048", .min = 1, .max = 32 * KIB}},
    .awkward_points = "width=1,1001",
    .variants =
        {
            [GLOBAL] = {"global", "read-only global loads"},
            [TEX1D] = {"tex1Dfetch", "a 1D texture on the same memory"},
            [TEX2D] = {"tex2D", "a 2D texture on the same pitched memory"},
            [ARRAY_COPY] = {"array-copy", "a copy into a CUDA array"},
            [SURFACE] = {"surface", "surface writes into a CUDA array", .versus = "array-copy"},
            [HOST] = {"host", "a trip through pinned host memory", .versus = "global",
                      .host_bound = true},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
