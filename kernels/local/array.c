#include "kernels/local/array.h"

static void set_up_point(MbCase *c) {
    ThreadArrays *arrays = mb_state(c);
    const MbDevice *device = mb_device(c);
    arrays->words = (unsigned)(mb_axis(c, 0) / sizeof(uint32_t));
    arrays->blocks = device->sm_count * (device->threads_per_sm / ARRAY_BLOCK_THREADS);
    arrays->seed = mb_seed(c);
    arrays->results = mb_allocate(c, sizeof(uint32_t) * ARRAY_BLOCK_THREADS * arrays->blocks);
}

static void set_up_case(MbCase *c) {
    ThreadArrays *arrays = mb_state(c);
    size_t threads = (size_t)arrays->blocks * ARRAY_BLOCK_THREADS, array_bytes = mb_axis(c, 0);
    mb_set_work(c, (double)(threads * (ARRAY_READS_PER_THREAD * sizeof(uint32_t) + array_bytes)));
    mb_set_output(c, arrays->results, threads * sizeof(uint32_t));
    if (mb_variant(c) == ARRAY_SHARED) {
        mb_set_level(c, "shared");
        mb_require_shared_bytes(c, array_bytes * ARRAY_BLOCK_THREADS);
    } else if (mb_variant(c) != ARRAY_STATIC) {
        // Each SM's L1 holds only its own threads' arrays.
        size_t bytes_per_sm = array_bytes * mb_device(c)->threads_per_sm;
        bool fits_l1 = bytes_per_sm <= mb_device(c)->shared_bytes_per_block;
        mb_set_footprint(c, fits_l1 ? bytes_per_sm : array_bytes * threads);
    }
    if (mb_variant(c) == ARRAY_GLOBAL) {
        arrays->in_global = mb_allocate(c, array_bytes * threads);
    }
}

static ThreadArrays arrays_of(const MbCase *c) {
    ThreadArrays arrays = *(const ThreadArrays *)mb_state(c);
    arrays.kind = (ArrayKind)mb_variant(c);
    return arrays;
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    return launch_thread_arrays(arrays_of(c), stream);
}

static void verify(MbCase *c) {
    mb_require_no_mismatch(c, check_thread_arrays(arrays_of(c)));
}

// With one index a warp touches four sectors. With an index a thread, and at least eight words,
// no two threads that share a sector's eight slots use the same word.
static void expect(MbCase *c) {
    ThreadArrays arrays = arrays_of(c);
    double warps = (double)arrays.blocks * ARRAY_BLOCK_THREADS / MB_WARP_THREADS;
    double reads = warps * ARRAY_READS_PER_THREAD, filling = 4 * warps * arrays.words;
    const char *what = "sectors per warp read";
    switch (arrays.kind) {
    case ARRAY_STATIC: // unless the array is too large for the registers
        mb_expect_only_if(c, mb_counter(c, "local_bytes") > 0, what,
                          mb_counter(c, "local_sectors") / reads, 1e-3);
        break;
    case ARRAY_SHARED:
        mb_expect_between(c, what,
                          (mb_counter(c, "local_sectors") + mb_counter(c, "load_sectors")) / reads,
                          0, 0);
        mb_expect_near(c, "shared loads per read", mb_counter(c, "shared_requests") / reads, 1,
                       0.01);
        break;
    case ARRAY_GLOBAL:
        mb_expect_near(c, what, mb_counter(c, "load_sectors") / reads, MB_WARP_THREADS, 0.01);
        break;
    default:
        mb_expect_near(c, what, (mb_counter(c, "local_sectors") - filling) / reads,
                       arrays.kind == ARRAY_UNIFORM ? 4 : MB_WARP_THREADS, 0.01);
    }
}

static const MbAxis axes[] = {
    {"bytes", "32,64,128,256,512,1Ki", "array size per thread", MB_BYTES, .quick = "32,256",
     .choices = "32,64,128,256,512,1Ki"},
};

static const MbVariant variants[] = {
    [ARRAY_STATIC] = {"static", "indices known at compile time"},
    [ARRAY_UNIFORM] = {"uniform", "one run-time index for the whole warp", .versus = "static",
                       .space = "local"},
    [ARRAY_DIVERGENT] = {"divergent", "another index in each thread", .versus = "uniform"},
    [ARRAY_SHARED] = {"shared", "the divergent array in shared memory", .versus = "divergent"},
    [ARRAY_GLOBAL] = {"global", "the divergent array in global memory", .versus = "divergent"},
};

static const char analysis[] =
    "duel uniform static\n"
    "  worse,mixed: A run-time index makes it {loss} times slower than registers.\n"
    "  tie,better: A run-time index costs nothing.\n"
    "and duel divergent uniform\n"
    "  worse,mixed: A different index in each thread costs another {loss} times.\n"
    "  tie,better: A different index in each thread costs no more.\n"
    "detail duel shared divergent\n"
    "  better,mixed: In shared memory, the array with different indices is {gain} times as fast.\n"
    "detail duel global divergent margin 10%\n"
    "  tie: In global memory, it is as fast as in local memory.\n"
    "  better,mixed,worse: In global memory, it has {ratio} times the speed of local memory.";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "local/array",
    .question = "What does a thread's own array cost, by how it is indexed and where it lives?",
    .revision = 1,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes written once and read many times",
    .counters = "local_sectors,shared_requests",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=1Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(ThreadArrays),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
