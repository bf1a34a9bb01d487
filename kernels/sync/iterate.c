#include "kernels/sync/iterate.h"
#include "kernels/sync/stencil_case.h"

enum {
    LAUNCH,
    HOST_SYNC,
    HOST_COPY,
    GRAPH,
    DEPENDENT_GRAPH,
    GRID_SYNC,
    RESIDENT,
    QUEUED,
    BLOCKED_GRAPH
};

typedef struct {
    StencilInputs inputs;
    float *on_host;
} State;

// One for each block size from 128 threads on, made when that shape is first used.
typedef struct {
    cudaGraphExec_t graphs[4];
    MbKernel kernel;
} Graphs;

static cudaGraphExec_t *graph_of(MbCase *c) {
    return &((Graphs *)mb_case_state(c))->graphs[__builtin_ctz(mb_shape(c, "threads") / 128)];
}

static bool uses_graph(const MbCase *c) {
    return mb_variant(c) == GRAPH || mb_variant(c) == DEPENDENT_GRAPH ||
           mb_variant(c) == BLOCKED_GRAPH;
}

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
    } else if (variant == GRID_SYNC || variant == RESIDENT) {
        require_cooperative_launch(c);
    }
}

static void prepare(MbCase *c, cudaStream_t stream) {
    if (!uses_graph(c) || *graph_of(c)) {
        return;
    }
    StepKind kind = mb_variant(c) == GRAPH             ? STEPS_PLAIN
                    : mb_variant(c) == DEPENDENT_GRAPH ? STEPS_OVERLAPPED
                                                       : STEPS_BLOCKED;
    cudaGraph_t captured = NULL;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    ((Graphs *)mb_case_state(c))->kernel = launch_each_step(((State *)mb_state(c))->inputs.stencil,
                                                            kind, mb_shape(c, "threads"), stream);
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess &&
        cudaGraphInstantiate(graph_of(c), captured, 0) == cudaSuccess) {
        mb_hold(c, *graph_of(c), release_graph);
    }
    cudaGraphDestroy(captured);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    Stencil stencil = state->inputs.stencil;
    unsigned threads = mb_shape(c, "threads");
    switch (mb_variant(c)) {
    case LAUNCH:
    case QUEUED:
        return launch_each_step(stencil, STEPS_PLAIN, threads, stream);
    case HOST_SYNC:
    case HOST_COPY:
        return launch_and_wait(stencil, mb_variant(c) == HOST_COPY ? state->on_host : NULL, threads,
                               stream);
    case GRID_SYNC:
        return launch_grid_sync(stencil, threads, stream);
    case RESIDENT:
        return launch_resident(stencil, threads, stream);
    default:
        cudaGraphLaunch(*graph_of(c), stream);
        return ((const Graphs *)mb_case_state(c))->kernel;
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
    bool is_blocked = mb_variant(c) == RESIDENT || mb_variant(c) == BLOCKED_GRAPH;
    if (is_blocked) {
        mb_expect_between(c, what, states, 0.99 / STEPS_BETWEEN_EXCHANGES,
                          2.02 / STEPS_BETWEEN_EXCHANGES);
    } else {
        mb_expect_near(c, what, states, 1, 0.01);
    }
    if (mb_variant(c) == GRID_SYNC || mb_variant(c) == RESIDENT) {
        mb_expect_between(c, "blocks launched", mb_counter(c, "blocks"), 1,
                          device->sm_count * device->threads_per_sm / 128.0);
    } else {
        mb_expect_at_least(c, "blocks launched", mb_counter(c, "blocks"),
                           mb_work(c) / (is_blocked ? STEPS_BETWEEN_EXCHANGES : 1));
    }
}

static const MbAxis axes[] = {
    {"elements", "4Ki,16Ki,64Ki,256Ki,1Mi,4Mi,16Mi,32Mi", "elements", "elements", .quick = "64Ki",
     .min = 1, .max = 2 * MB_GIB},
};

// Where the host is the limit, the shape does not matter.
#define SHAPES "threads=256,128,512,1024"
#define USUAL_SHAPE "threads=256"

static const MbVariant variants[] = {
    [LAUNCH] = {"launch", "a kernel per step, as fast as the host can queue them", USUAL_SHAPE,
                .host_bound = true},
    [HOST_SYNC] = {"host-sync", "a wait on the host after each step", USUAL_SHAPE,
                   .host_bound = true},
    [HOST_COPY] = {"host-copy", "the state copied through the host at each step", USUAL_SHAPE,
                   .host_bound = true},
    [GRAPH] = {"graph", "the same launches as a graph", SHAPES, .versus = "launch-queued"},
    [DEPENDENT_GRAPH] = {"dependent-graph", "a graph with programmatic dependent launch", SHAPES,
                         .min_sm_version = 90},
    [GRID_SYNC] = {"grid-sync", "one kernel for all steps", SHAPES, .versus = "graph"},
    [RESIDENT] = {"resident",
                  "another algorithm: one kernel, with 32 steps in registers between exchanges",
                  SHAPES, .versus = "graph-blocked"},
    [QUEUED] = {"launch-queued", "a kernel per step, all queued before the first starts", SHAPES},
    [BLOCKED_GRAPH] = {"graph-blocked",
                       "the algorithm of resident, as a graph with a kernel per 32 steps", SHAPES,
                       .versus = "graph"},
};

static const char analysis[] =
    "duel graph grid-sync margin 5% where elements=64Ki\n"
    "  better: In a CUDA graph: {a:value} us per step of {a:x}, and {b:value} by grid.sync().\n"
    "  tie: In a CUDA graph or by grid.sync(): {a:value} and {b:value} us per step of {a:x}.\n"
    "  worse: By grid.sync(): {b:value} us per step of {a:x}, and {a:value} in a CUDA graph.\n"
    "else duel graph grid-sync\n"
    "and duel graph-blocked graph where elements=64Ki\n"
    "  better: Blocking 32 steps gives {a:value} in a graph[ and {resident:value} in one kernel].\n"
    "and duel launch launch-queued margin 10% where elements=64Ki\n"
    "  worse: The host limits plain launches to {a:value}.\n"
    "detail values launch-queued host-sync host-copy where elements=64Ki\n"
    "  measured: Launches queued ahead take {launch-queued:value} us, with a host wait "
    "{host-sync:value}, and with a copy {host-copy:value}.\n"
    "detail duel grid-sync graph margin 5%\n"
    "  better,mixed: grid.sync() is {gain} times as fast as a graph {ahead}.\n"
    "detail duel dependent-graph graph margin 5%\n"
    "  better,mixed: Programmatic dependent launch makes the graph up to {most_gain} times as "
    "fast.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "sync/iterate",
    .question = "How should a stencil's blocks wait for their neighbours' last step?",
    .advice = "End the kernel: that is the only global barrier.",
    .revision = 2,
    .quantity = MB_TIME,
    .work_name = "steps",
    .value_label = "time per step",
    .counters = "store_sectors,blocks",
    .axes = MB_LIST(axes),
    .awkward_points = "elements=1,193,2000003",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "launch host-sync host-copy graph grid-sync resident launch-queued graph-blocked",
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(Graphs),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .does_prepare_last = true,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
