#include "kernels/local/array.h"
#include "bench/common/checks.h"

static void set_up(Point *point) {
    ThreadArrays *arrays = point->state;
    const Device *device = point->device;
    arrays->words = (unsigned)(point->axis[0] / sizeof(uint32_t));
    arrays->blocks = device->sm_count * (device->threads_per_sm / ARRAY_BLOCK_THREADS);
    arrays->seed = point->seed;
    arrays->results =
        point_allocate(point, sizeof(uint32_t) * ARRAY_BLOCK_THREADS * arrays->blocks);
}

static void describe(Case *trial) {
    ThreadArrays *arrays = trial->state;
    size_t threads = (size_t)arrays->blocks * ARRAY_BLOCK_THREADS,
           array_bytes = trial->point->axis[0];
    trial->row->work = (double)(threads * (ARRAY_READS_A_THREAD * sizeof(uint32_t) + array_bytes));
    declare_output(trial, arrays->results, threads * sizeof(uint32_t));
    if (trial->variant == ARRAY_SHARED) {
        trial->row->level = "shared";
        require_shared_bytes(trial, array_bytes * ARRAY_BLOCK_THREADS);
    } else if (trial->variant != ARRAY_STATIC) {
        // Each SM's L1 holds only its own threads' arrays.
        size_t bytes_an_sm = array_bytes * trial->point->device->threads_per_sm;
        bool fits_l1 = bytes_an_sm <= trial->point->device->shared_bytes_per_block;
        trial->footprint_bytes = fits_l1 ? bytes_an_sm : array_bytes * threads;
    }
    if (trial->variant == ARRAY_GLOBAL) {
        arrays->in_global = point_allocate(trial->point, array_bytes * threads);
    }
}

static ThreadArrays arrays_of(const Case *trial) {
    ThreadArrays arrays = *(const ThreadArrays *)trial->state;
    arrays.kind = (ArrayKind)trial->variant;
    return arrays;
}

static Kernel launch(Case *trial) {
    return launch_thread_arrays(arrays_of(trial));
}

static void verify(Case *trial) {
    require_no_mismatch(trial, check_thread_arrays(arrays_of(trial)));
}

// With one index a warp touches four sectors. With an index a thread, and at least eight words,
// no two threads that share a sector's eight slots use the same word.
static void expect(Case *trial, const Row *counted) {
    ThreadArrays arrays = arrays_of(trial);
    double warps = (double)arrays.blocks * ARRAY_BLOCK_THREADS / WARP_THREADS;
    double reads = warps * ARRAY_READS_A_THREAD, filling = 4 * warps * arrays.words;
    const char *what = "sectors a warp's read";
    switch (arrays.kind) {
    case ARRAY_STATIC: // unless the array is too large for the registers
        expect_only_if(trial, counted->local_bytes > 0, what, counted->local_sectors / reads, 1e-3);
        break;
    case ARRAY_SHARED:
        expect_between(trial, what, (counted->local_sectors + counted->load_sectors) / reads, 0, 0);
        expect_near(trial, "shared loads a read", counted->shared_requests / reads, 1, 0.01);
        break;
    case ARRAY_GLOBAL:
        expect_near(trial, what, counted->load_sectors / reads, WARP_THREADS, 0.01);
        break;
    default:
        expect_near(trial, what, (counted->local_sectors - filling) / reads,
                    arrays.kind == ARRAY_UNIFORM ? 4 : WARP_THREADS, 0.01);
    }
}

const Experiment local_array = {
    .name = "local/array",
    .question =
        "What does an array of each thread's own cost, by how it is indexed and where it lives?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",
    .counters = "local_sectors,shared_requests",
    .axes = {{"bytes", "32,64,128,256,512,1Ki", .quick = "32,256",
              .choices = "32,64,128,256,512,1Ki"}},
    .awkward_points = "bytes=1Ki",
    .variants =
        {
            [ARRAY_STATIC] = {"static", "indices known at compile time"},
            [ARRAY_UNIFORM] = {"uniform", "one run-time index for the whole warp",
                               .versus = "static", .space = "local"},
            [ARRAY_DIVERGENT] = {"divergent", "another index in each thread", .versus = "uniform"},
            [ARRAY_SHARED] = {"shared", "the divergent array in shared memory",
                              .versus = "divergent"},
            [ARRAY_GLOBAL] = {"global", "the divergent array in global memory",
                              .versus = "divergent"},
        },
    .state_bytes = sizeof(ThreadArrays),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
