#include "kernels/common/copy.h"

#include <membench/random.h>

#include <string.h>

enum { PAGEABLE, PINNED, PITCHED, MAPPED };
enum { BYTES, DIRECTION };
enum { TO_DEVICE, TO_HOST };

// The 2D copy moves rows that are packed on the host and padded on the device.
enum { ROW_BYTES = 4096, DEVICE_PITCH_BYTES = ROW_BYTES + 512, ROW_WORDS = ROW_BYTES / 4 };

typedef struct {
    size_t bytes, rows;
    bool to_device;
    void *on_device, *padded_on_device;
    void *pageable, *pinned;
    void *returned; // on the device, for checking a copy to the host
} State;

static void set_up_point(MbCase *c) {
    State *state = mb_state(c);
    state->bytes = mb_axis(c, BYTES);
    state->rows = state->bytes / ROW_BYTES;
    state->to_device = mb_axis(c, DIRECTION) == TO_DEVICE;
    state->on_device = mb_allocate_words(c, state->bytes, mb_seed(c));
    state->padded_on_device = mb_allocate(c, state->rows * DEVICE_PITCH_BYTES);
    state->returned = state->to_device ? NULL : mb_allocate(c, state->bytes);
    state->pageable = mb_allocate_pageable(c, state->bytes);
    state->pinned = mb_allocate_pinned(c, state->bytes);
    if (!mb_fits(c)) {
        return;
    }
    if (state->to_device) {
        cudaMemcpy(state->pinned, state->on_device, state->bytes, cudaMemcpyDeviceToHost);
        memcpy(state->pageable, state->pinned, state->bytes);
    } else {
        mb_fill_rows(state->padded_on_device, ROW_WORDS, state->rows, DEVICE_PITCH_BYTES,
                     mb_seed(c));
    }
}

typedef struct {
    void *memory;
    size_t pitch_bytes;
} End;

static End host_end(const MbCase *c) {
    const State *state = mb_state(c);
    return (End){mb_variant(c) == PAGEABLE ? state->pageable : state->pinned, ROW_BYTES};
}

static End device_end(const MbCase *c) {
    const State *state = mb_state(c);
    return mb_variant(c) == PITCHED ? (End){state->padded_on_device, DEVICE_PITCH_BYTES}
                                    : (End){state->on_device, ROW_BYTES};
}

static void set_up_case(MbCase *c) {
    const State *state = mb_state(c);
    End to = state->to_device ? device_end(c) : host_end(c);
    (state->to_device ? mb_set_output : mb_set_host_output)(c, to.memory,
                                                            state->rows * to.pitch_bytes);
    mb_set_work(c, (double)state->bytes); // each byte crosses the link once
    mb_set_level(c, mb_device(c)->host_link);
}

static MbKernel launch(MbCase *c, cudaStream_t stream) {
    const State *state = mb_state(c);
    End to = state->to_device ? device_end(c) : host_end(c);
    End from = state->to_device ? host_end(c) : device_end(c);
    if (mb_variant(c) == MAPPED) {
        return launch_copy(to.memory, from.memory, state->bytes, stream_shape(c), stream);
    }
    if (mb_variant(c) == PITCHED) {
        cudaMemcpy2DAsync(to.memory, to.pitch_bytes, from.memory, from.pitch_bytes, ROW_BYTES,
                          state->rows, cudaMemcpyDefault, stream);
    } else {
        cudaMemcpyAsync(to.memory, from.memory, state->bytes, cudaMemcpyDefault, stream);
    }
    return NULL;
}

// The GPU checks far faster than the host can, so what reached the host is first uploaded again.
static void verify(MbCase *c) {
    const State *state = mb_state(c);
    End checked = state->to_device ? device_end(c) : (End){state->returned, ROW_BYTES};
    if (!state->to_device) {
        cudaMemcpy(checked.memory, mb_output(c), state->bytes, cudaMemcpyHostToDevice);
    }
    mb_require_no_mismatch(
        c, mb_check_rows(checked.memory, ROW_WORDS, state->rows, checked.pitch_bytes, mb_seed(c)));
}

// The copy engines pass the caches by, and only DRAM sees them. A kernel's traffic can stay in L2.
static void expect(MbCase *c) {
    mb_expect_dram_traffic(c, mb_axis(c, BYTES));
    mb_expect_only_if(c, mb_variant(c) == MAPPED, "share loaded by a kernel",
                      mb_counter(c, "load_sectors") * MB_SECTOR_BYTES / mb_work(c), 0.99);
}

static const MbAxis axes[] = {
    [BYTES] = {"bytes", "4Ki,64Ki,1Mi,16Mi", "size of the transfer", MB_BYTES, .quick = "16Mi",
               .min = ROW_BYTES, .max = 16 * MB_GIB, .multiple_of = ROW_BYTES},
    [DIRECTION] = {"direction", .quick = "to-device,to-host", .categories = "to-device,to-host"},
};

static const MbVariant variants[] = {
    [PAGEABLE] = {"pageable", "cudaMemcpyAsync with memory from malloc", .host_bound = true},
    [PINNED] = {"pinned", "cudaMemcpyAsync with pinned memory", .versus = "pageable"},
    [PITCHED] = {"pitched", "cudaMemcpy2DAsync with pinned rows of 4 KiB"},
    [MAPPED] = {"mapped", "a kernel that addresses pinned memory itself",
                "threads=256,1024 vectors=1,4 blocks_per_sm=0"},
};

static const char analysis[] =
    "duel pinned pageable margin 10% where bytes=256Mi.. direction=to-device\n"
    "  better: Pin the memory: {a:x} reach the device at {a:value} GB/s, against {b:value} from "
    "pageable memory.\n"
    "  tie,worse: Pinning gains nothing: {a:x} reach the device at {a:value} GB/s, and at "
    "{b:value} from pageable memory.\n"
    "else duel pinned pageable margin 10%\n"
    "else values\n"
    "detail values pinned pageable where direction=to-host\n"
    "  measured: To the host, they give {pinned:value} and {pageable:value} GB/s[, and a kernel on "
    "mapped memory {mapped:value}].\n"
    "advice duel pinned pageable margin 50% where bytes=1Mi..\n"
    "  better: holds\n"
    "  mixed: depends\n"
    "  tie,worse: no-longer";

static const MbExperiment experiment = {
    .version = MB_INTERFACE_VERSION,
    .name = "transfer/copy",
    .question = "How fast do pageable, pinned, 2D and mapped transfers cross to and from the host?",
    .advice = "Pinned memory is twice as fast.",
    .revision = 2,
    .quantity = MB_BANDWIDTH,
    .work_name = "bytes",
    .value_label = "bytes moved, each counted once",
    .axes = MB_LIST(axes),
    .extra_points = "bytes=256Mi direction=to-device",
    .awkward_points = "bytes=4Ki,1004Ki",
    .variants = MB_LIST(variants),
    .analysis = analysis,
    .state_bytes = sizeof(State),
    .set_up_point = set_up_point,
    .set_up_case = set_up_case,
    .launch = launch,
    .verify = verify,
    .expect = expect,
    .health_cases = "pinned bytes=16Mi",
};
MB_REGISTER(experiment)
