#include "kernels/global/stream.h"
#include "bench/common/checks.h"
#include "bench/common/stream_shape.h"

enum { MEMCPY, READ, WRITE, COPY, TRIAD };

static const unsigned arrays_read[] = {[MEMCPY] = 1, [READ] = 1, [COPY] = 1, [TRIAD] = 2};

typedef struct {
    Stream stream;
    StreamShape shapes[MAX_VARIANTS];
} State;

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    Stream stream = state->stream;
    stream.shape = state->shapes[trial->variant];
    switch (trial->variant) {
    case READ:
        return launch_stream_read(stream, trial->output);
    case WRITE:
        return launch_stream_write(stream);
    case COPY:
        return launch_stream_copy(stream);
    case TRIAD:
        return launch_stream_triad(stream);
    default:
        cudaMemcpyAsync(stream.out, stream.a, stream.bytes, cudaMemcpyDeviceToDevice, NULL);
        return NULL;
    }
}

// Each array is made for the first variant that needs it, so that a small card runs what it can.
static void describe(Case *trial) {
    State *state = trial->state;
    Stream *stream = &state->stream;
    Point *point = trial->point;
    stream->bytes = point->axis[0];
    stream->seed = point->seed;
    unsigned reads = arrays_read[trial->variant], writes = trial->variant != READ;
    if (reads >= 1 && !stream->a) {
        stream->a = allocate_input(point, stream->bytes, stream->seed);
    }
    if (reads >= 2 && !stream->b) {
        stream->b = allocate_input(point, stream->bytes, stream->seed + 1);
    }
    if (writes && !stream->out) {
        stream->out = point_allocate(point, stream->bytes);
    }
    if (writes) {
        declare_output(trial, stream->out, stream->bytes);
    } else {
        declare_checksum(trial);
    }
    trial->footprint_bytes = (reads + writes) * stream->bytes;
    trial->row->work = (double)trial->footprint_bytes;
    if (trial->variant != MEMCPY) {
        choose_stream_shape(trial, &state->shapes[trial->variant], launch);
    }
}

static void verify(Case *trial) {
    const Stream *stream = &((const State *)trial->state)->stream;
    size_t words = stream->bytes / sizeof(uint32_t);
    switch (trial->variant) {
    case READ:
        require_checksum(trial, sum_input_words(stream->seed, 0, words, 1));
        break;
    case WRITE:
        require_no_mismatch(trial, check_stream_write(*stream));
        break;
    case TRIAD:
        require_no_mismatch(trial, check_stream_triad(*stream));
        break;
    default:
        require_no_mismatch(trial, compare_words(stream->out, stream->a, words));
    }
}

static void expect(Case *trial, const Row *counted) {
    expect_dram_traffic(trial, counted, trial->footprint_bytes);
    const char *what = "sector bytes a declared byte";
    double share = (counted->load_sectors + counted->store_sectors) * SECTOR_BYTES / counted->work;
    if (trial->variant != MEMCPY) {
        expect_between(trial, what, share, 0.999, 1.001 + 3 * SECTOR_BYTES / counted->work);
    } else if (share > 0) { // the driver chose a kernel, and not a copy engine
        expect_at_least(trial, what, share, 0.999);
    }
}

const Experiment global_stream = {
    .name = "global/stream",
    .question = "How much of the DRAM's bandwidth can a kernel get?",
    .revision = 2,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .is_timed_as_graph = true,
    .counters = "store_sectors",
    .axes = {{"bytes", "4Mi,16Mi,64Mi,256Mi,1Gi,4Gi", .quick = "4Mi,1Gi", .min = 16,
              .max = 256 * GIB, .multiple_of = 16}},
    .awkward_points = "bytes=16,1000016",
    .variants =
        {
            [MEMCPY] = {"memcpy", "cudaMemcpyAsync", .role = ROLE_REFERENCE},
            [READ] = {"read", "a sum of one array", .space = "global", .role = ROLE_REFERENCE},
            [WRITE] = {"write", "a fill of one array", .space = "global", .role = ROLE_REFERENCE},
            [COPY] = {"copy", "a copy kernel", .versus = "memcpy", .space = "global",
                      .role = ROLE_REFERENCE},
            [TRIAD] = {"triad", "out = a + 3b", .space = "global", .role = ROLE_REFERENCE},
        },
    .state_bytes = sizeof(State),
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
