#include "kernels/global/compression.h"

#include "kernels/global/stream.h"

enum { PLAIN, COMPRESSIBLE };
enum { BYTES, DATA, ACCESS };
enum { READ, COPY, SCATTERED };

static void set_up_case(MbCase *c) {
    void *(*allocate)(MbCase *, size_t) =
        mb_variant(c) == PLAIN ? mb_allocate : mb_allocate_compressible;
    size_t bytes = mb_axis(c, BYTES), access = mb_axis(c, ACCESS);
    Data *data = mb_case_state(c);
    *data = (Data){allocate(c, bytes), bytes / sizeof(uint32_t), (DataKind)mb_axis(c, DATA),
                   mb_seed(c)};
    if (access == COPY) {
        mb_set_output(c, allocate(c, bytes), bytes);
        mb_set_shapes(c, "threads=256,1024 vectors=1 blocks_per_sm=0");
    } else {
        mb_allocate_checksum(c);
    }
    if (access == READ) {
        mb_set_shapes(c, "threads=256 vectors=4,8 blocks_per_sm=0");
    }
    size_t footprint = access == COPY ? 2 * bytes : bytes;
    mb_set_work(c, (double)(access == SCATTERED ? SCATTERED_READS * sizeof(uint32_t) : footprint));
    // Fewer bytes cross the pins than a kernel gets, so the limit of DRAM is not this level's.
    if (mb_variant(c) == COMPRESSIBLE) {
        mb_set_level(c, "compressible");
    } else {
        mb_set_footprint(c, footprint);
    }
    if (data->words) {
        fill_data(*data);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const Data *data = mb_case_state(c);
    size_t bytes = mb_axis(c, BYTES);
    switch (mb_axis(c, ACCESS)) {
    case READ:
        return launch_stream_read((StreamArrays){.a = data->words, .bytes = bytes}, mb_output(c),
                                  stream_shape(c), stream);
    case COPY:
        return launch_copy(mb_output(c), data->words, bytes, stream_shape(c), stream);
    default:
        return launch_scattered_reads(*data, mb_output(c), stream);
    }
}

static void verify(MbCase *c) {
    Data data = *(const Data *)mb_case_state(c);
    switch (mb_axis(c, ACCESS)) {
    case READ:
        mb_require_checksum(c, expected_sum(data));
        break;
    case COPY:
        mb_require_no_mismatch(c, check_copy_of(data, mb_output(c)));
        break;
    default:
        mb_require_checksum(c, expected_scattered_sum(data));
    }
}

// The kernels ask for the same sectors of either memory, so any difference arises behind L2.
static void expect(MbCase *c) {
    double dram_bytes = mb_counter(c, "dram_read_bytes") + mb_counter(c, "dram_write_bytes");
    double sectors = mb_counter(c, "load_sectors") + mb_counter(c, "store_sectors");
    if (mb_axis(c, ACCESS) == SCATTERED) {
        bool is_compressed = mb_variant(c) == COMPRESSIBLE && mb_axis(c, DATA) != DATA_RANDOM &&
                             mb_axis(c, DATA) != DATA_FLOATS;
        if (mb_axis(c, BYTES) >= 8 * mb_device(c)->l2_bytes && !is_compressed) {
            mb_expect_at_least(c, "DRAM bytes per read", dram_bytes / SCATTERED_READS, 24);
        }
        mb_expect_near(c, "sectors per read", sectors / SCATTERED_READS, 1, 0.01);
        return;
    }
    if (mb_variant(c) == PLAIN || mb_axis(c, DATA) == DATA_RANDOM) {
        mb_expect_dram_traffic(c, (size_t)mb_work(c));
    } else if (mb_is_far_beyond_l2(mb_device(c), (size_t)mb_work(c))) {
        double most = mb_axis(c, DATA) == DATA_ZEROS ? 0.6 : 1.1;
        mb_expect_between(c, "DRAM traffic divided by the declared bytes", dram_bytes / mb_work(c),
                          0, mb_most_dram_bytes(c, most * mb_work(c), MB_STREAMED) / mb_work(c));
    }
    mb_expect_near(c, "sector bytes divided by the declared bytes",
                   sectors * MB_SECTOR_BYTES / mb_work(c), 1, 0.01);
}

static const MbAxis axes[] = {
    [BYTES] = {"bytes", "1Gi", "size of each array", MB_BYTES, .min = MB_MIB, .max = 256 * MB_GIB,
               .multiple_of = 16},
    [DATA] = {"data", .quick = "zeros", .categories = "random,zeros,integers,floats,relu"},
    [ACCESS] = {"access", "read,copy", .categories = "read,copy,scattered"},
};

static const MbVariant variants[] = {
    [PLAIN] = {"plain", "memory from cudaMalloc"},
    [COMPRESSIBLE] = {"compressible", "memory from cuMemCreate, with generic compression"},
};

static const char analysis[] =
    "duel compressible plain margin 5% where data=zeros,integers access=read,copy\n"
    "  better: Use compressible memory for zeros or small integers: reads and copies are {ratio} "
    "times as fast.\n"
    "  mixed: For zeros or small integers, compressible memory is sometimes up to {most_gain} "
    "times as fast.\n"
    "  tie,worse: Compressible memory gains nothing, even for zeros or small integers.\n"
    "else duel compressible plain margin 5%\n"
    "and duel compressible plain margin 5% where data=floats access=read,copy\n"
    "  tie: Ordinary floats gain nothing.\n"
    "  better,mixed: Ordinary floats gain up to {most_gain} times.\n"
    "  worse: Ordinary floats are up to {most_loss} times slower.\n"
    "detail duel compressible plain margin 10% where access=scattered\n"
    "  worse,mixed: Avoid it for random reads {behind}: they are up to {most_loss} times slower.\n"
    "  tie: Random reads are no slower.\n"
    "advice duel compressible plain margin 10% where access=read\n"
    "  better: no-longer\n"
    "  mixed: depends\n"
    "  tie,worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/compression",
    .question = "Does compressible memory pay?",
    .advice = "Nothing is faster than the DRAM's pins.",
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes read plus written, before compression",
    .counters = "store_sectors",
    .axes = MB_LIST(axes),
    .extra_points = "bytes=1Gi,4Gi data=floats access=scattered",
    .awkward_points = "bytes=3000016 data=relu access=read,copy,scattered",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "bars where access=read,copy data=zeros,integers,floats",
    .case_state_bytes = sizeof(Data),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
