#include "kernels/sync/iterate.h"
#include "kernels/sync/neighbours.h"
#include "kernels/sync/stencil_case.h"

#include <stdio.h>

enum {
    LAUNCH,
    HOST_SYNC,
    HOST_COPY,
    GRAPH,
    DEPENDENT_GRAPH,
    GRID_SYNC,
    RESIDENT,
    QUEUED,
    BLOCKED_GRAPH,
    NEIGHBOURS,
    TAGGED,
    CLUSTER
};

// The slower a step is, the fewer it takes to hide what a launch costs once.
enum { IN_ONE_KERNEL, KERNEL_PER_STEP, COPY_PER_STEP, PACES };

typedef struct {
    StencilInputs inputs[PACES];
    float *on_host;
    void *signals;
} State;

typedef struct {
    cudaGraphExec_t ready;
    MbKernel kernel;
} Graph;

// By block size from 128 threads on, and by vectors. Each is made when its shape is first used.
typedef struct {
    Graph at[4][2];
} Graphs;

static const StencilInputs *inputs_of(const MbCase *c) {
    const State *state = mb_state(c);
    int variant = mb_variant(c);
    return &state->inputs[variant == HOST_COPY                              ? COPY_PER_STEP
                          : variant <= DEPENDENT_GRAPH || variant == QUEUED ? KERNEL_PER_STEP
                                                                            : IN_ONE_KERNEL];
}

static StepShape step_shape(MbCase *c) {
    return (StepShape){mb_shape(c, "threads"), mb_shape(c, "vectors")};
}

static Graph *graph_of(MbCase *c) {
    StepShape shape = step_shape(c);
    return &((Graphs *)mb_case_state(c))->at[__builtin_ctz(shape.threads / 128)][shape.vectors > 1];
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
    StencilInputs *all = &state->inputs[IN_ONE_KERNEL];
    set_up_stencil(c, all);
    state->inputs[KERNEL_PER_STEP] =
        with_fewer_steps(c, *all, mb_axis(c, 0) <= 4 * MB_MIB ? 256 : 16);
    state->inputs[COPY_PER_STEP] = with_fewer_steps(c, *all, all->stencil.steps / 16);
    size_t resident_warps = mb_device(c)->sm_count * mb_device(c)->threads_per_sm / MB_WARP_THREADS;
    state->signals = mb_allocate(c, 2 * resident_warps * SIGNAL_BYTES);
}

static Spread spread_of(MbCase *c) {
    return (Spread){mb_shape(c, "threads"), mb_shape(c, "values")};
}

// For each number of values per thread, the smallest block with which the state fits.
static void offer_spreads(MbCase *c, bool (*fits)(unsigned, Spread), unsigned least_threads,
                          const char *room) {
    char shapes[256] = "";
    int length = 0;
    for (unsigned values = 4; values <= 64; values *= 2) {
        Spread spread = {least_threads, values};
        while (spread.threads <= 1024 && !fits((unsigned)mb_axis(c, 0), spread)) {
            spread.threads *= 2;
        }
        if (spread.threads <= 1024) {
            length +=
                snprintf(shapes + length, sizeof shapes - (size_t)length, "%sthreads=%u values=%u",
                         length ? "; " : "", spread.threads, values);
        }
    }
    if (length) {
        mb_set_shapes(c, "%s", shapes);
    } else {
        mb_skip(c, "needs a state that fits in the registers of %s", room);
    }
}

static bool steps_vectors(int variant) {
    return variant == GRAPH || variant == DEPENDENT_GRAPH || variant == GRID_SYNC ||
           variant == QUEUED || variant == NEIGHBOURS;
}

static void set_up_case(MbCase *c) {
    State *state = mb_state(c);
    int variant = mb_variant(c);
    mb_set_work(c, inputs_of(c)->stencil.steps);
    declare_stencil_output(c, inputs_of(c));
    if (mb_axis(c, 0) <= 256 * MB_KIB && steps_vectors(variant)) { // large blocks leave SMs idle
        mb_set_shapes(c, "threads=256,128,512 vectors=1; threads=256 vectors=4");
    }
    if (variant == HOST_COPY) {
        state->on_host = mb_allocate_pinned(c, inputs_of(c)->array_bytes);
    } else if (variant == GRID_SYNC || variant == RESIDENT || variant == NEIGHBOURS) {
        require_cooperative_launch(c);
    } else if (variant == TAGGED) {
        require_cooperative_launch(c);
        offer_spreads(c, fits_in_registers, 128, "the GPU");
    } else if (variant == CLUSTER) {
        offer_spreads(c, fits_in_cluster, 32, "one cluster");
    }
}

static void prepare(MbCase *c, cudaStream_t stream) {
    if (!uses_graph(c) || graph_of(c)->ready) {
        return;
    }
    StepKind kind = mb_variant(c) == GRAPH             ? STEPS_PLAIN
                    : mb_variant(c) == DEPENDENT_GRAPH ? STEPS_OVERLAPPED
                                                       : STEPS_BLOCKED;
    cudaGraph_t captured = NULL;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    graph_of(c)->kernel = launch_each_step(inputs_of(c)->stencil, kind, step_shape(c), stream);
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess &&
        cudaGraphInstantiate(&graph_of(c)->ready, captured, 0) == cudaSuccess) {
        mb_hold(c, graph_of(c)->ready, release_graph);
    }
    cudaGraphDestroy(captured);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    Stencil stencil = inputs_of(c)->stencil;
    unsigned threads = mb_shape(c, "threads");
    switch (mb_variant(c)) {
    case LAUNCH:
    case QUEUED:
        return launch_each_step(stencil, STEPS_PLAIN, step_shape(c), stream);
    case HOST_SYNC:
    case HOST_COPY:
        return launch_and_wait(stencil, mb_variant(c) == HOST_COPY ? state->on_host : NULL, threads,
                               stream);
    case GRID_SYNC:
        return launch_grid_sync(stencil, step_shape(c), stream);
    case RESIDENT:
        return launch_resident(stencil, threads, stream);
    case NEIGHBOURS:
        return launch_with_flags(stencil, state->signals, step_shape(c), stream);
    case TAGGED:
        return launch_tagged(stencil, state->signals, spread_of(c), stream);
    case CLUSTER:
        return launch_cluster(stencil, spread_of(c), stream);
    default:
        cudaGraphLaunch(graph_of(c)->ready, stream);
        return graph_of(c)->kernel;
    }
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_stencil(inputs_of(c)));
}

