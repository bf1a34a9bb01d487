#include "kernels/sync/iterate.h"
#include "bench/sync/stencil_case.h"
#include "harness/measure/gpu.h"

enum { LAUNCH, HOST_SYNC, HOST_COPY, GRAPH, DEPENDENT_GRAPH, GRID_SYNC, RESIDENT };

typedef struct {
    StencilInputs inputs;
    float *on_host;
    cudaGraphExec_t graphs[MAX_VARIANTS];
    Kernel graph_kernels[MAX_VARIANTS];
} State;

static void set_up(Point *point) {
    State *state = point->state;
    set_up_stencil(point, &state->inputs);
}

static void describe(Case *trial) {
    State *state = trial->state;
    int variant = trial->variant;
    trial->row->work = state->inputs.stencil.steps;
    declare_stencil_output(trial, &state->inputs);
    if (variant == HOST_COPY) {
        state->on_host = point_allocate_pinned(trial->point, state->inputs.array_bytes);
    } else if (variant == GRAPH || variant == DEPENDENT_GRAPH) {
        state->graph_kernels[variant] = capture_steps(
            state->inputs.stencil, variant == DEPENDENT_GRAPH, &state->graphs[variant]);
        if (state->graphs[variant]) {
            point_hold(trial->point, state->graphs[variant], gpu_release_graph);
        }
    } else if (variant >= GRID_SYNC) {
        require_cooperative_launch(trial);
    }
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    Stencil stencil = state->inputs.stencil;
    switch (trial->variant) {
    case GRAPH:
    case DEPENDENT_GRAPH:
        cudaGraphLaunch(state->graphs[trial->variant], NULL);
        return state->graph_kernels[trial->variant];
    case GRID_SYNC:
        return launch_grid_sync(stencil);
    case RESIDENT:
        return launch_resident(stencil);
    default:
        return launch_each_step(stencil, trial->variant == HOST_SYNC,
                                trial->variant == HOST_COPY ? state->on_host : NULL);
    }
}

static void verify(Case *trial) {
    const State *state = trial->state;
    require_no_mismatch(trial, check_stencil(&state->inputs));
}

// A lane of the resident kernel stores its sector in two halves, and each counts.
static void expect(Case *trial, const Row *counted) {
    const State *state = trial->state;
    const Device *device = trial->point->device;
    double states = states_stored_a_step(&state->inputs, counted);
    const char *what = "states stored a step";
    if (trial->variant == RESIDENT) {
        expect_between(trial, what, states, 0.99 / STEPS_BETWEEN_EXCHANGES,
                       2.02 / STEPS_BETWEEN_EXCHANGES);
    } else {
        expect_near(trial, what, states, 1, 0.01);
    }
    if (trial->variant >= GRID_SYNC) {
        expect_between(trial, "blocks launched", counted->blocks, 1,
                       device->sm_count * device->threads_per_sm / 128.0);
    } else {
        expect_at_least(trial, "blocks launched", counted->blocks, counted->work);
    }
}

const Experiment sync_iterate = {
    .name = "sync/iterate",
    .question = "How should a stencil's blocks wait for their neighbours' last step?",
    .revision = 1,
    .unit = UNIT_MICROSECONDS,
    .work_name = "steps",
    .counters = "store_sectors,blocks",
    .axes = {{"elements", "4Ki,16Ki,64Ki,256Ki,1Mi,4Mi,16Mi,32Mi", .quick = "64Ki", .min = 1,
              .max = 2 * GIB}},
    .awkward_points = "elements=1,193,2000003",
    .variants =
        {
            [LAUNCH] = {"launch", "a kernel a step, queued", .host_bound = true},
            [HOST_SYNC] = {"host-sync", "a wait on the host after each step", .host_bound = true},
            [HOST_COPY] = {"host-copy", "the state copied through the host each step",
                           .host_bound = true},
            [GRAPH] = {"graph", "the same launches as a graph", .versus = "launch"},
            [DEPENDENT_GRAPH] = {"dependent-graph", "programmatic dependent launch",
                                 .min_sm_version = 90},
            [GRID_SYNC] = {"grid-sync", "one kernel for all steps", .versus = "launch"},
            [RESIDENT] = {"resident", "fewer exchanges, with the state kept on chip",
                          .versus = "grid-sync"},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
