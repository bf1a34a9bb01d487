#include "bench/common/checks.h"
#include "kernels/global/stream.h"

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
} State;

static void set_up(Point *point) {
    State *state = point->state;
    state->bytes = point->axis[BYTES];
    state->rows = state->bytes / ROW_BYTES;
    state->to_device = point->axis[DIRECTION] == TO_DEVICE;
    state->on_device = allocate_input(point, state->bytes, point->seed);
    state->padded_on_device = point_allocate(point, state->rows * DEVICE_PITCH_BYTES);
    state->pageable = point_allocate_pageable(point, state->bytes);
    state->pinned = point_allocate_pinned(point, state->bytes);
    if (!point_fits(point)) {
        return;
    }
    if (state->to_device) {
        cudaMemcpy(state->pinned, state->on_device, state->bytes, cudaMemcpyDeviceToHost);
        memcpy(state->pageable, state->pinned, state->bytes);
    } else {
        fill_rows(state->padded_on_device, ROW_WORDS, state->rows, DEVICE_PITCH_BYTES, point->seed);
    }
}

typedef struct {
    void *memory;
    size_t pitch_bytes;
} End;

static End host_end(const Case *trial) {
    const State *state = trial->state;
    return (End){trial->variant == PAGEABLE ? state->pageable : state->pinned, ROW_BYTES};
}

static End device_end(const Case *trial) {
    const State *state = trial->state;
    return trial->variant == PITCHED ? (End){state->padded_on_device, DEVICE_PITCH_BYTES}
                                     : (End){state->on_device, ROW_BYTES};
}

static void describe(Case *trial) {
    const State *state = trial->state;
    End to = state->to_device ? device_end(trial) : host_end(trial);
    declare_output(trial, to.memory, state->rows * to.pitch_bytes);
    trial->output_on_host = !state->to_device;
    trial->row->work = (double)state->bytes; // each byte crosses the link once
    trial->row->level = "PCIe";
}

static Kernel launch(Case *trial) {
    const State *state = trial->state;
    End to = state->to_device ? device_end(trial) : host_end(trial);
    End from = state->to_device ? host_end(trial) : device_end(trial);
    if (trial->variant == MAPPED) {
        return launch_stream_copy(
            (Stream){.a = from.memory, .out = to.memory, .bytes = state->bytes});
    }
    if (trial->variant == PITCHED) {
        cudaMemcpy2DAsync(to.memory, to.pitch_bytes, from.memory, from.pitch_bytes, ROW_BYTES,
                          state->rows, cudaMemcpyDefault, NULL);
    } else {
        cudaMemcpyAsync(to.memory, from.memory, state->bytes, cudaMemcpyDefault, NULL);
    }
    return NULL;
}

static Mismatches check_on_host(const uint32_t *words, size_t count, uint32_t seed) {
    Mismatches found = {.checked = count};
    for (size_t i = 0; i < count; i++) {
        if (words[i] != input_word(seed, i) && found.wrong++ == 0) {
            found.first_wrong = i;
        }
    }
    return found;
}

static void verify(Case *trial) {
    const State *state = trial->state;
    uint32_t seed = trial->point->seed;
    require_no_mismatch(trial, state->to_device
                                   ? check_rows(trial->output, ROW_WORDS, state->rows,
                                                device_end(trial).pitch_bytes, seed)
                                   : check_on_host(trial->output, state->rows * ROW_WORDS, seed));
}

// The copy engines pass the caches by, and only DRAM sees them. A kernel's traffic can stay in L2.
static void expect(Case *trial, const Row *counted) {
    expect_dram_traffic(trial, counted, trial->point->axis[BYTES]);
    expect_only_if(trial, trial->variant == MAPPED, "share loaded by a kernel",
                   counted->load_sectors * SECTOR_BYTES / counted->work, 0.99);
}

const Experiment transfer_copy = {
    .name = "transfer/copy",
    .question = "How fast do pageable, pinned, 2D and mapped transfers cross to and from the host?",
    .revision = 1,
    .unit = UNIT_GB_PER_S,
    .work_name = "bytes",

    .axes =
        {
            [BYTES] = {"bytes", "4Ki,64Ki,1Mi,16Mi,256Mi", .quick = "16Mi", .min = ROW_BYTES,
                       .max = 16 * GIB, .multiple_of = ROW_BYTES},
            [DIRECTION] = {"direction", "to-device,to-host", .quick = "to-device,to-host",
                           .choices = "to-device,to-host"},
        },
    .awkward_points = "bytes=4Ki,1004Ki",
    .variants =
        {
            [PAGEABLE] = {"pageable", "cudaMemcpyAsync with memory from malloc",
                          .host_bound = true},
            [PINNED] = {"pinned", "cudaMemcpyAsync with pinned memory", .versus = "pageable"},
            [PITCHED] = {"pitched", "cudaMemcpy2DAsync with pinned rows of 4 KiB"},
            [MAPPED] = {"mapped", "a kernel that addresses pinned memory itself"},
        },
    .state_bytes = sizeof(State),
    .set_up = set_up,
    .describe = describe,
    .launch = launch,
    .verify = verify,
    .expect = expect,
};
