#include "kernels/transfer/small.h"
#include "kernels/transfer/streams.h"

#define L2_READS "lts__t_sectors_op_read.sum"
#define L2_WRITES "lts__t_sectors_op_write.sum"

enum { CALLS, BATCH, GRAPH, KERNEL, CUB, ONE_COPY };
enum { BYTES, DIRECTION, COPIES };
enum { TO_DEVICE, TO_HOST, ON_DEVICE };

// No copy continues another, so the driver cannot merge them.
enum { GAP_BYTES = 256 };
enum { LIST_BYTES_PER_COPY = 2 * sizeof(void *) + sizeof(size_t) };

typedef struct {
    char *source, *target;
    Slots slots;
    CopyList on_host, on_device;
    Streams streams;
} State;

typedef struct {
    cudaGraphExec_t ready;
    double build_us;
} Graph;

typedef struct {
    Graph graphs[4]; // with 1, 4, 16 and 64 chains
    void *scratch;
    size_t scratch_bytes;
} CaseState;

// --- The ways to copy ---

static void copy_by_calls(CopyList list, const cudaStream_t *streams, unsigned stream_count) {
    for (unsigned i = 0; i < list.count; i++) {
        cudaMemcpyAsync(list.to[i], list.from[i], list.bytes[i], cudaMemcpyDefault,
                        streams[i % stream_count]);
    }
}

#if CUDART_VERSION >= 12080
static void copy_as_batch(CopyList list, cudaStream_t stream) {
    struct cudaMemcpyAttributes for_all = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
#if CUDART_VERSION >= 13000
    cudaMemcpyBatchAsync(list.to, list.from, list.bytes, list.count, &for_all, &first, 1, stream);
#else
    size_t failed;
    cudaMemcpyBatchAsync(list.to, (void **)list.from, list.bytes, list.count, &for_all, &first, 1,
                         &failed, stream);
#endif
}
#endif

// One chain is what capturing a stream gives. Several can run side by side.
static cudaGraph_t graph_of_copies(CopyList list, unsigned chains) {
    cudaGraph_t graph = NULL;
    cudaGraphCreate(&graph, 0);
    for (unsigned chain = 0; chain < chains; chain++) {
        cudaGraphNode_t last = NULL;
        for (unsigned i = chain; i < list.count; i += chains) {
            cudaGraphNode_t before = last;
            cudaGraphAddMemcpyNode1D(&last, graph, &before, before ? 1 : 0, list.to[i],
                                     list.from[i], list.bytes[i], cudaMemcpyDefault);
        }
    }
    return graph;
}

// --- The experiment ---

static CopyList list_in(void *memory, unsigned count) {
    void **pointers = memory;
    return (CopyList){pointers, (const void **)(pointers + count), (size_t *)(pointers + 2 * count),
                      count};
}

