#include "kernels/global/stream.h"

#include <membench/random.h>

enum { MEMCPY, READ, WRITE, COPY, TRIAD };

static const unsigned arrays_read[] = {[MEMCPY] = 1, [READ] = 1, [COPY] = 1, [TRIAD] = 2};

// The read has no stores to wait for, and takes twice as many vectors.
#define READ_SHAPES                                                                                \
    "threads=256,512,1024 vectors=2 blocks_per_sm=0; threads=256 vectors=2,4 "                     \
    "blocks_per_sm=0,6,4; threads=512 vectors=4 blocks_per_sm=0; threads=256 vectors=8 "           \
    "blocks_per_sm=0"

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const StreamArrays *arrays = mb_state(c);
    switch (mb_variant(c)) {
    case READ:
        return launch_stream_read(*arrays, mb_output(c), stream_shape(c), stream);
    case WRITE:
        return launch_stream_write(*arrays, stream_shape(c), stream);
    case COPY:
        return launch_copy(arrays->out, arrays->a, arrays->bytes, stream_shape(c), stream);
    case TRIAD:
        return launch_stream_triad(*arrays, stream_shape(c), stream);
    default:
        cudaMemcpyAsync(arrays->out, arrays->a, arrays->bytes, cudaMemcpyDeviceToDevice, stream);
        return NULL;
    }
}

// Each array is made for the first variant that needs it, so that a small card runs what it can.
static void set_up_case(MbCase *c) {
    StreamArrays *arrays = mb_state(c);

    arrays->bytes = mb_axis(c, 0);
    arrays->seed = mb_seed(c);
    unsigned reads = arrays_read[mb_variant(c)], writes = mb_variant(c) != READ;
    if (reads >= 1 && !arrays->a) {
        arrays->a = mb_allocate_words(c, arrays->bytes, arrays->seed);
    }
    if (reads >= 2 && !arrays->b) {
        arrays->b = mb_allocate_words(c, arrays->bytes, arrays->seed + 1);
    }
    if (writes && !arrays->out) {
        arrays->out = mb_allocate(c, arrays->bytes);
    }
    if (writes) {
        mb_set_output(c, arrays->out, arrays->bytes);
    } else {
        mb_allocate_checksum(c);
    }
    mb_set_footprint(c, (reads + writes) * arrays->bytes);
    mb_set_work(c, (double)mb_footprint(c));
}

static void verify(MbCase *c) {
    const StreamArrays *arrays = mb_state(c);
    size_t words = arrays->bytes / sizeof(uint32_t);
    switch (mb_variant(c)) {
    case READ:
        mb_require_checksum(c, mb_sum_input_words(arrays->seed, 0, words, 1));
        break;
    case WRITE:
        mb_require_no_mismatch(c, check_stream_write(*arrays));
        break;
    case TRIAD:
        mb_require_no_mismatch(c, check_stream_triad(*arrays));
        break;
    default:
        mb_require_no_mismatch(c, mb_compare_words(arrays->out, arrays->a, words));
    }
}

static void expect(MbCase *c) {
    mb_expect_dram_traffic(c, mb_footprint(c));
    const char *what = "sector bytes divided by the declared bytes";
    double share = (mb_counter(c, "load_sectors") + mb_counter(c, "store_sectors")) *
                   MB_SECTOR_BYTES / mb_work(c);
    if (mb_variant(c) != MEMCPY) {
        mb_expect_between(c, what, share, 0.999, 1.001 + 3 * MB_SECTOR_BYTES / mb_work(c));
    } else if (share > 0) { // the driver chose a kernel, and not a copy engine
        mb_expect_at_least(c, what, share, 0.999);
    }
}

static const MbAxis axes[] = {
    {"bytes", "4Mi,16Mi,64Mi,256Mi,1Gi,4Gi", "size of each array", MB_BYTES, .quick = "1Gi",
     .min = 16, .max = 256 * MB_GIB, .multiple_of = 16},
};

static const MbVariant variants[] = {
    [MEMCPY] = {"memcpy", "cudaMemcpyAsync", .role = MB_REFERENCE},
    [READ] = {"read", "a sum of one array", READ_SHAPES, .role = MB_REFERENCE},
    [WRITE] = {"write", "a fill of one array", STREAM_SHAPES, .role = MB_REFERENCE},
    [COPY] = {"copy", "a copy kernel", STREAM_SHAPES, .versus = "memcpy", .role = MB_REFERENCE},
    [TRIAD] = {"triad", "out = a + 3b", STREAM_SHAPES, .role = MB_REFERENCE},
};

static const char analysis[] =
    "values read write copy where bytes=16Mi..\n"
    "  measured: Expect {read:peak_pct} of the limit for reads, {write:peak_pct} for writes and "
    "{copy:peak_pct} for a copy.\n"
    "else values\n"
    "detail values read write copy where bytes=16Mi..\n"
    "  measured: On arrays of {a:x}, that is {read:value}, {write:value} and {copy:value} GB/s.[ "
    "cudaMemcpy gives {memcpy:value}.]\n"
    "advice duel copy memcpy where bytes=1Gi..\n"
    "  better,tie: no-longer\n"
    "  mixed: depends\n"
    "  worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/stream",
    .question = "How much of the DRAM's bandwidth can a kernel get?",
    .advice = "No kernel copies as fast as cudaMemcpy.",
    .revision = 3,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written",
    .is_timed_as_graph = true,
    .counters = "store_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=16,1000016",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(StreamArrays),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
    .health_cases = "read write copy bytes=1Gi",
};
MB_REGISTER(experiment)
