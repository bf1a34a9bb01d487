#include "kernels/transfer/overlap.h"
#include "kernels/transfer/streams.h"

#define L2_READS "lts__t_sectors_op_read.sum"
#define L2_WRITES "lts__t_sectors_op_write.sum"

enum { SERIAL, STREAMS, MAPPED, COPIES, COPIES_STREAMS, UPLOAD, UPLOAD_STREAMS, KERNEL };
enum { CHUNK, BYTES, STEPS };

// An array goes from the host through a kernel and back, in chunks. A NULL pointer on the host
// leaves out that copy, and 0 steps the kernel.
typedef struct {
    const uint32_t *host_in;
    uint32_t *device_in, *device_out, *host_out;
    size_t words, chunk_words;
    unsigned steps;
} Pipeline;

typedef struct {
    Pipeline whole;
    uint32_t *input_on_device;
    Streams streams;
} State;

// --- The pipelines ---

static size_t words_from(const Pipeline *p, size_t first) {
    return p->words - first < p->chunk_words ? p->words - first : p->chunk_words;
}

static void upload(const Pipeline *p, size_t first, cudaStream_t stream) {
    if (p->host_in) {
        cudaMemcpyAsync(p->device_in + first, p->host_in + first,
                        words_from(p, first) * sizeof(uint32_t), cudaMemcpyHostToDevice, stream);
    }
}

static void compute(const Pipeline *p, size_t first, cudaStream_t stream) {
    if (p->steps) {
        launch_advance(p->device_out + first, p->device_in + first, words_from(p, first), p->steps,
                       stream);
    }
}

static void download(const Pipeline *p, size_t first, cudaStream_t stream) {
    if (p->host_out) {
        cudaMemcpyAsync(p->host_out + first, p->device_out + first,
                        words_from(p, first) * sizeof(uint32_t), cudaMemcpyDeviceToHost, stream);
    }
}

// Chunks take the streams in turn. Each stays in its own, so it needs no events.
static void queue_by_chunk(const Pipeline *p, const cudaStream_t *streams, unsigned count) {
    for (size_t first = 0, chunk = 0; first < p->words; first += p->chunk_words, chunk++) {
        upload(p, first, streams[chunk % count]);
        compute(p, first, streams[chunk % count]);
        download(p, first, streams[chunk % count]);
    }
}

// One stream has all uploads, one all kernels and one all downloads. Events pass each chunk on.
static void queue_by_stage(const Pipeline *p, const Streams *streams) {
    for (size_t first = 0; first < p->words; first += p->chunk_words) {
        upload(p, first, streams->at[0]);
        order_after(streams, streams->at[1], streams->at[0]);
        compute(p, first, streams->at[1]);
        order_after(streams, streams->at[2], streams->at[1]);
        download(p, first, streams->at[2]);
    }
}

// --- The experiment ---

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    size_t bytes = mb_axis(c, BYTES);
    uint32_t *host_in = mb_allocate_pinned(c, bytes), *host_out = mb_allocate_pinned(c, bytes);
    uint32_t *on_device = mb_allocate(c, bytes);
    state->input_on_device = mb_allocate_words(c, bytes, mb_seed(c));
    if (!mb_fits(c)) {
        return;
    }
    cudaMemcpy(host_in, state->input_on_device, bytes, cudaMemcpyDeviceToHost);
    state->whole = (Pipeline){
        .host_in = host_in,
        .device_in = on_device,
        .device_out = on_device,
        .host_out = host_out,
        .words = bytes / sizeof(uint32_t),
        .chunk_words = mb_axis(c, CHUNK) / sizeof(uint32_t),
    };
    create_streams(c, &state->streams);
    mb_set_work(c, (double)bytes);
}

static Pipeline pipeline_of(const MbCase *c) {
    const State *state = mb_state(c);
    Pipeline p = state->whole;
    p.steps = (unsigned)mb_axis(c, STEPS);
    switch (mb_variant(c)) {
    case MAPPED:
        p.device_in = (uint32_t *)p.host_in;
        p.device_out = p.host_out;
        p.host_in = p.host_out = NULL;
        break;
    case COPIES:
    case COPIES_STREAMS:
        p.steps = 0;
        break;
    case UPLOAD:
    case UPLOAD_STREAMS:
        p.steps = 0;
        p.host_out = NULL;
        break;
    case KERNEL:
        p.device_in = state->input_on_device;
        p.host_in = p.host_out = NULL;
        break;
    default:
        break;
    }
    return p;
}

static void set_up_case(MbCase *c) {
    Pipeline p = pipeline_of(c);
    mb_set_output(c, p.host_out ? p.host_out : p.device_out, mb_axis(c, BYTES));
}

// With the device's buffer poisoned, a step that does not wait for the one before it shows.
static void prepare(MbCase *c, cudaStream_t stream) {
    cudaMemsetAsync(((State *)mb_state(c))->whole.device_in, 0xFF, mb_axis(c, BYTES), stream);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const Streams *streams = &((const State *)mb_state(c))->streams;
    Pipeline p = pipeline_of(c);
    unsigned count = mb_shape(c, "streams");
    if (count == 1) {
        queue_by_chunk(&p, &stream, 1);
        return NULL;
    }
    fork_streams(streams, count, stream);
    if (mb_shape(c, "by_stage")) {
        queue_by_stage(&p, streams);
    } else {
        queue_by_chunk(&p, streams->at, count);
    }
    join_streams(streams, count, stream);
    return NULL;
}

