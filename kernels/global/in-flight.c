#include "kernels/global/in-flight.h"

#include <math.h>

enum { BY_THREADS, BY_LOADS, IN_ORDER };
enum { VECTOR_BYTES = 16, BYSTANDER_RUNS = 6, MOST_LOADS = 32 };

typedef struct {
    void *array;
    uint32_t *bystander_words;
    Bystander *bystander;
    unsigned *queue;
} Arrays;

static size_t array_bytes(const MbCase *c) {
    return mb_device(c)->sm_count * (8 * MB_MIB);
}

static void set_up_point(MbCase *c) {
    *(Arrays *)mb_state(c) = (Arrays){
        mb_allocate_words(c, array_bytes(c), mb_seed(c)),
        mb_allocate_words(c, (size_t)BYSTANDER_STEPS * BYSTANDER_STRIDE_BYTES, mb_seed(c)),
        mb_allocate(c, sizeof(Bystander)),
        mb_allocate(c, sizeof(unsigned)),
    };
    mb_allocate_checksum(c);
    if (mb_fits(c)) {
        cudaMemset(mb_output(c), 0, mb_output_bytes(c)); // the bystander's runs add to it first
        cudaMemset(((Arrays *)mb_state(c))->queue, 0, sizeof(unsigned));
    }
}

// The launch before each run pushes the bystander's words out of L2.
static void measure_bystander(MbCase *c, InFlight reads) {
    const Arrays *arrays = mb_state(c);
    uint32_t expected = mb_sum_input_words(mb_seed(c), 0, BYSTANDER_STEPS,
                                           BYSTANDER_STRIDE_BYTES / sizeof(uint32_t));
    double cycles = 0;
    for (int run = 0; run < BYSTANDER_RUNS; run++) {
        Bystander bystander = {arrays->bystander_words};
        launch_in_flight(reads, mb_output(c), NULL);
        cudaMemcpy(arrays->bystander, &bystander, sizeof bystander, cudaMemcpyHostToDevice);
        launch_with_bystander(reads, arrays->bystander, mb_output(c), NULL);
        cudaMemcpy(&bystander, arrays->bystander, sizeof bystander, cudaMemcpyDeviceToHost);
        if (bystander.claims && bystander.sum != expected) {
            mb_fail(c, "wrong answer: the bystander read %08x, not %08x", bystander.sum, expected);
        }
        cycles += bystander.claims ? (double)bystander.cycles : NAN;
    }
    mb_set_figure(c, "bystander_cycles", cycles / BYSTANDER_RUNS / (BYSTANDER_STEPS / 2.0));
}

static unsigned threads_for(int variant, unsigned vectors) {
    switch (variant) {
    case BY_THREADS:
        return vectors;
    case BY_LOADS:
        return FEW_THREADS;
    default:
        return vectors / 2 < MANY_THREADS ? vectors / 2 : MANY_THREADS;
    }
}

static void set_up_case(MbCase *c) {
    const MbDevice *device = mb_device(c);
    unsigned vectors = (unsigned)mb_axis(c, 0) / VECTOR_BYTES;
    unsigned threads = threads_for(mb_variant(c), vectors);
    if (threads > device->threads_per_sm) {
        mb_skip(c, "needs %u threads per SM, and the limit is %u", threads, device->threads_per_sm);
        return;
    }
    if (vectors / threads > MOST_LOADS) {
        mb_skip(c, "needs %u loads per thread, and registers hold only %d", vectors / threads,
                MOST_LOADS);
        return;
    }
    unsigned blocks_per_sm = threads > 1024 ? 2 : 1;
    InFlight *reads = mb_case_state(c);
    *reads = (InFlight){
        .array = ((const Arrays *)mb_state(c))->array,
        .rounds = array_bytes(c) / device->sm_count / mb_axis(c, 0),
        .blocks = blocks_per_sm * device->sm_count,
        .threads = threads / blocks_per_sm,
        .loads = vectors / threads,
        .queue = mb_variant(c) == IN_ORDER ? ((const Arrays *)mb_state(c))->queue : NULL,
    };
    mb_set_footprint(c, reads->rounds * device->sm_count * mb_axis(c, 0));
    mb_set_work(c, (double)mb_footprint(c));
    measure_bystander(c, *reads);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_in_flight(*(const InFlight *)mb_case_state(c), mb_output(c), stream);
}

static void verify(MbCase *c) {
    mb_require_checksum(c, mb_sum_input_words(mb_seed(c), 0, mb_footprint(c) / 4, 1));
}

static void expect(MbCase *c) {
    const InFlight *reads = mb_case_state(c);
    mb_expect_dram_traffic(c, mb_footprint(c));
    mb_expect_near(c, "blocks on the busiest SM", mb_counter(c, "sm__ctas_launched.max"),
                   (double)reads->blocks / mb_device(c)->sm_count, 0);
    mb_expect_at_least(c, "registers per thread", mb_counter(c, "registers"), 4.0 * reads->loads);
}

#define SIZES "2Ki,4Ki,8Ki,12Ki,16Ki,24Ki,32Ki,48Ki,64Ki,96Ki,128Ki"

static const MbAxis axes[] = {
    {"bytes", SIZES, "bytes in flight per SM", MB_BYTES, .quick = "4Ki,32Ki", .choices = SIZES},
};

static const MbVariant variants[] = {
    [BY_THREADS] = {"threads", "more threads, each with one 16-byte load in flight"},
    [BY_LOADS] = {"loads", "128 threads per SM, each with more 16-byte loads in flight"},
    [IN_ORDER] =
        {"ordered",
         "up to 1024 threads with two or more loads each, which take tiles in order from a queue"},
};

static const char analysis[] =
    "knee margin 5% as dram.bytes_in_flight\n"
    "  found: Keep {a:x} per SM in flight: that gives {a:value} GB/s, within 5% of the best.\n"
    "  rising: At least {a:x} per SM: the rate is still rising there, at {a:value} GB/s.\n"
    "  flat: No more than {a:x} per SM, which give {a:value} GB/s.\n"
    "else values\n"
    "detail duel ordered threads where bytes=24Ki\n"
    "  better: With {a:x}, blocks that take tiles from a queue get {a:value} GB/s, and blocks with "
    "fixed shares {b:value}.\n"
    "advice duel loads threads margin 10% where bytes=32Ki..\n"
    "  better,mixed,tie: no-longer\n"
    "  worse: holds";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/in-flight",
    .question = "How many bytes must be in flight to saturate DRAM?",
    .advice = "Only high occupancy hides the latency of memory.",
    .quantity = MB_BANDWIDTH,
    .value_label = "bytes read",
    .axes = MB_LIST(axes),
    .figures = "bystander_cycles",
    .counters = "sm__ctas_launched.max",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "of bystander_cycles",
    .state_bytes = sizeof(Arrays),
    .case_state_bytes = sizeof(InFlight),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
