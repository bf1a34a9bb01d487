#include "kernels/sync/iterate.h"
#include "kernels/sync/stencil_case.h"

enum { LAUNCH, HOST_SYNC, HOST_COPY, GRAPH, DEPENDENT_GRAPH, GRID_SYNC, RESIDENT };

typedef struct {
    StencilInputs inputs;
    float *on_host;
} State;

typedef struct {
    cudaGraphExec_t graph;
    MbKernel kernel;
} Steps;

static void release_graph(void *graph) {
    cudaGraphExecDestroy(graph);
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    set_up_stencil(c, &state->inputs);
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);
    int variant = mb_variant(c);
    mb_set_work(c, state->inputs.stencil.steps);
    declare_stencil_output(c, &state->inputs);
    if (variant == HOST_COPY) {
        state->on_host = mb_allocate_pinned(c, state->inputs.array_bytes);
    } else if (variant == GRAPH || variant == DEPENDENT_GRAPH) {
        Steps *steps = mb_case_state(c);
        steps->kernel =
            capture_steps(state->inputs.stencil, variant == DEPENDENT_GRAPH, &steps->graph);
        if (steps->graph) {
            mb_hold(c, steps->graph, release_graph);
        }
    } else if (variant >= GRID_SYNC) {
        require_cooperative_launch(c);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    const Steps *steps = mb_case_state(c);
    Stencil stencil = state->inputs.stencil;
    switch (mb_variant(c)) {
    case GRAPH:
    case DEPENDENT_GRAPH:
        cudaGraphLaunch(steps->graph, stream);
        return steps->kernel;
    case GRID_SYNC:
        return launch_grid_sync(stencil, stream);
    case RESIDENT:
        return launch_resident(stencil, stream);
    default:
        return launch_each_step(stencil, mb_variant(c) == HOST_SYNC,
                                mb_variant(c) == HOST_COPY ? state->on_host : NULL, stream);
    }
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    mb_require_no_mismatch(c, check_stencil(&state->inputs));
}

// A lane of the resident kernel stores its sector in two halves, and each counts.
static void expect(MbCase *c) {
    const State *state = mb_state(c);
    const MbDevice *device = mb_device(c);
    double states = states_stored_per_step(c, &state->inputs);
    const char *what = "states stored per step";
    if (mb_variant(c) == RESIDENT) {
        mb_expect_between(c, what, states, 0.99 / STEPS_BETWEEN_EXCHANGES,
                          2.02 / STEPS_BETWEEN_EXCHANGES);
    } else {
        mb_expect_near(c, what, states, 1, 0.01);
    }
    if (mb_variant(c) >= GRID_SYNC) {
        mb_expect_between(c, "blocks launched", mb_counter(c, "blocks"), 1,
                          device->sm_count * device->threads_per_sm / 128.0);
    } else {
        mb_expect_at_least(c, "blocks launched", mb_counter(c, "blocks"), mb_work(c));
    }
}

static const MbAxis axes[] = {
    {"elements", "4Ki,16Ki,64Ki,256Ki,1Mi,4Mi,16Mi,32Mi", "elements", "elements", .quick = "64Ki",
     .min = 1, .max = 2 * MB_GIB},
};

static const MbVariant variants[] = {
    [LAUNCH] = {"launch", "a kernel per step, queued", .host_bound = true},
    [HOST_SYNC] = {"host-sync", "a wait on the host after each step", .host_bound = true},
    [HOST_COPY] = {"host-copy", "the state copied through the host each step", .host_bound = true},
    [GRAPH] = {"graph", "the same launches as a graph", .versus = "launch"},
    [DEPENDENT_GRAPH] = {"dependent-graph", "programmatic dependent launch", .min_sm_version = 90},
    [GRID_SYNC] = {"grid-sync", "one kernel for all steps", .versus = "launch"},
    [RESIDENT] = {"resident", "fewer exchanges, with the state kept on chip",
                  .versus = "grid-sync"},
};

static const char analysis[] =
    "duel graph grid-sync margin 5% where elements=64Ki\n"
    "  better: In a CUDA graph: a step of {a:x} takes {a:value} us, and {b:value} with "
    "grid.sync().\n"
    "  tie: In a CUDA graph or by grid.sync(): a step of {a:x} takes {a:value} and {b:value} us.\n"
    "  worse: By grid.sync(): a step of {a:x} takes {b:value} us, and {a:value} in a CUDA graph.\n"
    "else duel graph grid-sync\n"
    "and duel resident graph where elements=64Ki\n"
    "  better: Waiting only every 32 steps gives {a:value} us.\n"
    "detail values launch host-sync host-copy where elements=64Ki\n"
    "  measured: Queued launches take {launch:value} us, with a host wait {host-sync:value}, and "
    "with a copy {host-copy:value}.\n"
    "detail duel dependent-graph graph margin 5%\n"
    "  better,mixed: Programmatic dependent launch makes the graph up to {most_gain} times as "
    "fast.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "sync/iterate",
    .question = "How should a stencil's blocks wait for their neighbours' last step?",
    .revision = 1,
    .quantity = MB_TIME,
    .work_name = "steps",
    .value_label = "time per step",
    .counters = "store_sectors,blocks",
    .axes = MB_LIST(axes),
    .awkward_points = "elements=1,193,2000003",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Steps),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
