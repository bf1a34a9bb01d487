#include "kernels/sync/hazards.h"
#include "kernels/sync/iterate.h"
#include "kernels/sync/stencil_case.h"

enum { GRID_SYNC, NO_SYNC, NEXT_KERNEL, SAME_KERNEL };

// The texture variants use the stencil's scratch as their field, and its result for what they see.
typedef struct {
    StencilInputs inputs;
    cudaTextureObject_t texture;
} State;

static bool uses_texture(const MbCase *c) {
    return mb_variant(c) >= NEXT_KERNEL;
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    set_up_stencil(c, &state->inputs);
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);
    const StencilInputs *inputs = &state->inputs;
    mb_set_work(c, inputs->stencil.elements);
    declare_stencil_output(c, inputs);
    if (uses_texture(c)) {
        state->texture = mb_linear_texture(c, inputs->stencil.scratch, inputs->array_bytes, 1);
    } else {
        require_cooperative_launch(c);
    }
}

// A block that runs ahead should find old values, as it would in a real program, and not poison.
static void prepare(MbCase *c, cudaStream_t stream) {
    const StencilInputs *inputs = &((const State *)mb_state(c))->inputs;
    Stencil stencil = inputs->stencil;
    if (mb_variant(c) != GRID_SYNC) {
        cudaMemcpyAsync(stencil.scratch, stencil.initial, inputs->array_bytes,
                        cudaMemcpyDeviceToDevice, stream);
    }
    if (mb_variant(c) == NO_SYNC) {
        cudaMemcpyAsync(stencil.result, stencil.initial, inputs->array_bytes,
                        cudaMemcpyDeviceToDevice, stream);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    Stencil stencil = state->inputs.stencil;
    if (uses_texture(c)) {
        return launch_write_then_fetch(stencil.scratch, state->texture, stencil.result,
                                       stencil.elements, mb_variant(c) == SAME_KERNEL, stream);
    }
    return mb_variant(c) == GRID_SYNC
               ? launch_grid_sync(stencil, (StepShape){STENCIL_THREADS, 1}, stream)
               : launch_without_grid_sync(stencil, stream);
}

// The correct forms must be right in every sample.
static double percent_wrong(MbCase *c) {
    const StencilInputs *inputs = &((const State *)mb_state(c))->inputs;
    MbMismatches found =
        uses_texture(c)
            ? check_fetched(inputs->stencil.result, inputs->stencil.elements, mb_seed(c), false)
            : check_stencil(inputs);
    if (mb_variant(c) == GRID_SYNC || mb_variant(c) == NEXT_KERNEL) {
        mb_require_no_mismatch(c, found);
    }
    return 100.0 * (double)found.wrong / (double)found.checked;
}

// The racing forms may give stale values, but not arbitrary ones.
static void verify(MbCase *c) {
    Stencil stencil = ((const State *)mb_state(c))->inputs.stencil;
    if (mb_variant(c) == NO_SYNC) {
        mb_require_no_mismatch(c, check_within_input_range(stencil.result, stencil.elements));
    } else if (mb_variant(c) == SAME_KERNEL) {
        mb_require_no_mismatch(c,
                               check_fetched(stencil.result, stencil.elements, mb_seed(c), true));
    } else {
        percent_wrong(c);
    }
}

static void expect(MbCase *c) {
    const State *state = mb_state(c);
    if (uses_texture(c)) {
        // Of two fetches and two stores, only the second fetch can hit, and only in the same
        // kernel.
        double hits = mb_variant(c) == SAME_KERNEL ? 25 : 0;
        mb_expect_between(c, "percent of L1 hits", mb_counter(c, "l1_hit_pct"), 0.9 * hits,
                          hits + 1);
        mb_expect_near(c, "fetches per element",
                       mb_counter(c, "texture_sectors") * MB_SECTOR_BYTES / sizeof(float) /
                           mb_work(c),
                       2, 0.02);
    } else {
        mb_expect_near(c, "states stored per step", states_stored_per_step(c, &state->inputs), 1,
                       0.01);
    }
}

static const MbAxis axes[] = {
    {"elements", "1Ki,4Ki,16Ki,64Ki,256Ki,1Mi", "elements", "elements", .quick = "64Ki",
     .min = MB_KIB, .max = 2 * MB_GIB},
};

static const MbVariant variants[] = {
    [GRID_SYNC] = {"grid-sync", "a grid-wide barrier between steps"},
    [NO_SYNC] = {"no-sync", "only a block-wide barrier", .versus = "grid-sync",
                 .role = MB_UNDEFINED},
    [NEXT_KERNEL] = {"texture-next-kernel", "a fetch in the kernel after the write"},
    [SAME_KERNEL] = {"texture-same-kernel", "a fetch in the kernel that wrote",
                     .versus = "texture-next-kernel", .role = MB_UNDEFINED},
};

static const char analysis[] =
    "errors no-sync\n"
    "  wrong: Keep the barrier: without it, up to {share} of the elements are wrong.\n"
    "  lucky: Keep the barrier, although none was wrong without it this time.\n"
    "and errors texture-same-kernel\n"
    "  wrong: A fetch in the kernel that wrote is stale for up to {share}.\n"
    "  lucky: No fetch was stale this time, which proves nothing.\n"
    "detail errors grid-sync texture-next-kernel\n"
    "  right: With a grid-wide barrier, or a fetch in the next kernel, none is wrong.\n"
    "  wrong: {a:name} should be right, but gets up to {share} wrong.\n"
    "advice errors no-sync\n"
    "  wrong: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "sync/hazards",
    .question = "How many elements go wrong without a grid-wide sync, or through a stale texture?",
    .advice = "If it gives the right result, it is synchronised enough.",
    .revision = 1,
    .quantity = MB_ERROR_RATE,
    .work_name = "elements",
    .value_label = "wrong elements",
    .caches = MB_CACHES_PREPARED,
    .counters = "store_sectors,texture_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "elements=4099",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .read_value = percent_wrong,
    .expect = expect,
};
MB_REGISTER(experiment)
