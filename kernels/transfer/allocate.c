#include "kernels/transfer/allocate.h"

#include <string.h>

enum { MALLOC, POOL, POOL_KEPT, PINNED, REGISTER, REUSE };
enum { PAGE_BYTES = 4096 };

typedef struct {
    void *buffer; // of `register` and `reuse`
    cudaMemPool_t pool;
    uint32_t seed; // new for each launch, so that words left in a recycled buffer are wrong
} CaseState;

static bool device_has(enum cudaDeviceAttr feature) {
    int device = 0, value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, feature, device);
    return value;
}

static void release_pool(void *pool) {
    cudaMemPoolDestroy(pool);
}

// At each synchronisation, a pool returns the free memory beyond its release threshold to the
// driver. That threshold is 0 unless it is set, also in the pool that cudaMallocAsync uses.
static cudaMemPool_t make_pool(uint64_t release_threshold_bytes) {
    struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                          .location.type = cudaMemLocationTypeDevice};
    cudaGetDevice(&properties.location.id);
    cudaMemPool_t pool = NULL;
    if (cudaMemPoolCreate(&pool, &properties) == cudaSuccess) {
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &release_threshold_bytes);
    }
    return pool;
}

// Whole pages that the host has already written, as it has the data that a program registers.
static void *make_host_pages(MbCase *c, size_t bytes) {
    char *room = mb_allocate_pageable(c, bytes + PAGE_BYTES);
    return room ? memset(room + -(uintptr_t)room % PAGE_BYTES, 0xFF, bytes) : NULL;
}

static void set_up_case(MbCase *c) {
    CaseState *own = mb_case_state(c);
    size_t bytes = mb_axis(c, 0);
    own->seed = mb_seed(c);
    mb_set_work(c, 1);
    mb_allocate_output(c, TOUCHED_WORDS * sizeof(uint32_t));
    switch (mb_variant(c)) {
    case MALLOC:
        mb_claim(c, bytes);
        break;
    case POOL:
    case POOL_KEPT:
        if (!device_has(cudaDevAttrMemoryPoolsSupported)) {
            mb_skip(c, "needs memory pools");
        } else if (mb_claim(c, bytes)) {
            own->pool = mb_hold(c, make_pool(mb_variant(c) == POOL ? 0 : UINT64_MAX), release_pool);
        }
        break;
    case REGISTER:
        if (!device_has(cudaDevAttrHostRegisterSupported)) {
            mb_skip(c, "needs cudaHostRegister");
        } else {
            own->buffer = make_host_pages(c, bytes);
        }
        break;
    case REUSE:
        own->buffer = mb_allocate(c, bytes);
        break;
    default:
        break;
    }
}

// The buffer as a kernel addresses it, or NULL.
static void *acquire(MbCase *c, cudaStream_t stream) {
    const CaseState *own = mb_case_state(c);
    size_t bytes = mb_axis(c, 0);
    void *buffer = NULL;
    switch (mb_variant(c)) {
    case MALLOC:
        cudaMalloc(&buffer, bytes);
        break;
    case POOL:
    case POOL_KEPT:
        cudaMallocFromPoolAsync(&buffer, bytes, own->pool, stream);
        break;
    case PINNED:
        cudaMallocHost(&buffer, bytes);
        break;
    case REGISTER:
        if (cudaHostRegister(own->buffer, bytes, cudaHostRegisterMapped) == cudaSuccess) {
            cudaHostGetDevicePointer(&buffer, own->buffer, 0);
        }
        break;
    default:
        buffer = own->buffer;
    }
    return buffer;
}

// Only a pool can take a buffer back while its kernel is still queued.
static void wait_and_release(MbCase *c, void *buffer, cudaStream_t stream) {
    const CaseState *own = mb_case_state(c);
    if (own->pool) {
        cudaFreeAsync(buffer, stream);
    }
    cudaStreamSynchronize(stream);
    if (mb_variant(c) == MALLOC) {
        cudaFree(buffer);
    } else if (mb_variant(c) == PINNED) {
        cudaFreeHost(buffer);
    } else if (mb_variant(c) == REGISTER) {
        cudaHostUnregister(own->buffer);
    }
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    CaseState *own = mb_case_state(c);
    void *buffer = acquire(c, stream);
    if (!buffer) {
        return NULL;
    }
    MbKernel kernel = launch_touch(buffer, mb_axis(c, 0), ++own->seed, mb_output(c), stream);
    wait_and_release(c, buffer, stream);
    return kernel;
}