static void verify(MbCase *c) {
    Pipeline p = pipeline_of(c);
    mb_require_no_mismatch(c, check_advanced(mb_output(c), p.words, p.steps, mb_seed(c)));
}

// A copy passes through L2 once. Where L2 has two halves, a kernel's access can pass through both.
// On Blackwell, an access to the host passes through neither, but through a cache of its own.
static void expect_l2_traffic(MbCase *c, const char *what, const char *metric, bool has_copy,
                              bool has_kernel) {
    double least = has_copy + (has_kernel && mb_variant(c) != MAPPED);
    double for_commands = 0.1 + 4.0 * MB_KIB / (double)mb_axis(c, CHUNK);
    mb_expect_between(c, what, mb_counter(c, metric) * MB_SECTOR_BYTES / mb_work(c), 0.99 * least,
                      has_copy + 2 * has_kernel + for_commands);
}

static void expect(MbCase *c) {
    Pipeline p = pipeline_of(c);
    bool has_kernel = p.steps > 0;
    expect_l2_traffic(c, "L2 writes divided by the array's size", L2_WRITES, p.host_in != NULL,
                      has_kernel);
    expect_l2_traffic(c, "L2 reads divided by the array's size", L2_READS, p.host_out != NULL,
                      has_kernel);
    mb_expect_only_if(c, has_kernel, "share loaded by a kernel",
                      mb_counter(c, "load_sectors") * MB_SECTOR_BYTES / mb_work(c), 0.99);
    if (has_kernel) {
        mb_expect_at_least(c, "the kernel's traffic divided by the array's size",
                           mb_counter(c, "l2_sectors") * MB_SECTOR_BYTES / mb_work(c), 2 * 0.99);
    }
}

static const MbAxis axes[] = {
    [CHUNK] = {"chunk", "64Ki,256Ki,1Mi,4Mi,16Mi", "size of a chunk", MB_BYTES, .quick = "1Mi",
               .min = 16 * MB_KIB, .max = 4 * MB_GIB, .multiple_of = 4},
    [BYTES] = {"bytes", "16Mi", "size of the array", MB_BYTES, .min = MB_MIB, .max = 4 * MB_GIB,
               .multiple_of = 4},
    [STEPS] = {"steps", "1024", "multiply-adds per word", .min = 1, .max = 64 * MB_KIB},
};

#define ONE_STREAM "streams=1"
#define SEVERAL_STREAMS "streams=4 by_stage=0; streams=3 by_stage=1"
#define YARDSTICK .role = MB_REFERENCE, .host_bound = true

static const MbVariant variants[] = {
    [SERIAL] = {"serial", "upload, kernel and download in one stream", ONE_STREAM,
                .host_bound = true},
    [STREAMS] = {"streams", "the same in several streams", SEVERAL_STREAMS, .host_bound = true},
    [MAPPED] = {"mapped", "no copies: the kernel addresses pinned memory itself",
                "streams=1; streams=4 by_stage=0", "streams", .host_bound = true},
    [COPIES] = {"copies", "only the uploads and downloads, in one stream", ONE_STREAM, YARDSTICK},
    [COPIES_STREAMS] = {"copies-streams", "only the uploads and downloads, in several streams",
                        SEVERAL_STREAMS, "copies", YARDSTICK},
    [UPLOAD] = {"upload", "only the uploads, in one stream", ONE_STREAM, YARDSTICK},
    [UPLOAD_STREAMS] = {"upload-streams", "only the uploads, in several streams",
                        "streams=4 by_stage=0", "upload", YARDSTICK},
    [KERNEL] = {"kernel", "only the kernels, in one stream", ONE_STREAM, YARDSTICK},
};

static const char analysis[] =
    "duel streams serial margin 10% where chunk=1Mi\n"
    "  better: Use several streams: in chunks of {a:x}, an array goes through a kernel and back at "
    "{a:value} GB/s.\n"
    "  mixed,tie,worse: Streams do not pay: in chunks of {a:x}, an array goes through a kernel and "
    "back at {a:value} GB/s.\n"
    "else ranking margin 10%\n"
    "and values serial where chunk=16Mi..\n"
    "  measured: One stream gives {a:value}, in one piece.\n"
    "detail knee streams margin 10%\n"
    "  found: For several streams, chunks of {a:x} are the smallest within 10% of the best.\n"
    "  flat: For several streams, even chunks of {a:x} are within 10% of the best.\n"
    "  rising: For several streams, the largest chunks are the best.\n"
    "advice duel streams serial margin 10% where chunk=1Mi\n"
    "  better: holds\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "transfer/overlap",
    .question = "Do copies overlap with each other and with a kernel, and in what chunk size?",
    .advice = "Cut the data into chunks, and give each its own stream.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes of the array, each counted once",
    .caches = MB_CACHES_PREPARED,
    .counters = L2_READS "," L2_WRITES,
    .axes = MB_LIST(axes),
    .awkward_points = "chunk=300004 bytes=4000004 steps=33",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "serial streams mapped copies-streams upload kernel",
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