static void shuffle(unsigned *order, unsigned count, uint32_t seed) {
    for (unsigned i = 0; i < count; i++) {
        unsigned other = (unsigned)(mb_random_bits(seed, i) % (i + 1));
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    unsigned count = (unsigned)mb_axis(c, COPIES);
    size_t bytes = mb_axis(c, BYTES), direction = mb_axis(c, DIRECTION);
    size_t slot_bytes = bytes + GAP_BYTES, array_bytes = (count * slot_bytes + 3) / 4 * 4;
    char *words = mb_allocate_words(c, array_bytes, mb_seed(c));
    state->source = direction == TO_DEVICE ? mb_allocate_pinned(c, array_bytes) : words;
    state->target = (direction == TO_HOST ? mb_allocate_pinned : mb_allocate)(c, array_bytes);
    void *host_list = mb_allocate_pinned(c, count * LIST_BYTES_PER_COPY);
    void *device_list = mb_allocate(c, count * LIST_BYTES_PER_COPY);
    unsigned *order = mb_allocate_pageable(c, count * sizeof *order);
    unsigned *device_order = mb_allocate(c, count * sizeof *order);
    if (!mb_fits(c)) {
        return;
    }
    if (direction == TO_DEVICE) {
        cudaMemcpy(state->source, words, array_bytes, cudaMemcpyDefault);
    }
    shuffle(order, count, mb_seed(c));
    cudaMemcpy(device_order, order, count * sizeof *order, cudaMemcpyDefault);
    state->slots = (Slots){count, slot_bytes, bytes, device_order, mb_seed(c)};
    state->on_host = list_in(host_list, count);
    state->on_device = list_in(device_list, count);
    for (unsigned i = 0; i < count; i++) {
        state->on_host.to[i] = state->target + i * slot_bytes;
        state->on_host.from[i] = state->source + order[i] * slot_bytes;
        state->on_host.bytes[i] = bytes;
    }
    create_streams(c, &state->streams);
    (direction == TO_HOST ? mb_set_host_output : mb_set_output)(c, state->target, array_bytes);
    mb_set_work(c, count);
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    CaseState *own = mb_case_state(c);
    if (mb_variant(c) == BATCH &&
        (CUDART_VERSION < 12080 || mb_device(c)->driver_version < 12080)) {
        mb_skip(c, "needs CUDA 12.8");
    } else if (mb_variant(c) == CUB) {
        copy_list_by_cub(NULL, &own->scratch_bytes, state->on_device, NULL);
        own->scratch = mb_allocate(c, own->scratch_bytes);
    }
}

static Graph *graph_of(MbCase *c) {
    return &((CaseState *)mb_case_state(c))->graphs[__builtin_ctz(mb_shape(c, "chains")) / 2];
}

static void release_graph(void *graph) {
    cudaGraphExecDestroy(graph);
}

static void build_graph(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    cudaGraph_t graph = graph_of_copies(state->on_host, mb_shape(c, "chains"));
    if (cudaGraphInstantiate(&graph_of(c)->ready, graph, 0) == cudaSuccess) {
        cudaGraphUpload(mb_hold(c, graph_of(c)->ready, release_graph), stream);
    }
    cudaGraphDestroy(graph);
}

static void prepare(MbCase *c, cudaStream_t stream) {
    (void)stream;
    if (mb_variant(c) == GRAPH) {
        if (!graph_of(c)->ready) {
            graph_of(c)->build_us = mb_time_us(c, build_graph);
        }
        mb_set_figure(c, "build_us", graph_of(c)->build_us);
    }
}

// The other ways take a list that is on the host. So a kernel reads it there, or else pays for its
// upload each time.
static CopyList list_for_kernel(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    if (!mb_shape(c, "upload")) {
        return state->on_host;
    }
    cudaMemcpyAsync(state->on_device.to, state->on_host.to,
                    state->on_host.count * LIST_BYTES_PER_COPY, cudaMemcpyDefault, stream);
    return state->on_device;
}

static size_t all_bytes(const MbCase *c) {
    return mb_axis(c, COPIES) * mb_axis(c, BYTES);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    CaseState *own = mb_case_state(c);
    switch (mb_variant(c)) {
    case CALLS:
        if (mb_shape(c, "streams") == 1) {
            copy_by_calls(state->on_host, &stream, 1);
        } else {
            fork_streams(&state->streams, mb_shape(c, "streams"), stream);
            copy_by_calls(state->on_host, state->streams.at, mb_shape(c, "streams"));
            join_streams(&state->streams, mb_shape(c, "streams"), stream);
        }
        return NULL;
#if CUDART_VERSION >= 12080
    case BATCH:
        copy_as_batch(state->on_host, stream);
        return NULL;
#endif
    case GRAPH:
        cudaGraphLaunch(graph_of(c)->ready, stream);
        return NULL;
    case KERNEL:
        return launch_copy_list(list_for_kernel(c, stream), mb_axis(c, BYTES),
                                mb_shape(c, "vectors"), stream);
    case CUB:
        copy_list_by_cub(own->scratch, &own->scratch_bytes, list_for_kernel(c, stream), stream);
        return NULL;
    default:
        cudaMemcpyAsync(state->target, state->source, all_bytes(c), cudaMemcpyDefault, stream);
        return NULL;
    }
}

static void verify(MbCase *c) {
    const State *state = mb_state(c);
    Slots in_one_piece = {1, mb_output_bytes(c), all_bytes(c), NULL, mb_seed(c)};
    mb_require_no_mismatch(
        c, check_slots(state->target, mb_variant(c) == ONE_COPY ? in_one_piece : state->slots));
}

// The device's end of each copy passes through L2. That has no upper bound, as L2 also counts the
// commands, and bursts of writes that come even while the GPU is idle. Neither comes from the SMs,
// so their stores are exact. Within the device, the driver too copies by kernels.
static void expect(MbCase *c) {
    double bytes = (double)all_bytes(c), copies = mb_work(c);
    double sectors = mb_counter(c, mb_axis(c, DIRECTION) == TO_HOST ? L2_READS : L2_WRITES);
    mb_expect_at_least(c, "L2 traffic divided by the bytes copied",
                       sectors * MB_SECTOR_BYTES / bytes, 0.99);
    double stored = mb_counter(c, "store_sectors") * MB_SECTOR_BYTES / bytes;
    if (mb_variant(c) == KERNEL || mb_variant(c) == CUB || stored > 0) {
        // Byte by byte, a warp's store can touch two sectors.
        double most = mb_axis(c, BYTES) % MB_SECTOR_BYTES ? 2 + 64 * copies / bytes : 1.05;
        mb_expect_between(c, "share stored by a kernel", stored, 0.99, most + 4.0 * MB_KIB / bytes);
    }
}

static const MbAxis axes[] = {
    [BYTES] = {"bytes", "256,4Ki,64Ki", "size of each copy", MB_BYTES, .quick = "4Ki", .min = 1,
               .max = 16 * MB_MIB},
    [DIRECTION] = {"direction", "to-device,on-device", .categories = "to-device,to-host,on-device"},
    [COPIES] = {"copies", "256", .unit = "copies", .min = 4, .max = 65535},
};

static const MbVariant variants[] = {
    [CALLS] = {"calls", "one cudaMemcpyAsync per copy", "streams=1,4", .host_bound = true},
    [BATCH] = {"batch", "one cudaMemcpyBatchAsync", .host_bound = true},
    [GRAPH] = {"graph", "a graph with one node per copy, built beforehand", "chains=1,4,16,64",
               .host_bound = true},
    [KERNEL] = {"kernel", "one kernel that works through the list", "upload=1,0 vectors=1,4",
                .host_bound = true},
    [CUB] = {"cub", "cub::DeviceMemcpy::Batched", "upload=1,0", .versus = "kernel",
             .host_bound = true},
    [ONE_COPY] = {"one-copy", "one cudaMemcpyAsync of as many bytes", .role = MB_REFERENCE,
                  .host_bound = true},
};

static const char analysis[] =
    "duel kernel batch margin 10% where bytes=4Ki direction=to-device\n"
    "  better: Use one kernel: it brings copies of {a:x} to the device {ratio} times as fast as a "
    "batch.\n"
    "  tie: Use a batch or one kernel: they bring copies of {a:x} to the device equally fast.\n"
    "  worse: Use a batch: it brings copies of {a:x} to the device {loss} times as fast as one "
    "kernel.\n"
    "else ranking margin 10%\n"
    "and duel kernel calls margin 10% where bytes=4Ki direction=to-device\n"
    "  better: A call for each is {ratio} times slower.\n"
    "detail values calls batch graph kernel where bytes=4Ki direction=to-device\n"
    "  measured: Each such copy takes {calls:value} us by its own call[, {batch:value} in a "
    "batch][, {graph:value} in a graph][ and {kernel:value} in a kernel].\n"
    "advice duel one-copy calls margin 10%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "transfer/small",
    .question = "How should many small copies be made: a call each, a batch, a graph or a kernel?",
    .advice = "Batch many small transfers into one large one.",
    .revision = 2,
    .quantity = MB_TIME,
    .work_name = "copies",
    .value_label = "time per copy",
    .figures = "build_us",
    .counters = "store_sectors," L2_READS "," L2_WRITES,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=1,4104 direction=to-host,on-device copies=37",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .case_state_bytes = sizeof(CaseState),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .does_prepare_last = true,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
