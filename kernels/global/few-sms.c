#include "kernels/global/few-sms.h"

enum { READ, READ_BULK, COPY, COPY_BULK };

static bool copies(const MbCase *c) {
    return mb_variant(c) >= COPY;
}

static bool is_bulk(const MbCase *c) {
    return mb_variant(c) == READ_BULK || mb_variant(c) == COPY_BULK;
}

// Far more than L2 holds, and with many SMs enough to hide the start and the end of a launch.
static size_t array_bytes(const MbCase *c) {
    const size_t unit = 12 * MB_MIB; // a multiple of every group of tiles
    size_t beyond_l2 = 4 * mb_device(c)->l2_bytes / unit + 1;
    size_t for_sms = mb_axis(c, 0) < 64 ? mb_axis(c, 0) : 64;
    return unit * (for_sms > beyond_l2 ? for_sms : beyond_l2);
}

static void set_up_point(MbCase *c) {
    if (mb_axis(c, 0) > mb_device(c)->sm_count) {
        mb_omit(c, "needs more SMs than this GPU has");
        return;
    }
    size_t bytes = array_bytes(c);
    size_t queue_bytes = sizeof(unsigned) * MOST_WARPS * QUEUE_WORDS;
    FewSms *job = mb_state(c);
    *job = (FewSms){mb_allocate_words(c, bytes, mb_seed(c)), mb_allocate(c, bytes), bytes,
                    (unsigned)mb_axis(c, 0), .queues = mb_allocate(c, queue_bytes)};
    if (mb_fits(c)) {
        cudaMemset(job->queues, 0, queue_bytes);
    }
}

static void set_up_case(MbCase *c) {
    const FewSms *job = mb_state(c);
    if (copies(c)) {
        mb_set_output(c, job->out, job->bytes);
    } else {
        mb_allocate_checksum(c);
    }
    mb_set_footprint(c, (copies(c) ? 2 : 1) * job->bytes);
    mb_set_work(c, (double)mb_footprint(c));
    if (is_bulk(c) && mb_device(c)->shared_bytes_per_block > 192 * MB_KIB) {
        mb_set_shapes(c, "warps=16 tile=12288 queue=1,0; warps=32 tile=2048 queue=1");
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    static MbKernel (*const launchers[])(FewSms, cudaStream_t) = {
        [READ] = launch_read_by_loads,
        [READ_BULK] = launch_read_in_bulk,
        [COPY] = launch_copy_by_loads,
        [COPY_BULK] = launch_copy_in_bulk,
    };
    FewSms job = *(const FewSms *)mb_state(c);
    job.out = mb_output(c);
    job.warps = mb_shape(c, "warps");
    job.tile_bytes = mb_shape(c, "tile");
    job.queues = mb_shape(c, "queue") ? job.queues : NULL;
    return launchers[mb_variant(c)](job, stream);
}

static void verify(MbCase *c) {
    const FewSms *job = mb_state(c);
    size_t words = job->bytes / sizeof(uint32_t);
    if (copies(c)) {
        mb_require_no_mismatch(c, mb_compare_words(job->out, job->in, words));
    } else {
        mb_require_checksum(c, mb_sum_input_words(mb_seed(c), 0, words, 1));
    }
}

static void expect(MbCase *c) {
    const FewSms *job = mb_state(c);
    mb_expect_dram_traffic(c, mb_footprint(c));
    mb_expect_near(c, "blocks on the busiest SM", mb_counter(c, "sm__ctas_launched.max"), 1, 0);
    mb_expect_near(c, "blocks launched", mb_counter(c, "blocks"), job->sms, 0);
    mb_expect_near(c, is_bulk(c) ? "share read by bulk copies" : "share read by loads",
                   mb_counter(c, is_bulk(c) ? "bulk_sectors" : "load_sectors") * MB_SECTOR_BYTES /
                       (double)job->bytes,
                   1, 0.01);
}

static const MbAxis axes[] = {
    {"sms", "1,8,16,24,32,40,56,80,128", "SMs in use", "SMs", .quick = "8,32", .min = 1,
     .max = 1024},
};

#define LOAD_SHAPES "warps=32 tile=4096,2048,6144 queue=1; warps=32 tile=6144 queue=0"
#define BULK_SHAPES "warps=16 tile=6144 queue=1,0; warps=32 tile=2048 queue=1"

// Copies count their bytes twice, so only reads are ranked.
static const MbVariant variants[] = {
    [READ] = {"read", "a sum, by 16-byte loads", LOAD_SHAPES},
    [READ_BULK] = {"read-bulk", "a sum, by bulk copies into shared memory", BULK_SHAPES,
                   .min_sm_version = 90},
    [COPY] = {"copy", "a copy, by 16-byte loads and stores", LOAD_SHAPES, .role = MB_REFERENCE},
    [COPY_BULK] = {"copy-bulk", "a copy, by bulk copies through shared memory", BULK_SHAPES,
                   .versus = "copy", .role = MB_REFERENCE, .min_sm_version = 90},
};

static const char analysis[] =
    "knee margin 10%\n"
    "  found: Use {a:x}: they read {a:value} GB/s, within 10% of the best.\n"
    "  rising: It takes most of the GPU: reads are still getting faster at {a:x}.\n"
    "  flat: No more than {a:x}, which read {a:value} GB/s.\n"
    "else values\n"
    "and ranking read read-bulk where sms=1\n"
    "  winner: One SM reads {a:value} GB/s, by bulk copies.\n"
    "  baseline,tie: One SM reads {read:value} GB/s.\n"
    "else values read where sms=1\n"
    "  measured: One SM reads {a:value} GB/s.\n"
    "detail knee copy-bulk margin 10%\n"
    "  found: A copy needs {a:x}, for {a:value} GB/s read plus written.\n"
    "else knee copy margin 10%\n"
    "  found: A copy needs {a:x}, for {a:value} GB/s read plus written.\n"
    "advice knee margin 10%\n"
    "  found,flat: no-longer\n"
    "  rising: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/few-sms",
    .question = "How many SMs saturate DRAM, and how much can one of them move?",
    .advice = "Only a grid that fills the GPU gets the bandwidth of DRAM.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written",
    .counters = "bulk_sectors,blocks,sm__ctas_launched.max",
    .axes = MB_LIST(axes),
    .awkward_points = "sms=7",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(FewSms),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
