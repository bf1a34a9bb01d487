#include "kernels/local/array.h"

enum { STATIC, UNIFORM, DIVERGENT, SHARED, GLOBAL, UNIFORM_TUNED, FOUR_LINES };
enum { LINES_PER_CYCLE = 4 };

#define LOCAL_WAVEFRONTS "l1tex__t_output_wavefronts_pipe_lsu_mem_local_op_ld.sum"
#define GLOBAL_WAVEFRONTS "l1tex__t_output_wavefronts_pipe_lsu_mem_global_op_ld.sum"

static void set_up_case(MbCase *c) {
    const MbDevice *device = mb_device(c);
    int variant = mb_variant(c);
    size_t array_bytes = mb_axis(c, 0);
    ThreadArrays *arrays = mb_case_state(c);
    *arrays = (ThreadArrays){
        .kind = variant == UNIFORM_TUNED ? ARRAY_UNIFORM
                : variant == FOUR_LINES  ? ARRAY_DIVERGENT
                                         : (ArrayKind)variant,
        .words = (unsigned)(array_bytes / sizeof(uint32_t)),
        .indices = variant == FOUR_LINES ? LINES_PER_CYCLE : MB_WARP_THREADS,
        .count = 2 * device->sm_count * device->threads_per_sm,
        .seed = mb_seed(c),
    };
    arrays->results = mb_allocate_output(c, arrays->count * sizeof(uint32_t));
    mb_set_work(c, (double)(arrays->count * (READS_PER_ARRAY * sizeof(uint32_t) + array_bytes)));
    // With fewer threads on an SM, their arrays may fit its L1.
    unsigned most = device->threads_per_sm;
    mb_set_shapes(
        c, variant <= UNIFORM ? "threads_per_sm=%u" : "threads_per_sm=%u,1024,512,384,256,128",
        most);
    if (variant == SHARED) {
        mb_set_level(c, "shared");
        mb_require_shared_bytes(c, array_bytes * ARRAY_BLOCK_THREADS);
    } else if (variant == GLOBAL) {
        arrays->in_global = mb_allocate(c, array_bytes * device->sm_count * most);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    ThreadArrays arrays = *(const ThreadArrays *)mb_case_state(c);
    const MbDevice *device = mb_device(c);
    unsigned threads_per_sm = mb_shape(c, "threads_per_sm");
    arrays.blocks = device->sm_count * threads_per_sm / ARRAY_BLOCK_THREADS;
    if (arrays.kind != ARRAY_STATIC && arrays.kind != ARRAY_SHARED) {
        // Each SM's L1 holds only its own threads' arrays.
        size_t bytes_per_sm = mb_axis(c, 0) * threads_per_sm;
        mb_set_footprint(
            c,
            bytes_per_sm * (bytes_per_sm <= device->shared_bytes_per_block ? 1 : device->sm_count));
    }
    return launch_thread_arrays(arrays, stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_thread_arrays(*(const ThreadArrays *)mb_case_state(c)));
}

// Each index is a line of its own, and a wavefront is one cycle of L1.
static void expect(MbCase *c) {
    const ThreadArrays *arrays = mb_case_state(c);
    double reads = (double)arrays->count / MB_WARP_THREADS * READS_PER_ARRAY;
    unsigned lines = arrays->indices < arrays->words ? arrays->indices : arrays->words;
    const char *what = "wavefronts per warp read";
    if (arrays->kind == ARRAY_STATIC) { // unless the array is too large for the registers
        mb_expect_only_if(c, mb_counter(c, "local_bytes") > 0, what,
                          mb_counter(c, LOCAL_WAVEFRONTS) / reads, 1e-3);
        return;
    }
    const char *counter = arrays->kind == ARRAY_SHARED   ? "shared_wavefronts"
                          : arrays->kind == ARRAY_GLOBAL ? GLOBAL_WAVEFRONTS
                                                         : LOCAL_WAVEFRONTS;
    bool diverges = arrays->kind == ARRAY_DIVERGENT || arrays->kind == ARRAY_GLOBAL;
    mb_expect_near(c, what, mb_counter(c, counter) / reads,
                   diverges ? (double)lines / LINES_PER_CYCLE : 1, 0.03);
    // At four, the SM's issue rate would be the limit, and not its memory.
    mb_expect_between(c, "instructions per wavefront",
                      mb_counter(c, "instructions") / mb_counter(c, counter), 0.1, 3.9);
}

static const MbAxis axes[] = {
    {"bytes", "32,64,128,256,512,1Ki", "array size per thread", MB_BYTES, .quick = "32,256",
     .choices = "32,64,128,256,512,1Ki"},
};

static const MbVariant variants[] = {
    [STATIC] = {"static",
                "indices known at compile time. It reads registers, so its figure is no bandwidth",
                .role = MB_REFERENCE},
    [UNIFORM] = {"uniform", "one run-time index for the whole warp, at full occupancy",
                 .space = "local"},
    [DIVERGENT] = {"divergent", "another index in each thread", .versus = "uniform-tuned"},
    [SHARED] = {"shared", "the divergent array in shared memory", .versus = "divergent"},
    [GLOBAL] = {"global", "the divergent array in global memory", .versus = "divergent"},
    [UNIFORM_TUNED] = {"uniform-tuned", "as uniform, with so few threads that their arrays fit L1",
                       .versus = "uniform", .space = "local"},
    [FOUR_LINES] = {"divergent-4", "four indices per warp, which touch 16 sectors in 4 lines",
                    .versus = "divergent", .role = MB_REFERENCE},
};

static const char analysis[] =
    "duel shared divergent margin 10% where bytes=128\n"
    "  better: If lanes use different indices, put the array in shared memory: {a:value} GB/s, "
    "against {b:value} in local memory.\n"
    "  tie,worse: Leave it in local memory: even with different indices per lane, shared memory is "
    "no faster.\n"
    "else duel divergent uniform-tuned\n"
    "and values uniform-tuned where bytes=128\n"
    "  measured: With one index per warp, local memory gives {a:value}.\n"
    "detail duel uniform-tuned uniform margin 10%\n"
    "  better,mixed: Arrays that overflow L1 are slow: at {a:x}, {b:value} GB/s at full occupancy "
    "and {a:value} with fewer threads.\n"
    "advice duel uniform shared margin 100%\n"
    "  better,mixed,tie: no-longer\n"
    "  worse: depends";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/array",
    .question = "What does a thread's own array cost, by how it is indexed and where it lives?",
    .advice = "An array in local memory is as slow as DRAM.",
    .revision = 3,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes written once and read many times",
    .counters =
        "local_sectors,shared_wavefronts,instructions," LOCAL_WAVEFRONTS "," GLOBAL_WAVEFRONTS,
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=1Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .chart = "uniform divergent shared uniform-tuned divergent-4",
    .case_state_bytes = sizeof(ThreadArrays),

    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
