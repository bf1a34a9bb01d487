#include "kernels/sync/hazards.h"
#include "bench/sync/stencil_case.h"
#include "kernels/sync/iterate.h"

enum { GRID_SYNC, NO_SYNC, NEXT_KERNEL, SAME_KERNEL };

// The texture variants use the stencil's scratch as their field, and its result for what they see.
typedef struct {
    StencilInputs inputs;
    cudaTextureObject_t texture;
} State;

static bool uses_texture(const Case *trial) {
    return trial->variant >= NEXT_KERNEL;
}

static void set_up(Point *point) {
    State *state = point->state;
    set_up_stencil(point, &state->inputs);
}

static void describe(Case *trial) {
    State *state = trial->state;
    const StencilInputs *inputs = &state->inputs;
    trial->row->work = inputs->stencil.elements;
    declare_stencil_output(trial, inputs);
    if (uses_texture(trial)) {
        state->texture =
            case_linear_texture(trial, inputs->stencil.scratch, inputs->array_bytes, 1);
    } else {
        require_cooperative_launch(trial);
    }
}

// A block that runs ahead should find old values, as it would in a real program, and not poison.
static void prepare(Case *trial) {
    const StencilInputs *inputs = &((const State *)trial->state)->inputs;
    Stencil stencil = inputs->stencil;
    if (trial->variant != GRID_SYNC) {
        cudaMemcpyAsync(stencil.scratch, stencil.initial, inputs->array_bytes,
                        cudaMemcpyDeviceToDevice, NULL);
    }
    if (trial->variant == NO_SYNC) {
        cudaMemcpyAsync(stencil.result, stencil.initial, inputs->array_bytes,
                        cudaMemcpyDeviceToDevice, NULL);
    }
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    Stencil stencil = state->inputs.stencil;
    if (uses_texture(trial)) {
        return launch_write_then_fetch(stencil.scratch, state->texture, stencil.result,
                                       stencil.elements, trial->variant == SAME_KERNEL);
    }
    return trial->variant == GRID_SYNC ? launch_grid_sync(stencil)
                                       : launch_without_grid_sync(stencil);
}

// The correct forms must be right in every sample.
static double percent_wrong(Case *trial) {
    const StencilInputs *inputs = &((const State *)trial->state)->inputs;
    Mismatches found = uses_texture(trial)
                           ? check_fetched(inputs->stencil.result, inputs->stencil.elements,
                                           trial->point->seed, false)
                           : check_stencil(inputs);
    if (trial->variant == GRID_SYNC || trial->variant == NEXT_KERNEL) {
        require_no_mismatch(trial, found);
    }
    return 100.0 * (double)found.wrong / (double)found.checked;
}

// The racing forms may give stale values, but not arbitrary ones.
static void verify(Case *trial) {
    Stencil stencil = ((const State *)trial->state)->inputs.stencil;
    if (trial->variant == NO_SYNC) {
        require_no_mismatch(trial, check_within_input_range(stencil.result, stencil.elements));
    } else if (trial->variant == SAME_KERNEL) {
        require_no_mismatch(
            trial, check_fetched(stencil.result, stencil.elements, trial->point->seed, true));
    } else {
        percent_wrong(trial);
    }
}

static void expect(Case *trial, const Row *counted) {
    const State *state = trial->state;
    if (uses_texture(trial)) {
        explain_by(trial, "percent of L1 hits", counted->l1_hit_pct);
        expect_near(trial, "fetches an element",
                    counted->texture_sectors * SECTOR_BYTES / sizeof(float) / counted->work, 2,
                    0.02);
    } else {
        expect_near(trial, "states stored a step", states_stored_a_step(&state->inputs, counted), 1,
                    0.01);
    }
}

const Experiment sync_hazards = {
    .name = "sync/hazards",
    .question = "How many elements go wrong without a grid-wide sync, or through a stale texture?",
    .revision = 1,
    .unit = UNIT_PERCENT,
    .work_name = "elements",
    .caches = CACHES_PREPARED,
    .counters = "store_sectors,texture_sectors",
    .axes = {{"elements", "1Ki,4Ki,16Ki,64Ki,256Ki,1Mi", .quick = "64Ki", .min = KIB,
              .max = 2 * GIB}},
    .awkward_points = "elements=4099",
    .variants =
        {
            [GRID_SYNC] = {"grid-sync", "a grid-wide barrier between steps"},
            [NO_SYNC] = {"no-sync", "only a block-wide barrier", .versus = "grid-sync",
                         .role = ROLE_UNDEFINED},
            [NEXT_KERNEL] = {"texture-next-kernel", "a fetch in the kernel after the write"},
            [SAME_KERNEL] = {"texture-same-kernel", "a fetch in the kernel that wrote",
                             .versus = "texture-next-kernel", .role = ROLE_UNDEFINED},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .figure = percent_wrong,
    .expect = expect,
};