// What a pool holds after a wait shows whether it is of the kind that its variant names.
static void verify(MbCase *c) {
    const CaseState *own = mb_case_state(c);
    mb_require_no_mismatch(
        c, mb_check_rows(mb_output(c), TOUCHED_WORDS, 1, mb_output_bytes(c), own->seed));
    if (own->pool) {
        uint64_t held_bytes = 0;
        cudaMemPoolGetAttribute(own->pool, cudaMemPoolAttrReservedMemCurrent, &held_bytes);
        mb_set_figure(c, "held_bytes", (double)held_bytes);
        if ((held_bytes >= mb_axis(c, 0)) != (mb_variant(c) == POOL_KEPT)) {
            mb_fail(c, "after a wait, its pool holds %zu bytes", (size_t)held_bytes);
        }
    }
}

// No counter sees the driver's work. These show that the kernel's is the same in every case.
static void expect(MbCase *c) {
    size_t result_sectors = mb_output_bytes(c) / MB_SECTOR_BYTES;
    mb_expect_near(c, "sectors loaded", mb_counter(c, "load_sectors"), TOUCHED_WORDS, 0);
    mb_expect_near(c, "sectors stored", mb_counter(c, "store_sectors"),
                   (double)(TOUCHED_WORDS + result_sectors), 0);
}

static const MbAxis axes[] = {
    {"bytes", "4Ki,256Ki,4Mi,64Mi", "size of the buffer", MB_BYTES, .quick = "4Mi",
     .min = PAGE_BYTES, .max = 16 * MB_GIB, .multiple_of = 4},
};

static const MbVariant variants[] = {
    [MALLOC] = {"malloc", "cudaMalloc and cudaFree", .host_bound = true},
    [POOL] = {"pool", "a stream-ordered pool with the default release threshold",
              .host_bound = true},
    [POOL_KEPT] = {"pool-kept", "a stream-ordered pool that keeps its memory", .host_bound = true},
    [PINNED] = {"pinned", "cudaMallocHost and cudaFreeHost", .role = MB_REFERENCE,
                .host_bound = true},
    [REGISTER] = {"register", "cudaHostRegister and cudaHostUnregister on existing pages",
                  .versus = "pinned", .role = MB_REFERENCE, .host_bound = true},
    [REUSE] = {"reuse", "the kernel and the wait alone", .role = MB_REFERENCE, .host_bound = true},
};

static const char analysis[] =
    "duel pool-kept malloc margin 20% where bytes=4Mi..\n"
    "  better,mixed: Use a pool, and raise its release threshold: {a:x} then take {a:value} us, "
    "against {b:value} with cudaMalloc and cudaFree.\n"
    "  tie,worse: Use cudaMalloc: {b:x} take {b:value} us with cudaFree, and no less from a pool.\n"
    "else values\n"
    "detail values pool pinned register\n"
    "  measured: For {a:x}, a pool with the default threshold takes {pool:value} us, pinned memory "
    "{pinned:value}, and registering existing pages {register:value}.\n"
    "advice duel pool malloc margin 20%\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer\n"
    "advice duel pool-kept malloc margin 20%\n"
    "  better,mixed: holds\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "transfer/allocate",
    .question = "What does it cost to allocate a buffer for one kernel, and to free it again?",
    .advice = "cudaMalloc is slow, so use cudaMallocAsync.",
    .quantity = MB_TIME,
    .work_name = "buffers",
    .value_label = "time per buffer",
    .figures = "held_bytes",
    .counters = "store_sectors",
    .axes = MB_LIST(axes),
    .awkward_points = "bytes=4100,2097156",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .case_state_bytes = sizeof(CaseState),
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
MB_REGISTER(experiment)