// Besides the state, a sector is stored for each flag or edge. Where the state is in registers, it
// is stored once, by lanes that each fill a sector in two halves. Signals are cleared once.
static void expect_exchanges(MbCase *c) {
    const StencilInputs *inputs = inputs_of(c);
    double states = states_stored_per_step(c, inputs), steps = inputs->stencil.steps;
    double sectors = (double)stencil_sectors(inputs);
    const char *what = "states stored per step";
    if (mb_variant(c) == NEIGHBOURS) { // two blocks may share a sector of the state
        double flags = mb_counter(c, "blocks") / sectors;
        mb_expect_between(c, what, states, 1 + 0.5 * flags, 1.07 + 2 * flags);
        return;
    }
    double warps = warps_to_hold(inputs->stencil.elements, spread_of(c));
    double edges = mb_variant(c) == TAGGED ? 2 * (warps - 1) / sectors : 0;
    mb_expect_between(c, what, states, edges + 0.99 / steps,
                      edges + (2.02 + 11 * warps / sectors) / steps);
}

// A lane of the resident kernel stores its sector in two halves, and each counts.
static void expect(MbCase *c) {
    if (mb_variant(c) >= NEIGHBOURS) {
        expect_exchanges(c);
        return;
    }
    const MbDevice *device = mb_device(c);
    double states = states_stored_per_step(c, inputs_of(c));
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
    {"elements", "4Ki,64Ki,256Ki,1Mi,4Mi,16Mi", "elements", "elements", .quick = "64Ki", .min = 1,
     .max = 2 * MB_GIB},
};

// Where the host is the limit, the shape does not matter.
#define USUAL_SHAPE "threads=256 vectors=1"
#define BLOCK_SIZES "threads=256,128,512,1024 vectors=1"
#define SHAPES BLOCK_SIZES "; threads=512,256 vectors=4"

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
                  BLOCK_SIZES, .versus = "graph-blocked"},
    [QUEUED] = {"launch-queued", "a kernel per step, all queued before the first starts", SHAPES},
    [BLOCKED_GRAPH] = {"graph-blocked",
                       "the algorithm of resident, as a graph with a kernel per 32 steps",
                       BLOCK_SIZES, .versus = "graph"},
    [NEIGHBOURS] = {"neighbours", "one kernel, whose blocks wait only for their neighbours' flags",
                    SHAPES, .versus = "grid-sync"},
    [TAGGED] = {"tagged",
                "one kernel with the state in registers, and each edge in one word with its step",
                .versus = "graph"},
    [CLUSTER] =
        {"cluster",
         "the state in the registers of one cluster, with the edges in distributed shared memory",
         .versus = "tagged", .min_sm_version = 90},
};

static const char analysis[] =
    "duel tagged dependent-graph margin 5% where elements=64Ki\n"
    "  better: Keep the state in registers. A step of {a:x} then takes {a:value} us with tagged "
    "edges[, or {cluster:value} in one cluster], against {b:value} with dependent launch.\n"
    "  tie,worse: Use a CUDA graph with dependent launch: {b:value} us per step of {a:x}. One "
    "kernel with tagged edges takes {a:value}.\n"
    "else duel tagged graph margin 5% where elements=64Ki\n"
    "  better: Keep the state in registers. A step of {a:x} then takes {a:value} us with tagged "
    "edges, against {b:value} in a graph.\n"
    "  tie,worse: Use a CUDA graph: {b:value} us per step of {a:x}. One kernel with tagged edges "
    "takes {a:value}.\n"
    "else duel graph grid-sync margin 5% where elements=64Ki\n"
    "  better: Use a CUDA graph: {a:value} us per step of {a:x}, against {b:value} with "
    "grid.sync().\n"
    "  tie,worse: Use one kernel with grid.sync(): {b:value} us per step of {a:x}, against "
    "{a:value} in a graph.\n"
    "else ranking margin 5%\n"
    "detail duel graph-blocked graph where elements=64Ki\n"
    "  better: If blocks can take 32 steps between exchanges, do that instead: {a:value} us per "
    "step in a graph.\n"
    "headline duel tagged graph margin 5% where elements=64Ki\n"
    "  better: no-longer\n"
    "  tie,worse: holds\n"
    "headline duel grid-sync graph margin 5%\n"
    "  better: no-longer\n"
    "  mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "sync/iterate",
    .question = "How should a stencil's blocks wait for their neighbours' last step?",
    .advice = "To let blocks wait for each other, end the kernel.",
    .revision = 4,
    .quantity = MB_TIME,
    .work_name = "steps",
    .value_label = "time per step",
    .counters = "store_sectors,blocks",
    .axes = MB_LIST(axes),
    .awkward_points = "elements=1,193,2000003",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "launch graph dependent-graph grid-sync neighbours tagged cluster graph-blocked",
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
